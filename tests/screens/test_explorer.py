"""The explorer in a real pseudo-terminal, used as a person would use it."""

import base64
import csv
import re
import signal
import sys

import pytest
from terminal import Terminal

from support import ROOT, SAMPLES, corpus, needs_ncu_report, sample, unpacked

ZOO_BY_TIME = ["tiny_grid", "copy_strided", "local_array", "diverge", "transpose<0>"]


def kernels_shown(terminal):
    return re.findall(r"^.{2} [ ▸▾] (\S+) +\d+ +\S+ [µm]s", terminal.text, re.MULTILINE)


def open_zoo(*options, **settings):
    terminal = Terminal("--sample", "zoo", *options, **settings)
    terminal.wait_for("9 launches", gone=["reading"])
    return terminal


def stored_estimates(kernel, folder):
    """The best global estimate of each of ncu's rules for a kernel of the zoo, as ncu-report reads it."""
    import ncu_report

    (folder / "zoo.ncu-rep").write_bytes(unpacked("zoo"))
    report = ncu_report.load_report(str(folder / "zoo.ncu-rep"))
    (launch,) = [action for action in report.range_by_idx(0) if action.name() == kernel]
    estimates = {}
    for result in launch.rule_results_as_dicts():
        estimate = result.get("speedup_estimation")
        if estimate and estimate["type"] == ncu_report.SpeedupType.GLOBAL:
            rule = result["rule_identifier"]
            estimates[rule] = max(estimate["speedup"], estimates.get(rule, 0))
    return estimates


@needs_ncu_report
def test_from_the_filter_to_the_guilty_line(tmp_path):
    stored = stored_estimates("copy_strided", tmp_path)
    with open_zoo() as terminal:
        terminal.type("fspeedup>50\r")
        terminal.wait_for("filter: speedup>50", gone=["diverge"])
        terminal.press("down")
        terminal.wait_until(lambda: re.search(rf"›.*copy_strided .* {max(stored.values()):.1f}%", terminal.text))
        terminal.press("enter")
        terminal.wait_for("Uncoalesced global access", f"est. {stored['UncoalescedGlobalAccess']:.1f}%")
        terminal.press("enter")
        terminal.wait_for("index.cuh:5", "LDG.E R7, desc[UR6][R6.64]")
        source, sass = terminal.cursor_rows
        # A warp's 32 floats would fit in 4 sectors, and take 32.
        assert re.search(r"87\.5% +5 ! +return data\[", source) and "LDG.E R7, desc[UR6][R6.64]" in sass


@needs_ncu_report
@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_keys_typed_ahead_drill_down_and_come_back(size):
    with open_zoo(size=size) as terminal:
        terminal.type("fstridex\x7fd\r\r\r")
        terminal.wait_for("index.cuh:5", "87.5%", "LDG.E R7, desc[UR6][R6.64]")
        terminal.press("n")
        terminal.wait_for("1 of 2, by heat", "zoo.cu:19")
        terminal.press("w")
        terminal.wait_for("Inferred: the STG at zoo.cu:19 waits for this LDG", "index.cuh:5")
        terminal.press("escape")
        terminal.wait_for("zoo.cu · file 1 of 2")
        terminal.press("escape")
        terminal.wait_for("Findings", "index.cuh:5  return data")
        terminal.press("escape", "escape")
        terminal.wait_for("tiny_grid", gone=["filter:"])
        assert "copy_strided" in terminal.cursor_rows[0]
        terminal.press("q")
        assert terminal.exit_status() == 0


@needs_ncu_report
def test_branches_marked_lines_ptx_and_columns():
    with open_zoo("--kernel", "strided", size=(160, 50)) as terminal:
        terminal.press("s")
        terminal.wait_for("Offset")
        terminal.type("\t/@!P0 BRA\r")
        terminal.wait_until(lambda: re.search(r"›.*@!P0 BRA .*0x160", terminal.text))
        terminal.press("enter")
        terminal.wait_until(lambda: re.search(r"›[^›]* 0160 ", terminal.text))
        terminal.type("cstalls\r")
        terminal.wait_for("Causes (inferred)")
        terminal.type("coverview\rcthread_inst_executed_true\r")
        terminal.wait_for("Executed")
        terminal.type("coverview\rMt")
        terminal.wait_for("marked only", "PTX", "ld.global", gone=["IMAD"])


