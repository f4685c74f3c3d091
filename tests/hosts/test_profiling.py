"""Profiling on a host, through a real sshd, with the stand-in for ncu."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pytest
import stand_in
from sshd import HOST, running_sshd
from stalling import running, wait_until
from terminal import PATIENCE_SECONDS, Terminal

from ncutui.code.sources import load_source
from ncutui.errors import InputError
from ncutui.hosts.editing import editing
from ncutui.hosts.ssh import ssh_host
from ncutui.model.report import RemoteFile
from ncutui.profiling import NcuRequest, ProtonRequest, Run, remote_process
from ncutui.profiling import run as run_module
from ncutui.readers import open_report
from support import SAMPLES, rows, run, sample

ODD = """it's a "$(folder)" é"""
NCUTUI = (sys.executable, "-m", "ncutui")


@pytest.fixture
def far(server, tmp_path, monkeypatch):
    """The far side's folder. The working folder here is another."""
    (tmp_path / ODD).mkdir()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    server.login_script.write_text("printf 'Welcome, with no line end'\n")
    return tmp_path / ODD


@pytest.fixture
def start(far):
    with ExitStack() as runs:

        def start(ncu, **fields):
            run = Run(NcuRequest(("./zoo", ODD), folder=str(far), ncu=str(ncu), host=ssh_host(HOST), **fields))
            runs.callback(run.close)
            run.start()
            return run

        yield start


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def launches(path):
    try:
        with closing(open_report(str(path))) as report:
            return len(list(report.launches()))
    except InputError:
        return 0


def names(folder):
    return sorted(file.name for file in Path(folder).iterdir() if file.name != "bin")


def finished(run):
    assert run.wait(PATIENCE_SECONDS)
    return run.status()


def link_of(server):
    """The process of the ssh that holds the connection."""
    listing = subprocess.run(["ps", "-eww", "-o", "pid,args"], capture_output=True, text=True, check=True).stdout
    (line,) = [line for line in listing.splitlines() if str(server.ssh_config) in line and line.endswith("sh -s")]
    return int(line.split()[0])


def test_launches_arrive_while_it_runs_and_one_login_serves_two_runs(server, far, start):
    ncu = stand_in.install(far / "bin", report="basic", hold_after=2)
    logins = server.logins
    first = start(ncu, build=("sh", "-c", 'echo "$A" >built'), environment={"A": ODD})
    wait_until(lambda: launches(first.report_path) == 2 and first.status().launches_done == 2)
    assert first.status().phase == "profiling"
    stand_in.release(ncu)
    assert finished(first).failure is None
    assert first.report_path.read_bytes() == (far / "zoo-1.ncu-rep").read_bytes()
    assert first.output()[-1] == f"==PROF== Report: {far}/zoo-1.ncu-rep"
    assert "Welcome" not in first.output()[0]
    assert ((far / "built").read_text(), stand_in.calls(ncu)[0][-2:]) == (f"{ODD}\n", ["./zoo", ODD])

    assert finished(start(ncu)).failure is None
    assert names(far) == ["built", "zoo-1.ncu-rep", "zoo-2.ncu-rep"]
    assert names(".") == ["gpu-box-zoo-1.ncu-rep", "gpu-box-zoo-2.ncu-rep"]
    assert server.logins == logins + 1


def test_a_stop_is_gentle_and_keeps_what_was_collected(far, start):
    run = start(stand_in.install(far / "bin", report="basic", hold_after=1))
    wait_until(lambda: run.status().kernel == "copy_coalesced")
    run.stop()
    assert (finished(run).failure, launches(run.report_path)) == (None, 1)
    assert run.output()[-1] == f"==PROF== Report: {far}/zoo-1.ncu-rep"
    assert running(far.parent) == []


