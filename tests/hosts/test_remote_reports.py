"""Remote folders, reports that grow there, and the one login that serves them."""

import os
import random
import shutil
import subprocess
import tempfile

import pytest
from sshd import HOST, running_sshd
from stalling import running, wait_until
from terminal import Terminal

from ncutui.hosts import mirror as mirror_module
from ncutui.hosts.login import LinkLost
from ncutui.hosts.mirror import Mirror, Replaced
from ncutui.hosts.ssh import ssh_host
from support import rows, run, sample, unpacked

NOISE = random.Random(0).randbytes(300_000)


def test_a_folder_is_listed_and_copied_with_one_login(server):
    folder = server.home / "it's runs"
    folder.mkdir()
    for name in ("basic", "before"):
        shutil.copy(sample(name), folder)
    (folder / "settings.json").write_text("{}")
    (folder / "notes.txt").write_text("no export")
    logins = server.logins
    assert rows("summary", f"{HOST}:~/it's runs") == rows("summary", folder)
    assert server.logins == logins + 1
    assert running(server.ssh_config) == []


def test_a_server_that_allows_one_session_a_login_is_logged_in_to_again(tmp_path):
    with running_sshd(tmp_path, "MaxSessions 1") as strict:
        assert rows("summary", f"{HOST}:{sample('basic')}", env=strict.env) == rows("summary", sample("basic"))
        assert strict.logins == 2


def test_an_empty_folder_is_named(server, tmp_path):
    result = run("summary", f"{HOST}:{tmp_path}")
    assert result.returncode == 2
    assert f"{HOST}:{tmp_path}: this folder holds no report" in result.stderr


@pytest.mark.parametrize("master", ["auto", "no"])
def test_a_connection_that_the_user_shares_needs_no_login(server, master):
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        server.ssh_config.write_text(
            f"ControlMaster {master}\nControlPath {sockets}/%C\n{server.ssh_config.read_text()}"
        )
        with subprocess.Popen(["ssh", "-M", HOST, "cat"], stdin=subprocess.PIPE) as users:
            wait_until(lambda: [name for name in os.listdir(sockets) if "." not in name])  # noqa: PTH208
            logins = server.logins
            assert rows("summary", f"{HOST}:{sample('basic')}") == rows("summary", sample("basic"))
            assert (server.logins, users.poll()) == (logins, None)


@pytest.mark.parametrize("persistence", ["no", "1"])
def test_the_login_starts_the_connection_that_the_user_has_set_up_to_share(server, persistence):
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        sharing = f"ControlMaster auto\nControlPath {sockets}/%C\nControlPersist {persistence}\n"
        server.ssh_config.write_text(sharing + server.ssh_config.read_text())
        logins = server.logins
        assert rows("summary", f"{HOST}:{sample('basic')}") == rows("summary", sample("basic"))
        assert server.logins == logins + 1
        wait_until(lambda: not running(sockets) and not running(server.ssh_config))


def test_a_lost_link_is_not_mended_behind_the_users_back(server):
    host = ssh_host(HOST)
    with pytest.raises(LinkLost):
        host.ask("kill -KILL $$")
    logins = server.logins
    with pytest.raises(LinkLost):
        host.exists("/")
    host.log_in()
    assert (host.exists("/"), server.logins) == (True, logins + 1)


@pytest.mark.parametrize("without", [(), ("zstd",), ("zstd", "gzip")], ids=["zstd", "gzip", "plain"])
def test_a_mirror_takes_only_new_bytes(server, tmp_path, monkeypatch, without):
    for name in without:
        (tmp_path / name).symlink_to(shutil.which("false"))
    server.login_script.write_text(f"PATH={tmp_path}:$PATH; sh | tee {tmp_path}/sent; exit\n")
    monkeypatch.setattr(mirror_module, "_PIECE_BYTES", 70_000)
    file = tmp_path / "a 'report'"
    copy = tmp_path / "copy"
    mirror = Mirror(ssh_host(HOST), str(file), copy)
    mirror.catch_up()
    assert not copy.exists()
    for size in (10, 10, 100_000, 100_001, len(NOISE)):
        file.write_bytes(NOISE[:size])
        mirror.catch_up()
        assert copy.read_bytes() == NOISE[:size]
    assert (tmp_path / "sent").stat().st_size < 1.05 * len(NOISE)


@pytest.mark.parametrize("other", [NOISE[:4999], b"x" + NOISE[1:], NOISE[:4999] + b"x" + NOISE[5000:]], ids=len)
def test_a_mirror_tells_another_file_from_a_longer_one(server, tmp_path, other):
    (tmp_path / "copy").write_bytes(NOISE[:5000])
    (tmp_path / "file").write_bytes(other)
    with pytest.raises(Replaced):
        Mirror(ssh_host(HOST), str(tmp_path / "file"), tmp_path / "copy").catch_up()
    assert (tmp_path / "copy").read_bytes() == NOISE[:5000]


def test_the_explorer_follows_a_report_until_it_is_replaced(server):
    whole = unpacked("basic")
    report = server.home / "growing.ncu-rep"
    report.write_bytes(whole[: len(whole) * 3 // 4])
    logins = server.logins
    with Terminal(f"{HOST}:growing.ncu-rep") as terminal:
        terminal.wait_for("copy_strided")
        with report.open("ab") as file:
            file.write(whole[len(whole) * 3 // 4 :])
        terminal.wait_for("10 launches")
        report.write_bytes(b"another")
        terminal.wait_for("has changed there")
    assert server.logins == logins + 1
