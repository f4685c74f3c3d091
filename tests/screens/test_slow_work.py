"""Work that never ends or that fails must not freeze the explorer, nor go unmentioned. Through the real program."""

import json
import os
import signal
import sys

import pytest
import stand_in
from terminal import Terminal

from support import unpacked

RULE = """
import os
from ncutui.analysis.rule import Marker, rule

{at_import}

@rule("mine")
def mine(subject):
    {body}
    yield subject.finding("{title}", "It ran.")
"""
LOOP = "while True: pass"
LONG_NAME = "a" * 5000 + "_kernel<gemm>"
ENDLESS_FILTERS = ["name~^(a|aa)+$", r"name~(\w+_?)+gemm"]

each_ending = pytest.mark.parametrize("ending", ["x", "q", "SIGTERM"])


def write_rule(folder, body="pass", at_import="", title="First title"):
    (folder / "mine.py").write_text(RULE.format(body=body, at_import=at_import, title=title))
    return folder / "mine.py"


def patched(code, *arguments):
    """The real program, after some code has changed it."""
    script = f"{code}\nfrom ncutui.cli import main\nmain()"
    return Terminal("-c", script, *arguments, program=[sys.executable], size=(120, 40))


def with_rule(path):
    return Terminal("--sample", "--rules", path, size=(120, 120))


def check_keys_work(terminal):
    terminal.press("?")
    terminal.wait_for("Go to the other pane")
    terminal.press("escape")
    terminal.wait_for(gone=["Go to the other pane"])


def end(terminal, ending, label):
    """Wait to be told of slow work, try the keys, and end it one way. Return whether the program goes on."""
    terminal.wait_for(f"{label} is taking long; x stops it", "x stop")
    check_keys_work(terminal)
    if ending == "x":
        terminal.press("x")
        terminal.wait_for(gone=["taking long"])
        return True
    if ending == "q":
        terminal.press("q")
    else:
        terminal.send_signal(signal.SIGTERM)
    assert terminal.exit_status() == {"q": 0, "SIGTERM": 143}[ending]
    assert terminal.received.rindex(b"\x1b[?1049l") > terminal.received.rindex(b"\x1b[?1049h")
    assert b"Traceback" not in terminal.received
    return False


@pytest.fixture
def long_names(tmp_path):
    """An export of two kernels, one of them with a long name."""
    lines = ['"ID","Kernel Name","Section Name","Metric Name","Metric Unit","Metric Value"']
    for number, name in enumerate([LONG_NAME, "brief"]):
        lines.append(f'"{number}","{name}","Command line profiler metrics","gpu__time_duration.sum","ns","100"')
    (tmp_path / "names.csv").write_text("\n".join(lines) + "\n")
    return tmp_path / "names.csv"


@pytest.mark.parametrize("text", ENDLESS_FILTERS)
def test_an_endless_filter_gives_up_and_leaves_the_old_one(long_names, text):
    with Terminal(long_names, "--filter", "time>1ns", size=(120, 40)) as terminal:
        terminal.wait_for("brief", "filter: time>1ns")
        terminal.type(f"f\x15{text[:-1]}")
        terminal.wait_for(text[:-1])
        terminal.type(f"{text[-1]}\r")
        terminal.wait_for("found no answer in 2 s", "brief", "filter: time>1ns")


def test_half_a_filter_gets_a_hint_while_it_is_typed():
    with Terminal("--sample") as terminal:
        terminal.wait_for("9 launches")
        terminal.type("fname~(copy")
        terminal.wait_for("is not a regular expression")
        terminal.type(")")
        terminal.wait_for("copy_strided", gone=["is not a regular expression", "diverge"])


def test_a_hint_comes_and_goes_without_moving_the_panes():
    def place_of_fixes():
        return next(y for y, line in enumerate(terminal.text.splitlines()) if "Fixes that save" in line)

    with Terminal("--sample") as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        terminal.type("fcopy")
        terminal.wait_for("filter: copy", gone=["diverge"])
        without_hint = place_of_fixes()
        terminal.type(" -time>")
        terminal.wait_for("needs a number", "copy_strided")
        assert place_of_fixes() == without_hint


