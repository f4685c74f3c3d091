"""A real sshd on 127.0.0.1 with its own keys, which plain `ssh gpu-box` reaches. The real ~/.ssh is never read."""

import os
import pwd
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

HOST = "gpu-box"
_PRIVILEGE_SEPARATION = Path("/run/sshd")


class Server(NamedTuple):
    env: dict[str, str]
    """Variables to add to the environment: a PATH with our `ssh` first, and a cache folder."""
    home: Path
    """The far side's home folder, where relative paths start."""
    login_script: Path
    """If a test writes it, the far side runs it before every command, as it would a .bashrc."""
    ssh_config: Path
    log: Path

    @property
    def logins(self):
        return self.log.read_text().count("Accepted publickey")


@contextmanager
def running_sshd(folder, settings=""):
    """Yields a Server that keeps its files in `folder`, or skips the test. `settings` add to sshd_config."""
    sshd, ssh = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin:/sbin"), shutil.which("ssh")
    if not sshd or not ssh:
        pytest.skip("needs sshd and ssh: install openssh-server")
    if os.geteuid() == 0:  # The service's start-up script makes it, and a container runs none.
        _PRIVILEGE_SEPARATION.mkdir(mode=0o755, exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = _configure(Path(folder), port, ssh)
    with Path(folder, "sshd_config").open("a") as config:
        config.write(f"{settings}\n")
    with subprocess.Popen([sshd, "-D", "-f", Path(folder, "sshd_config"), "-E", server.log]) as process:
        try:
            deadline = time.monotonic() + 20
            while "Server listening" not in server.log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, server.log.read_text()
                time.sleep(0.02)
            yield server
        finally:
            process.terminate()


def _configure(folder, port, ssh):
    home, tools = folder / "home", folder / "bin"
    env = {"PATH": f"{tools}:{os.environ['PATH']}", "XDG_CACHE_HOME": str(folder / "cache")}
    server = Server(env, home, folder / "login.sh", folder / "ssh_config", folder / "sshd.log")
    home.mkdir(parents=True)
    tools.mkdir()
    server.log.touch()
    for key in ("host_key", "user_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {(folder / 'host_key.pub').read_text()}")
    login = shlex.quote(str(server.login_script))
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey "{folder}/host_key"
        AuthorizedKeysFile "{folder}/user_key.pub"
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        SetEnv "HOME={home}"
        ForceCommand cd; if [ -f {login} ]; then . {login}; fi; eval "${{SSH_ORIGINAL_COMMAND:-sh}}"
    """)
    # Every name leads to this server, so that no test can reach another.
    server.ssh_config.write_text(f"""
        HostName 127.0.0.1
        Port {port}
        User {pwd.getpwuid(os.geteuid()).pw_name}
        IdentityFile "{folder}/user_key"
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile "{folder}/known_hosts"
        BatchMode yes
        KexAlgorithms curve25519-sha256
    """)
    # ssh finds its configuration through the password database, not HOME, so only -F can move it.
    (tools / "ssh").write_text(f'#!/bin/sh\nexec {shlex.join([ssh, "-F", str(server.ssh_config)])} "$@"\n')
    (tools / "ssh").chmod(0o755)
    return server
