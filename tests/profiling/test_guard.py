"""No process is left behind."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ncutui.profiling import NcuRequest, needs_password
from ncutui.profiling import run as run_module

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="descendants are found through /proc")

# A child, a daemon in a session of its own, and a suspended process.
FAMILY = """
sleep 600 & echo $! >> pids
(setsid sleep 600 & echo $! >> pids)
sleep 600 & echo $! >> pids; kill -STOP $!
echo $$ >> pids; touch ready
"""
# Like sudo, it clears the environment and takes -n. It refuses whatever $REFUSED matches.
SUDO = """
test "$1" = -n || exit 99
shift
test "$1" = -l && exit
case "$*" in $REFUSED) echo "sudo: a password is required" >&2; exit 1; esac
echo "$*" >> {folder}/sudo.calls
env -i PATH="$PATH" "$@"
"""


def survivors():
    pids = Path("pids").read_text().split()
    assert pids
    return [pid for pid in pids if Path("/proc", pid).exists()]


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(run_module, "NCU_GRACE_SECONDS", 0.1)


@pytest.mark.parametrize("deafness", ["", "trap '' INT TERM"])
def test_a_stop_ends_every_descendant(start, script, until, deafness):
    run = start(NcuRequest(("./app",), ncu=script("ncu", f"{deafness}{FAMILY}wait")))
    until(Path("ready").exists)
    assert len(survivors()) == 4
    run.close()
    assert survivors() == []


def test_what_outlives_the_profiler_is_ended(finish, script):
    finish(NcuRequest(("./app",), ncu=script("ncu", FAMILY)))
    assert survivors() == []


def test_a_stop_ends_a_build(start, script, until):
    run = start(NcuRequest(("./app",), ncu=script("ncu", "touch ran"), build=(script("build", f"{FAMILY}wait"),)))
    until(Path("ready").exists)
    assert run.status().phase == "building"
    run.close()
    assert (survivors(), Path("ran").exists(), run.status().failure) == ([], False, None)


def test_a_build_server_may_stay(finish, script):
    finish(NcuRequest(("./app",), ncu=script("ncu", ""), build=(script("build", "sleep 600 & echo $! > pids"),)))
    (server,) = survivors()
    os.kill(int(server), signal.SIGKILL)


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGHUP])
def test_the_death_of_ncutui_ends_the_run(script, until, tmp_path, death):
    owner = (
        "import sys; from ncutui.profiling import NcuRequest, Run, run; run.NCU_GRACE_SECONDS = 0.1;"
        "started = Run(NcuRequest(('./app',), ncu=sys.argv[1])); started.start(); started.wait()"
    )
    command = [sys.executable, "-c", owner, script("ncu", f"{FAMILY}wait")]
    with subprocess.Popen(command, start_new_session=True, env={**os.environ, "TMPDIR": str(tmp_path)}) as ncutui:
        until(Path("ready").exists)
        os.killpg(ncutui.pid, death)
    until(lambda: not survivors() and not [*tmp_path.glob("ncutui-*")])


@pytest.fixture
def under_sudo(script, tmp_path, monkeypatch):
    def under_sudo(refused, text):
        monkeypatch.setenv("REFUSED", refused)
        sudo = script("sudo", SUDO.format(folder=tmp_path))
        return NcuRequest(("./app",), ncu=script("ncu", text), via=(sudo,), environment={"A": "b"})

    return under_sudo


@pytest.mark.parametrize(("refused", "guarded_within"), [("nothing", True), ("*guard.py*", False)])
def test_sudo_gets_a_guard_of_its_own_where_it_allows_one(under_sudo, start, until, tmp_path, refused, guarded_within):
    run = start(under_sudo(refused, f"echo $A{FAMILY}wait"))
    until(Path("ready").exists)
    run.close()
    assert (survivors(), run.output()[0], needs_password(run.request)) == ([], "b", False)
    assert ("guard.py" in (tmp_path / "sudo.calls").read_text().splitlines()[-1]) == guarded_within


def test_sudo_never_prompts_during_a_run(under_sudo, finish):
    assert "sudo -v" in finish(under_sudo("*", "")).status().failure.advice