def test_a_stop_ends_daemons_and_those_that_ignore_signals(far, start, monkeypatch):
    monkeypatch.setattr(run_module, "NCU_GRACE_SECONDS", 0)
    deaf = shlex.quote(str(script(far / "deaf", "trap '' INT TERM HUP; echo here; while :; do sleep 1; done")))
    run = start(script(far / "ncu", f"(setsid {deaf} &); (env -i PATH=$PATH {deaf} &); {deaf}"))
    wait_until(lambda: run.output().count("here") == 3)
    run.stop()
    assert (finished(run).failure, running(far.parent)) == (None, [])


def test_a_stop_ends_a_run_behind_a_sudo_whose_words_hold_spaces(far, start):
    sudo = script(far / "sudo", 'shift; exec "$@"')
    ncu = script(far / "ncu", "echo here; for _ in $(seq 30); do sleep 1; done")
    run = start(ncu, via=(str(sudo), "env", f"A={ODD}"))
    wait_until(lambda: "here" in run.output())
    run.stop()
    assert (finished(run).failure, running(far.parent)) == (None, [])


def test_a_build_keeps_its_server_and_a_failed_one_profiles_nothing(far, start):
    server = script(far / "server", "until [ -e enough ]; do sleep 0.1; done")
    ncu = stand_in.install(far / "bin", report="basic")
    failure = finished(start(ncu, build=("sh", "-c", '"$0" & exit 255', str(server)))).failure
    servers = running(server)
    (far / "enough").touch()
    wait_until(lambda: not running(server))
    assert ("status 255" in failure.cause, bool(servers), stand_in.calls(ncu)) == (True, True, [])


@pytest.mark.parametrize("drop", [signal.SIGKILL, signal.SIGSTOP], ids=["closed", "silent"])
def test_a_dropped_link_ends_the_run_there_and_it_can_be_run_again(server, far, start, monkeypatch, drop):
    monkeypatch.setattr(remote_process, "SILENCE_SECONDS", 8)
    ncu = stand_in.install(far / "bin", report="basic", hold_after=2)
    run = start(ncu)
    wait_until(lambda: launches(run.report_path) == 2)
    link = link_of(server)
    os.kill(link, drop)
    try:
        wait_until(lambda: not running(far.parent))
    finally:
        os.kill(link, signal.SIGKILL)  # As ssh gives up on a silent link.
    assert finished(run).failure.cause == "The connection to gpu-box was lost."
    assert (launches(run.report_path), names(far)) == (2, ["zoo-1.ncu-rep"])
    stand_in.release(ncu)
    again = start(ncu)
    assert (finished(again).failure, launches(again.report_path)) == (None, 10)


def test_a_link_that_comes_back_too_late_brings_the_rest_and_the_cause(server, far, start, monkeypatch):
    monkeypatch.setattr(remote_process, "SILENCE_SECONDS", 8)
    run = start(stand_in.install(far / "bin", report="basic", hold_after=2))
    wait_until(lambda: run.status().kernel)
    link = link_of(server)
    os.kill(link, signal.SIGSTOP)
    try:
        wait_until(lambda: not running(far.parent))
    finally:
        os.kill(link, signal.SIGCONT)
    assert "nothing came from ncutui for 8 seconds" in finished(run).failure.cause
    assert launches(run.report_path) == 2


def test_the_program_prints_to_a_terminal_but_reads_from_none(far, start):
    run = start(script(far / "ncu", "test -t 1 && echo prints; test -t 0 || echo reads"))
    finished(run)
    assert run.output() == ["prints", "reads"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("PermitTTY no", ""), ("MaxSessions 3", ""), ("MaxSessions 2", "MaxSessions"), ("MaxSessions 1", "MaxSessions")],
)
def test_a_strict_server_works_or_is_explained(far, start, monkeypatch, tmp_path_factory, settings, cause):
    with running_sshd(tmp_path_factory.mktemp("strict"), settings) as strict:
        monkeypatch.setenv("PATH", strict.env["PATH"])
        failure = finished(start(stand_in.install(far / "bin", report="basic"))).failure
    assert cause in failure.cause if cause else failure is None


