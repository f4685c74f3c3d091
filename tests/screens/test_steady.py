"""The explorer among signals, other programs, a full disk and a stranger's command."""

import os
import shutil
import signal
import sys
from pathlib import Path

import losing
import pytest
import stand_in
from terminal import Terminal

from ncutui.readers.ncu import schema
from support import SAMPLES, needs_ncu_report, sample, unpacked

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it looks in /proc")


def in_shell(command, **settings):
    """A terminal with job control, in which the command has been typed."""
    terminal = Terminal("--norc", "-i", program=["bash"], env={"PS1": "ready>", "HISTFILE": ""}, **settings)
    terminal.wait_for("ready>")
    terminal.type(f"{command}\r")
    return terminal


@needs_ncu_report
@pytest.mark.parametrize("keystroke", ["\x03", "\x1c"], ids=["ctrl+c", "ctrl+backslash"])
def test_an_interrupt_in_the_editor_is_the_editor_s_alone(keystroke, tmp_path):
    editor = "sh -c 'ulimit -c 0; echo now editing; exec sleep 600'"
    arguments = [sample("no-source"), "--source-dir", SAMPLES / "programs"]
    with Terminal(*arguments, env={"VISUAL": editor}, cwd=tmp_path) as terminal:
        terminal.wait_for("2 launches")
        terminal.press("enter", "enter")
        terminal.wait_for("return data[")
        terminal.press("e")
        terminal.wait_for("now editing")
        terminal.type(keystroke)
        terminal.wait_for("Press r to build")
        terminal.press("q")
        assert terminal.exit_status() == 0


@pytest.mark.parametrize("wrapper", ["{}", "sh -c '{}; true'"], ids=["alone", "under a wrapper"])
def test_ctrl_z_gives_the_shell_back_until_fg(wrapper):
    with in_shell(wrapper.format(f"{sys.executable} -m ncutui --sample")) as terminal:
        terminal.wait_for("9 launches")
        terminal.type("\x1a")
        terminal.wait_for("Stopped")
        assert terminal.received.rindex(b"\x1b[?1049l") > terminal.received.rindex(b"\x1b[?1049h")
        terminal.type("clear; echo $((6 * 7))th\r")
        terminal.wait_for("42th", gone=["9 launches"])
        terminal.type("fg\r")
        terminal.wait_for("9 launches")
        terminal.type("?")
        terminal.wait_for("Help")
        terminal.hang_up()


def test_ctrl_z_with_no_shell_to_return_to_changes_nothing():
    with Terminal("--sample") as terminal:
        terminal.wait_for("9 launches")
        terminal.type("\x1a")
        terminal.wait_until(lambda: terminal.received.count(b"\x1b[?1049h") == 2)
        terminal.type("?")
        terminal.wait_for("Help")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize("moment", ["starting", "profiling"])
