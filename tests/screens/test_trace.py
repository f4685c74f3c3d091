"""From a trace to ncu and back, in the explorer, with a stand-in for ncu."""

import os
import sys
from pathlib import Path

import stand_in
from terminal import Terminal

from support import SAMPLES, needs_ncu_report

TRACE = SAMPLES / "train.json.gz"
FORM = "Which command made this trace?"


def explorer(folder, *paths, **settings):
    ncu = stand_in.install(folder / "bin", **settings)
    (folder / "train.py").touch()
    path = os.pathsep.join([str(ncu.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    return ncu, Terminal(TRACE, *paths, cwd=folder, env={"PATH": path}, size=(100, 30))


@needs_ncu_report
def test_one_key_leads_to_the_line_and_the_counters_come_back(tmp_path):
    ncu, terminal = explorer(tmp_path, report="train")
    with terminal:
        terminal.wait_for("Bound by launching", "90 launches")
        terminal.type("fto_rows\rz")
        terminal.wait_for(FORM, "train.py", "to_rows")
        terminal.press("enter")
        terminal.wait_for("1 launch ", "Profiled in", "Uncoalesced global access")
        terminal.press("escape")
        terminal.wait_for("train.json.gz + train-1.ncu-rep", "251 µs", "cold caches", "saves 205 µs")
        terminal.press("enter", "enter")
        terminal.wait_for("tl.load(columns", "excessive")
        terminal.press("z")
        terminal.wait_for("train-2.ncu-rep", "Profiled in")
    first, second = stand_in.calls(ncu)
    assert first[-2:] == second[-2:] == ["python", "train.py"]


def test_the_command_is_asked_for_again_until_it_has_worked(tmp_path):
    _, terminal = explorer(tmp_path, report="zoo")
    with terminal:
        terminal.wait_for("90 launches")
        terminal.type("fto_rows\rz")
        terminal.wait_for(FORM)
        terminal.type("\t --other\r")
        terminal.wait_for("✗")
        terminal.press("escape", "z")
        terminal.wait_for(FORM, "--other")


def test_a_copy_cannot_be_zoomed_in_on(tmp_path):
    ncu, terminal = explorer(tmp_path)
    with terminal:
        terminal.wait_for("90 launches")
        terminal.type("fMemcpy\rz")
        terminal.wait_for("ncu profiles only kernels")
    assert stand_in.calls(ncu) == []


def test_the_timeline_leads_from_a_gap_to_the_launch_that_ended_it(tmp_path):
    _, terminal = explorer(tmp_path)
    with terminal:
        terminal.wait_for("90 launches")
        terminal.type(":View: Timeline\r")
        terminal.wait_for("The host was in", "aten::item in step")
        terminal.press("enter")
        terminal.wait_for("to_rows #45", "A trace has no counters")


def test_operators_unfold_into_launches_and_lead_to_their_advice():
    with Terminal(TRACE, size=(80, 24)) as terminal:
        terminal.wait_for("Fuse the gated activation", "Fuse the norm", "Do not wait in aten::item", "Fuse the loss")
        terminal.type("3")
        terminal.wait_for("aten::mm", "TFLOP/s")
        terminal.type("foperator=aten::rsqrt\r")
        terminal.wait_for("›▲ ▸ aten::rsqrt")
        terminal.press("right")
        terminal.wait_for("#6 ", "#51 ")
        terminal.press("enter")
        terminal.wait_for("Fuse the norm", "8 launches")