def test_an_endless_filter_on_the_command_line_is_dropped(long_names):
    with Terminal(long_names, "--filter", ENDLESS_FILTERS[0], size=(120, 40)) as terminal:
        terminal.wait_for("found no answer in 2 s", "brief", gone=["filter:"])


@each_ending
@pytest.mark.parametrize("text", ENDLESS_FILTERS)
def test_an_endless_filter_can_be_ended_before_it_gives_up(long_names, text, ending):
    patient = "from ncutui.analysis.summary import patterns; patterns.PATIENCE_SECONDS = 600"
    with patched(patient, long_names) as terminal:
        terminal.wait_for("brief")
        terminal.type("faaa")
        terminal.wait_for(gone=["brief"])
        terminal.type(f"\x15{text}\r")
        if end(terminal, ending, "the filter"):
            terminal.wait_for("Stopped the filter.", "brief", gone=["filter:"])
            terminal.type("fbrief\r")
            terminal.wait_for("filter: brief", gone=["aaaa"])


@each_ending
def test_a_rule_that_loops(tmp_path, ending):
    with with_rule(write_rule(tmp_path, LOOP)) as terminal:
        if end(terminal, ending, "rule mine"):
            terminal.wait_for("9 launches", "Stopped rule mine.", "rule mine failed: it was stopped")


def test_reloading_a_mended_rule_ends_its_loop(tmp_path):
    with with_rule(write_rule(tmp_path, LOOP)) as terminal:
        terminal.wait_for("rule mine is taking long")
        write_rule(tmp_path)
        terminal.press("R")
        terminal.wait_for("9 launches", gone=["taking long", "failed", "reading"])
        terminal.press("enter")
        terminal.wait_for("First title")


@each_ending
def test_a_rule_that_loops_only_when_a_launch_is_opened(tmp_path, ending):
    trigger = tmp_path / "loop"
    with with_rule(write_rule(tmp_path, f"while os.path.exists({str(trigger)!r}): pass")) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        trigger.touch()
        terminal.press("enter")
        terminal.wait_for("tiny_grid #", "Small grid")
        if end(terminal, ending, "rule mine"):
            terminal.wait_for("Stopped rule mine.", "Rule mine failed")
            terminal.press("s")  # The listing waited for the same rule, and must not start it again.
            terminal.wait_for(gone=["Small grid", "Disassembling", "taking long"])


@each_ending
def test_a_rules_file_that_loops_while_it_is_reloaded(tmp_path, ending):
    with with_rule(write_rule(tmp_path)) as terminal:
        terminal.wait_for("9 launches", gone=["reading"])
        write_rule(tmp_path, at_import=LOOP)
        terminal.press("R")
        if end(terminal, ending, "loading mine.py"):
            terminal.wait_for("stopped before it finished")
            terminal.press("enter")
            terminal.wait_for("First title")
            write_rule(tmp_path, title="Second title")
            terminal.press("R")
            terminal.wait_for("Second title")


def test_a_rules_file_that_loops_at_the_start_can_be_interrupted(tmp_path):
    with with_rule(write_rule(tmp_path, at_import=f"print('loading')\n{LOOP}")) as terminal:
        terminal.wait_for("loading")
        terminal.press("ctrl+c")
        assert terminal.exit_status() == 130 and "interrupted" in terminal.text


@each_ending
def test_a_file_that_never_opens(tmp_path, ending):
    os.mkfifo(tmp_path / "pipe")
    with Terminal("--sample", cwd=tmp_path) as terminal:
        terminal.wait_for("9 launches")
        terminal.type("O./pipe\r")
        if end(terminal, ending, "opening pipe"):
            terminal.wait_for("Stopped opening pipe.", "9 launches")