def test_a_signal_during_a_run_leaves_only_the_report(tmp_path, number, moment):
    ncu = stand_in.install(tmp_path / "bin", hold_after=2)
    work, temporary = tmp_path / "work", tmp_path / "tmp"
    work.mkdir()
    temporary.mkdir()
    with Terminal("profile", "--ncu", ncu, "--", "true", cwd=work, env={"TMPDIR": str(temporary)}) as terminal:
        terminal.wait_until(lambda: any(temporary.glob("ncutui-*")))
        if moment == "profiling":
            terminal.wait_for("2 launches")
        terminal.send_signal(number)
        assert terminal.exit_status() == 128 + number
        assert b"Traceback" not in terminal.received
    assert not list(temporary.iterdir())
    assert {file.name for file in work.iterdir()} <= {"true-1.ncu-rep"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("way", losing.WAYS)
def test_a_signal_that_is_lost_while_the_explorer_loads_still_ends_the_run(tmp_path, way, number):
    ncu = stand_in.install(tmp_path / "bin", hold_after=2)
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    program = losing.program(way, number, "textual.app")
    settings = {"cwd": tmp_path, "env": {"TMPDIR": str(temporary)}}
    with Terminal("profile", "--ncu", ncu, "--", "true", program=program, **settings) as terminal:
        assert terminal.exit_status() == 128 + number
    assert b"Traceback" not in terminal.received
    assert not list(temporary.iterdir())


def test_sigint_stays_ignored_if_it_was():
    ignoring = ("sh", "-c", 'trap "" INT; exec "$@"', "sh", sys.executable, "-m", "ncutui")
    with Terminal("--sample", program=ignoring) as terminal:
        terminal.wait_for("Kernels", "quit")
        terminal.send_signal(signal.SIGINT)
        terminal.press("?")
        terminal.wait_for("esc close")
        terminal.send_signal(signal.SIGTERM)
        assert terminal.exit_status() == 128 + signal.SIGTERM


SIGNALLED_AS_IT_TIDIES = """
import signal, sys
from ncutui.cli import main
from ncutui.session import Session
close, signals = Session.close, [signal.SIGTERM]
def signalled_close(session):
    if signals:
        signal.raise_signal(signals.pop())
    close(session)
    print("tidied")
Session.close = signalled_close
main(sys.argv[1:])
"""


def test_sigterm_after_quitting_lets_it_tidy_up():
    with Terminal("--sample", program=(sys.executable, "-c", SIGNALLED_AS_IT_TIDIES)) as terminal:
        terminal.wait_for("Kernels", "quit")
        terminal.press("q")
        assert terminal.exit_status() == 0
    assert b"tidied" in terminal.received


@needs_ncu_report
def test_sigterm_while_it_disassembles_leaves_no_file(tmp_path):
    with Terminal("--sample", env={"TMPDIR": str(tmp_path)}) as terminal:
        terminal.wait_for("9 launches")
        terminal.press("s")
        terminal.wait_until(lambda: any(tmp_path.glob("ncutui-*")))
        terminal.send_signal(signal.SIGTERM)
        assert terminal.exit_status() == 143
        assert b"Traceback" not in terminal.received
    assert not list(tmp_path.iterdir())


def test_saving_on_a_full_disk_leaves_no_file(tmp_path):
    report = tmp_path / "a.ncu-rep"
    report.write_bytes(unpacked("zoo"))
    # No file may grow past one block, which is how a disk fills in the middle of a write.
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", sys.executable, "-B", "-m", "ncutui"]
    with Terminal(report, program=limited, cwd=tmp_path) as terminal:
        terminal.wait_for("9 launches")
        terminal.type("Ya.svg\r")
        terminal.wait_for("cannot save a.svg")
    assert list(tmp_path.iterdir()) == [report]


def test_a_replaced_report_is_named_and_opens_again(tmp_path):
    shutil.copy(sample("zoo"), tmp_path / "a.ncu-repz")
    with Terminal("a.ncu-repz", cwd=tmp_path) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        Path(shutil.copy(sample("before"), tmp_path)).replace(tmp_path / "a.ncu-repz")
        terminal.wait_for("has changed on disk", "9 launches")
        terminal.type("Oa.ncu\r")
        terminal.wait_for("6 launches", gone=["has changed on disk"])


@needs_proc
def test_running_again_and_again_leaks_no_descriptor(tmp_path):
    ncu = stand_in.install(tmp_path / "bin", report="basic")
    with Terminal("profile", "--ncu", ncu, "--", "true", cwd=tmp_path, size=(120, 30)) as terminal:
        counts = []
        for number in range(1, 6):
            terminal.wait_for(f"true-{number}.ncu-rep", "10 launches", "Profiled in")
            counts.append(len(list(Path(f"/proc/{terminal.pid}/fd").iterdir())))
            terminal.press("r")
    assert counts[-1] <= counts[1], counts  # From the second on, there is a baseline too.


@pytest.mark.parametrize("redirection", ["<&-", "2>&-", "<&- 2>&-"])
def test_closed_streams_do_not_keep_it_from_the_terminal(redirection):
    with Terminal("-c", f"exec {sys.executable} -m ncutui --sample {redirection}", program=["sh"]) as terminal:
        terminal.wait_for("9 launches")
        terminal.press("q")
        assert terminal.exit_status() == 0


@pytest.mark.parametrize("keys", ["sq", "\r\rq", "fdram__bytes_read.sum>1\rq", "Rq", "Ozoo\rq"], ids=ascii)
def test_quitting_while_a_worker_is_busy_is_no_error(keys):
    with Terminal("--sample") as terminal:
        terminal.wait_for("launch")
        terminal.type(keys)
        assert terminal.exit_status() == 0
    assert b"Traceback" not in terminal.received


def test_lang_c_alone_draws_in_ascii():
    with Terminal("--sample", env={"LC_ALL": "", "LC_CTYPE": "", "LANG": "C"}) as terminal:
        terminal.wait_for("9 launches")
        terminal.type("r")
        terminal.wait_for("Will run")
        assert terminal.received.isascii()


def report_made_by(command, path):
    """A copy of a real report that claims to come from this command."""
    details = schema.SessionDetails(command=command.encode())
    header = schema.BlockHeader(session=details.SerializeToString()).SerializeToString()
    path.write_bytes(unpacked("basic") + len(header).to_bytes(4, "little") + header)
    return path


@pytest.mark.parametrize("size", [(80, 24), (60, 14)])
@pytest.mark.parametrize("opening_key", ["r", "p"])
def test_every_word_of_a_report_s_command_is_shown_before_it_runs(tmp_path, size, opening_key):
    ncu = stand_in.install(tmp_path / "bin")
    words = [f"word{number:03}" for number in range(60)]
    report = report_made_by(f"ncu --section-folder theirs true {' '.join(words)}", tmp_path / "theirs.ncu-rep")
    with Terminal(report, cwd=tmp_path, size=size, env={"PATH": f"{ncu.parent}:{os.environ['PATH']}"}) as terminal:
        terminal.wait_for("10 launches", gone=["reading"])
        terminal.press(opening_key)
        terminal.wait_for("Will run", "$ ncu")
        pages = [terminal.text.partition("Will run")[2]]
        while "more line" in pages[-1]:
            terminal.press("enter")
            terminal.wait_until(lambda: terminal.text.partition("Will run")[2] != pages[-1])
            pages.append(terminal.text.partition("Will run")[2])
        assert len(pages) > 1 and not stand_in.calls(ncu)
        terminal.press("enter")
        terminal.wait_until(lambda: stand_in.calls(ncu))
    (arguments,) = stand_in.calls(ncu)
    place = arguments.index("-o")
    del arguments[place : place + 2]
    assert arguments[-60:] == words
    assert set(arguments) <= set("".join(pages).replace("│", " ").split())