def test_behind_sudo_the_ending_is_done_through_sudo_too(far, start):
    sudo = script(far / "sudo", 'shift; echo "$1" >>"$0.log"; exec env -i PATH="$PATH" setsid -w "$@"')
    run = start(stand_in.install(far / "bin", report="basic", hold_after=1), via=(str(sudo),))
    wait_until(lambda: run.status().kernel == "copy_coalesced")
    run.stop()
    assert (finished(run).failure, launches(run.report_path), running(far.parent)) == (None, 1, [])
    assert run.output()[-1] == f"==PROF== Report: {far}/zoo-1.ncu-rep"
    assert (far / "sudo.log").read_text().split() == ["sh", "env", "sh"]


def test_the_guard_works_where_sh_is_bash(server, far, start):
    ncu = stand_in.install(far / "bin", report="basic", hold_after=1)
    (far / "bin/sh").symlink_to(shutil.which("bash"))
    server.login_script.write_text(f"PATH={shlex.quote(str(ncu.parent))}:$PATH\n")
    run = start(ncu)
    wait_until(lambda: run.status().kernel == "copy_coalesced")
    run.stop()
    assert (finished(run).failure, launches(run.report_path), running(far.parent)) == (None, 1, [])
    assert run.output()[-1] == f"==PROF== Report: {far}/zoo-1.ncu-rep"


def test_the_explorer_keeps_its_rows_when_the_link_drops_and_r_logs_in_again(server, far):
    ncu = stand_in.install(far / "bin", report="basic", hold_after=2)
    with Terminal("profile", "--host", HOST, "--cwd", far, "--ncu", ncu, "./zoo") as terminal:
        terminal.wait_for("2 launches")
        os.kill(link_of(server), signal.SIGKILL)
        terminal.wait_for("gpu-box was lost", "2 launches")
        stand_in.release(ncu)
        terminal.press("r")
        terminal.wait_for("10 launches", "Profiled in")


@contextmanager
def silent_link(server):
    link = link_of(server)
    os.kill(link, signal.SIGSTOP)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.kill(link, signal.SIGCONT)


def test_a_start_on_a_silent_link_can_be_given_up_and_quit(server, far):
    ncu = stand_in.install(far / "bin", report="basic")
    with Terminal("profile", "--host", HOST, "--cwd", far, "--ncu", ncu, "./zoo") as terminal:
        terminal.wait_for("10 launches", "Profiled in")
        with silent_link(server):
            terminal.press("r")
            terminal.wait_for("starting on gpu-box")
            terminal.press("x", "p")
            terminal.wait_for("$ ssh gpu-box")
            terminal.press("enter")
            terminal.wait_for("starting on gpu-box; esc cancels")
            terminal.press("escape")
            terminal.wait_for("Profiled in", gone=["$ ssh", "starting on"])
        terminal.press("r")
        terminal.wait_for("Profiled in", " vs ", "10 kernels paired")
        wait_until(lambda: len(names(far)) == len(names(".")) == 2)
        with silent_link(server):
            terminal.press("r")
            terminal.wait_for("starting on gpu-box")
            terminal.press("q")
            assert terminal.exit_status() == 0
    assert (len(stand_in.calls(ncu)), running(server.ssh_config)) == (2, [])


def test_a_slow_start_that_fails_says_why_in_the_form(server, far):
    ncu = stand_in.install(far / "bin", report="basic")
    with Terminal("profile", "--host", HOST, "--cwd", far, "--ncu", ncu, "./zoo") as terminal:
        terminal.wait_for("Profiled in")
        ncu.unlink()
        with silent_link(server):
            terminal.press("p")
            terminal.wait_for("$ ssh gpu-box")
            terminal.press("enter")
            terminal.wait_for("esc cancels")
        terminal.wait_for("neither", "$ ssh gpu-box")