def test_sorting_folding_and_filtering_by_a_metric():
    with open_zoo() as terminal:
        terminal.wait_until(lambda: kernels_shown(terminal)[:5] == ZOO_BY_TIME)
        terminal.type("okernel\r")
        terminal.wait_until(lambda: kernels_shown(terminal)[:2] == ["advance_aos", "copy_coalesced"])
        terminal.type("flaunch__block_size=48\r")
        terminal.wait_until(lambda: kernels_shown(terminal) == ["tiny_grid"])
        terminal.type("f\x15time>5\r")
        terminal.wait_for("time takes these units")
    with Terminal("--sample", "before") as terminal:
        terminal.wait_for("6 launches")
        terminal.press("right")
        terminal.wait_for("#0 (16×4096, 256)", "#3")


def test_the_mouse_sorts_opens_and_switches_views():
    def click(text, times=1):
        while terminal.read_for(0.3):  # Until the layout has settled.
            pass
        y, row = next((y, row) for y, row in enumerate(terminal.text.splitlines(), 1) if text in row)
        terminal.type(f"\x1b[<0;{row.index(text) + 2};{y}M\x1b[<0;{row.index(text) + 2};{y}m" * times)

    with open_zoo() as terminal:
        click("Time")
        terminal.wait_for("Time▲")
        click("Ranges")
        terminal.wait_for("compute [fp]")
        click("Kernels")
        terminal.wait_for("Fixes that save")
        click("diverge", times=2)
        terminal.wait_for("diverge #5")


@needs_ncu_report
def test_sections_metrics_and_their_descriptions():
    with open_zoo(size=(120, 40)) as terminal:
        terminal.press("enter", "left")
        terminal.type("/occupancy\r")
        terminal.wait_for("Theoretical Occupancy")
        terminal.type("m/gpu duration.sum\r")
        terminal.wait_for("gpu__time_duration.sum", gone=["gpu__time_duration.avg"])
        terminal.press("enter")
        terminal.wait_for("Exactly", gone=["No description"])


def test_any_launch_can_be_the_baseline():
    with open_zoo("--kernel", "transpose") as terminal:
        terminal.press("b")
        terminal.wait_for("vs transpose<0>", "baseline", "✓ -")
        terminal.press("down", "enter")
        terminal.wait_for("Changes", "transpose<1> #4")


def test_two_runs_compare_and_kernels_pair_by_hand():
    with Terminal(sample("after"), "--baseline", sample("before"), size=(120, 40)) as terminal:
        terminal.wait_for("vs before.ncu-repz", gone=["reading"])
        terminal.wait_until(lambda: terminal.text.count("✓ -") == 3)
        terminal.type("frotate\r=bright\r3")
        terminal.wait_for("brighten", "rotate", gone=["Fixes that save", "invert"])


def test_copying_and_saving_a_pane(tmp_path):
    (tmp_path / "taken.md").write_text("mine")
    with open_zoo(cwd=tmp_path) as terminal:
        terminal.type("y")
        terminal.wait_for("Copied 10 lines")
        assert b"copy_strided" in base64.b64decode(re.search(rb"\]52;c;([\w+/=]+)", terminal.received)[1])
        terminal.type("Ytaken.md\r")
        terminal.wait_for("File exists")
        for name in ("a.csv", "a.md", "a.svg"):
            terminal.type(f"Y{name}\r")
            terminal.wait_for(f"Saved {name}")
    assert (tmp_path / "taken.md").read_text() == "mine"
    assert [row["Kernel"] for row in csv.DictReader((tmp_path / "a.csv").open())][:5] == ZOO_BY_TIME
    assert "| transpose&lt;0&gt; |" in (tmp_path / "a.md").read_text() and "<svg" in (tmp_path / "a.svg").read_text()


@needs_ncu_report
def test_the_editor_opens_on_the_line(tmp_path):
    editor = f"sh -c 'echo \"$@\" > {tmp_path}/asked' editor"
    with Terminal(sample("no-source"), "--source-dir", SAMPLES / "programs", env={"VISUAL": editor}) as terminal:
        terminal.wait_for("2 launches")
        terminal.press("enter", "enter")
        terminal.wait_for("may have changed", "return data[")
        terminal.press("e")
        terminal.wait_for("Press r to build")
    assert (tmp_path / "asked").read_text() == f"+5 {SAMPLES}/programs/index.cuh\n"


def test_rules_reload_by_key(tmp_path):
    rule = (ROOT / "tests" / "data" / "shouting_rule.py").read_text()
    (tmp_path / "mine.py").write_text(rule)
    with open_zoo("--rules", tmp_path, size=(120, 120)) as terminal:
        terminal.press("enter")
        terminal.wait_for("First title")
        (tmp_path / "mine.py").write_text(rule.replace("First title", "Second title"))
        terminal.press("R")
        terminal.wait_for("Second title")
        (tmp_path / "mine.py").write_text("def (")
        terminal.press("R")
        terminal.wait_for("mine.py:1", "Second title")


