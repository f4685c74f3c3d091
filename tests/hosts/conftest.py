import pytest
from sshd import HOST, running_sshd

from ncutui.hosts.ssh import ssh_host


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("sshd")) as running:
        yield running


@pytest.fixture
def server(sshd, monkeypatch, tmp_path):
    """The sshd, which plain `ssh` reaches. No login and no change of its settings outlasts the test."""
    for name, value in {**sshd.env, "XDG_CACHE_HOME": str(tmp_path / "cache")}.items():
        monkeypatch.setenv(name, value)
    config = sshd.ssh_config.read_text()
    yield sshd
    for name in (HOST, "[::1]"):
        ssh_host(name).log_out()
    ssh_host.cache_clear()
    sshd.login_script.unlink(missing_ok=True)
    sshd.ssh_config.write_text(config)