def test_closing_a_run_does_not_wait_for_a_silent_link(server, far, start):
    run = start(stand_in.install(far / "bin", report="basic", hold_after=2))
    wait_until(lambda: launches(run.report_path) == 2)
    with silent_link(server):
        run.close()  # A stopped ssh never gives up by itself.
    assert (run.status().is_going, names(".")) == (False, ["gpu-box-zoo-1.ncu-rep"])
    wait_until(lambda: not running(far.parent))


def test_ctrl_c_ends_the_command_on_a_silent_link(server, far):
    ncu = stand_in.install(far / "bin", report="basic", hold_after=2)
    with Terminal("profile", "--format", "csv", "--host", HOST, "--cwd", far, "--ncu", ncu, "./zoo") as terminal:
        terminal.wait_until(lambda: launches("gpu-box-zoo-1.ncu-rep") == 2)
        with silent_link(server):
            terminal.press("ctrl+c")
            terminal.wait_for("gpu-box was lost")
            assert terminal.exit_status() == 1
    wait_until(lambda: not running(far.parent))


def test_a_launcher_with_ranks_brings_back_a_report_for_each(far, start):
    srun = script(far / "srun", 'shift 3; for rank in 0 1; do SLURM_PROCID=$rank "$@"; done')
    run = start(stand_in.install(far / "bin", report="basic"), via=(str(srun), "-n", "2"))
    assert finished(run).failure is None
    assert [path.name for path in run.report_paths()] == [f"gpu-box-zoo-1-rank{rank}.ncu-rep" for rank in (0, 1)]


def test_a_report_here_is_never_overwritten(far, start):
    Path("gpu-box-zoo-1.ncu-rep").write_text("mine")
    run = start(stand_in.install(far / "bin", report="basic"))
    assert (finished(run).failure, run.report_path.name) == (None, "gpu-box-2-zoo-1.ncu-rep")
    assert Path("gpu-box-zoo-1.ncu-rep").read_text() == "mine"


def test_proton_runs_there_with_a_copy_of_its_launcher(server, far):
    python = script(far / "python", 'test -s "$2" && echo "$2" && cp profile "$3"')
    (far / "train.py").touch()
    root = '{"frame": {"name": "ROOT", "type": "function"}, "metrics": {}, "children": []}'
    (far / "profile").write_text(f"[{root}, {{}}]")
    request = ProtonRequest(("train.py",), folder=str(far), python=str(python), host=ssh_host(HOST))
    with closing(Run(request)) as run:
        run.start()
        finished(run)
    assert run.output()[0].startswith(f"{server.home}/.cache/ncutui/scripts/")
    assert run.report_path.read_bytes() == (far / "profile").read_bytes()
    with pytest.raises(InputError, match=r"there is no script absent\.py in gpu-box:/"):
        Run(replace(request, program=("absent.py",)))


def test_the_command_passes_its_input_on_and_prints_the_summary(server, far):
    real = stand_in.install(far / "bin", report="basic")
    ncu = script(far / "ncu", f'cat >input; exec {shlex.quote(str(real))} "$@"')
    logins = server.logins
    result = run("profile", "--host", HOST, "--cwd", far, "--ncu", ncu, "--format", "json", "./zoo", input="typed\n")
    printed = json.loads(result.stdout)
    assert [row["kernel"] for row in printed] == [row["kernel"] for row in rows("summary", sample("basic"))]
    assert ((far / "input").read_text(), server.logins) == ("typed\n", logins + 1)