def test_options_that_choose_launches_show_as_a_filter_and_can_be_cleared():
    with open_zoo("--launch", "1") as terminal:
        terminal.wait_for("filter: launch=1", gone=["diverge"])
        terminal.press("escape")
        terminal.wait_for("diverge", gone=["filter:"])


def test_the_picker_takes_a_typed_path(tmp_path):
    with Terminal(cwd=tmp_path) as terminal:
        terminal.wait_for("Sample: zoo")
        terminal.type(f"{sample('basic')}\r")
        terminal.wait_for("10 launches")


@needs_ncu_report
def test_a_row_of_a_finding_s_table_leads_to_its_line():
    with open_zoo("--kernel", "double", size=(160, 120)) as terminal:
        terminal.type("\r/Double-precision\r ")
        terminal.type("/line 50\r\r")
        terminal.wait_for("zoo.cu:50")
        assert re.search(r"›[^›]* 50 .*v \* 0\.5", terminal.text)


def test_the_picker_the_palette_and_the_help(tmp_path):
    (tmp_path / "mine.ncu-rep").write_bytes(unpacked("basic"))
    with Terminal(cwd=tmp_path) as terminal:
        terminal.wait_for("mine.ncu-rep", "Sample: zoo")
        terminal.press("enter")
        terminal.wait_for("10 launches")
        terminal.type(":help\r")
        terminal.wait_for("Sort by a column")


def test_a_growing_file_is_followed_and_an_overwritten_one_is_named(tmp_path):
    whole, path = unpacked("basic"), tmp_path / "growing.ncu-rep"
    path.write_bytes(whole[:300_000])
    with Terminal(path) as terminal:
        terminal.wait_for("3 launches", "cut short")
        with path.open("ab") as file:
            file.write(whole[300_000:])
        terminal.wait_for("10 launches", gone=["cut short"])
        path.write_bytes(b"")
        terminal.press("enter")
        terminal.wait_for("was overwritten")


def test_a_report_from_standard_input():
    pipeline = f"cat {sample('basic')} | {sys.executable} -m ncutui - 2>/dev/null"
    with Terminal("-c", pipeline, program=["sh"]) as terminal:
        terminal.wait_for("stdin", "10 launches")
        terminal.press("q")
        assert terminal.exit_status() == 0


@pytest.mark.parametrize("path", corpus("odd/odd-names.ncu-rep"))
def test_odd_names_are_intact_and_inert(path):
    with Terminal(path, size=(160, 40)) as terminal:
        terminal.wait_for("kernel<float[4]>[/b]", "desc[UR4][bold]", r"\x1b]52;c;aGk=", "=1+1", "核函数_é")
        terminal.type("ffloat[4]\r\r")
        terminal.wait_for("kernel<float[4]>[/b] #0")
        assert b"\x1b]52" not in terminal.received


@pytest.mark.parametrize(
    "settings", [{"LC_ALL": "C"}, {"LC_ALL": "C", "NO_COLOR": "1", "TERM": "screen", "HOME": "/proc"}]
)
def test_plain_terminals(settings):
    with Terminal("--sample", env=settings) as terminal:
        terminal.wait_for("9 launches")
        terminal.type("4")
        terminal.wait_for("FLOP")
        terminal.type("1\r?")
        terminal.wait_for("Help")
        assert terminal.received.isascii()
        colours = set(re.findall(rb"[\[;]([349]\d|10\d)(?=[;\d]*m)", terminal.received))
        assert not colours & {b"38", b"48"} and (colours <= {b"39", b"49"}) == ("NO_COLOR" in settings)


def test_resizing_keeps_the_place_and_idling_sends_nothing():
    with open_zoo(size=(160, 50)) as terminal:
        terminal.press("G")
        terminal.wait_until(lambda: "advance_aos" in "".join(terminal.cursor_rows))
        terminal.resize(80, 12)
        terminal.wait_until(
            lambda: "q quit" in terminal.text.splitlines()[-1] and "advance_aos" in "".join(terminal.cursor_rows)
        )
        while terminal.read_for(0.5):
            pass
        assert terminal.read_for(1) == 0


@pytest.mark.parametrize(("end", "status"), [("ctrl+c", 0), (signal.SIGTERM, 143)])
def test_the_terminal_is_given_back(end, status):
    with open_zoo() as terminal:
        terminal.press(end) if isinstance(end, str) else terminal.send_signal(end)
        assert terminal.exit_status() == status
        assert terminal.received.rindex(b"\x1b[?1049l") > terminal.received.rindex(b"\x1b[?1049h")


def test_it_ends_when_the_terminal_goes_while_it_draws():
    with open_zoo(size=(200, 60)) as terminal:
        terminal.type("\r" + "j" * 300)
        terminal.wait_for("Findings")
        assert terminal.hang_up() == 128 + signal.SIGHUP