def test_x_stops_a_slow_rule_first_and_then_the_run(tmp_path):
    ncu = stand_in.install(tmp_path / "bin", hold_after=2)
    options = ["--ncu", ncu, "--rules", write_rule(tmp_path, LOOP)]
    with Terminal("profile", *options, "--", "true", cwd=tmp_path) as terminal:
        end(terminal, "x", "rule mine")
        terminal.wait_for("2 launches", "● profiling")
        terminal.press("x")
        terminal.wait_for("Stopped after")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("yield subject.finding('t', 'm', markers=[Marker('m', file='zoo.cu', line='5')])", "must be a whole number"),
        ("yield Marker('m', line='5')", "must yield subject.finding"),
        ("yield Marker(line='5')", "TypeError"),
    ],
)
def test_a_bad_marker_is_named_and_the_source_still_shows(tmp_path, body, cause):
    with with_rule(write_rule(tmp_path, body)) as terminal:
        terminal.wait_for("9 launches", "rule mine failed")
        terminal.wait_until(lambda: cause in " ".join(terminal.text.split()))
        terminal.press("s")
        terminal.wait_for("tiny_grid #", gone=["Disassembling"])
        assert "unexpected" not in terminal.text
        terminal.press("q")
        assert terminal.exit_status() == 0


@pytest.mark.parametrize(
    ("module", "function", "keys"),
    [
        ("ncutui.session.run_reader", "launch_row", ""),
        ("ncutui.session.follower", "Follower._open_reports_of_run", ""),
        ("ncutui.session.inspector", "Inspector.listing", "s"),
        ("ncutui.analysis.summary.query", "Query.select", "fcopy\r"),
        ("ncutui.session.session", "Session.open_reports", "Ozoo\r"),
        ("ncutui.session.toolbox", "Toolbox.reload_rules", "R"),
    ],
)
def test_an_unexpected_error_in_a_worker_is_a_message(module, function, keys):
    breaking = f"""
import threading, {module}
sound = {module}.{function}
def broken(*arguments):
    return sound(*arguments) if threading.current_thread() is threading.main_thread() else 1 / 0
{module}.{function} = broken
"""
    with patched(breaking, "--sample") as terminal:
        if keys:
            terminal.wait_for("9 launches", gone=["reading"])
            terminal.type(keys)
        terminal.wait_for("unexpected failure", "ZeroDivisionError")
        terminal.press("q")
        assert terminal.exit_status() == 0


def test_a_double_click_on_an_overwritten_report_is_a_message(tmp_path):
    path = tmp_path / "run.ncu-rep"
    path.write_bytes(unpacked("basic"))
    with Terminal(path) as terminal:
        terminal.wait_for("10 launches", gone=["reading"])
        path.write_bytes(b"")
        terminal.type("\x1b[<0;8;5M\x1b[<0;8;5m" * 2)
        terminal.wait_for("overwritten")
        terminal.press("q")
        assert terminal.exit_status() == 0


TRICKLING = """
import os, time
from ncutui.readers.proton.trace import _StreamsReport
timings = _StreamsReport.timings
def trickle(report, start=0):
    for launch_id, timing in enumerate(timings(report, start), start):
        if launch_id >= 1000 and not os.path.exists({trigger!r}):
            time.sleep(0.5)
        yield timing
_StreamsReport.timings = trickle
"""


def test_a_long_page_that_was_opened_while_reading_is_whole_in_the_end(tmp_path):
    kernel = {"cat": "kernel", "name": "k", "ph": "X"}
    events = [kernel | {"ts": n, "dur": 2000 - n, "args": {"call_stack": ["", f"step{n}", "k"]}} for n in range(2000)]
    (tmp_path / "steps").write_text(json.dumps({"traceEvents": events}))
    with patched(TRICKLING.format(trigger=str(tmp_path / "go")), tmp_path / "steps") as terminal:
        terminal.wait_for("· 1,", "reading")
        terminal.press("3")
        terminal.wait_for("Call tree", "step0", "reading")
        terminal.type("f-nvtx:step0\r")
        terminal.wait_for("step1 ", "reading", gone=["step0  "])
        (tmp_path / "go").touch()
        terminal.wait_for("2,000 launches", gone=["reading"])
        terminal.press("G")
        terminal.wait_for("step1999")