def test_mistakes_name_the_host(server, far):
    assert "there is no folder gpu-box:absent" in run("profile", "--host", HOST, "--cwd", "absent", "./zoo").stderr
    assert "without a colon" in run("profile", "--host", f"{HOST}:src", "./zoo").stderr
    into_absent = run("profile", "--host", HOST, "--ncu", "/bin/true", "-o", "absent/a", "./zoo")
    assert "absent: No such file or directory" in " ".join(into_absent.stderr.split())
    server.ssh_config.write_text("PubkeyAuthentication no\n" + server.ssh_config.read_text())
    result = run("profile", "--host", HOST, "./zoo")
    assert (result.returncode, result.stderr.startswith("ncutui: gpu-box: ")) == (1, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_nothing_outlives_the_command(server, far, number):
    ncu = stand_in.install(far / "bin", report="basic", hold_after=2)
    words = [*NCUTUI, "profile", "--host", HOST, "--cwd", far, "--ncu", ncu, "./zoo"]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, start_new_session=True) as command:
        wait_until(lambda: launches(far / "zoo-1.ncu-rep") == 2)
        if number == signal.SIGINT:
            os.killpg(command.pid, number)
            assert (b"copy_coalesced" in command.stdout.read(), command.wait()) == (True, 130)
        else:
            command.kill()
    wait_until(lambda: not running(far.parent) and not running(server.ssh_config))
    assert names(far) == ["zoo-1.ncu-rep"]


def test_doctor_checks_the_host(server, far):
    ncu = stand_in.install(far / "bin", report="basic")
    script(far / "bin/nvidia-smi", "echo '570.1, Far GPU'")
    (far / "bin/python3").symlink_to(sys.executable)
    server.login_script.write_text(f"PATH={shlex.quote(str(ncu.parent))}:$PATH\n")
    checks = {row["subject"]: row for row in rows("doctor", "--host", HOST)}
    assert (checks["GPU"]["detail"], checks["counters"]["status"], names(".")) == ("1 × Far GPU", "ok", [])
    assert str(ncu) in checks["ncu"]["detail"]


def test_source_is_read_there_only_from_where_the_user_points(far):
    (far / "runs").mkdir()
    (far / "a.cu").write_bytes(b"one\r\ntwo\n")
    (far / "secret").write_text("key")
    (far / "runs/link.cu").symlink_to("../secret")
    report = RemoteFile(HOST, f"{far}/runs/a.ncu-rep")
    outside = load_source(f"{far}/a.cu", {}, [], remote=report)
    assert (outside.lines, f"--source-dir gpu-box:{far} allows it" in outside.note) == ((), True)
    assert load_source("/built/in/a.cu", {}, [f"{HOST}:{far}"], remote=report).lines == ("one", "two")
    assert load_source("a.cu", {}, [], remote=report._replace(working_folder=str(far))).lines == ("one", "two")
    assert load_source("link.cu", {}, [f"{HOST}:{far}"], remote=report).lines == ()


def test_an_edit_is_kept_here_if_the_file_changed_there(far):
    (far / "a.cu").write_text("first")
    with pytest.raises(InputError, match="changed there meanwhile"), editing(HOST, far / "a.cu", 100) as copy:
        copy.write_text("mine")
        (far / "a.cu").write_text("theirs")
    assert (copy.read_text(), (far / "a.cu").read_text()) == ("mine", "theirs")
    shutil.rmtree(copy.parent)


def test_the_explorer_edits_builds_and_compares_there_with_one_login(server, far):
    shutil.copytree(SAMPLES / "programs", far / "src")
    ncu = stand_in.install(far / "bin", report="no-source", log="basic")
    arguments = ["--host", HOST, "--cwd", far, "--ncu", ncu, "--source-dir", f"{HOST}:{far}/src"]
    editor = "sh -c 'echo // edited >>\"$2\"' editor"
    logins = server.logins
    with Terminal("profile", *arguments, "--build", "cp src/index.cuh built", "./zoo", env={"VISUAL": editor}) as term:
        term.wait_for("2 launches", "Profiled in")
        term.press("enter", "enter")
        term.wait_for("return data[")
        term.press("e")
        term.wait_for("Press r to build")
        term.press("r")
        term.wait_for("gpu-box-zoo-2", "Profiled in")
        term.press("p")
        term.wait_for("$ ssh gpu-box")
        term.press("escape")
        term.wait_for("Profiled in", gone=["$ ssh"])
        term.press("q")
        assert term.exit_status() == 0
    assert (far / "built").read_text() == (SAMPLES / "programs/index.cuh").read_text() + "// edited\n"
    assert (server.logins, running(server.ssh_config)) == (logins + 1, [])
