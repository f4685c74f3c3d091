"""Versions of a kernel, side by side, by keys alone."""

import re
from itertools import pairwise

import pytest
from terminal import Terminal

from support import corpus, needs_ncu_report, rows, sample

pytestmark = needs_ncu_report

# Each step: its kernel, a piece of source that it brought, and an instruction likewise.
GEMM_STEPS = [
    ("sgemm_naive", "", ""),
    ("sgemm_coalesced", "row = ", "S2R"),
    ("sgemm_shared", "__syncthreads", "BAR.SYNC"),
    ("sgemm_registers", "[i][j]", "FFMA"),
]


def peak_of(path, launch):
    return max(row["live_registers"] for row in rows("source", path, "--launch", launch, "--sass"))


def is_on_a_change(terminal):
    """Whether the cursor's row has a sign on either side."""
    column = re.search("Source|SASS", terminal.text.splitlines()[2]).start() - 2
    return any((row[column] + row[column + row.index("│")]).strip() for row in terminal.cursor_rows)


@pytest.mark.parametrize("path", [sample("gemm"), *corpus("ladders/ladders.ncu-rep")])
def test_a_walk_through_the_gemm_steps_shows_each_gain_its_code_and_its_register_peak(path):
    times = [row["duration_ns"] for row in rows("summary", path, "--by", "launch")][: len(GEMM_STEPS)]
    peaks = [peak_of(path, launch) for launch in range(len(GEMM_STEPS))]
    gains = [f"{100 * (after / before - 1):+.1f}%" for before, after in pairwise(times)]
    with Terminal(path, "--kernel", "^sgemm_") as terminal:
        terminal.wait_for("sgemm_registers")
        terminal.press("b", "down", "b", "down", "b", "down", "b")
        terminal.wait_for("4 baselines")
        terminal.press(re.search(r"(\d) Steps", terminal.text)[1])
        terminal.wait_for("What each step changed", *gains)
        terminal.press("down", "enter")
        terminal.wait_for("side by side")
        terminal.press("enter")

        for launch, (name, line, instruction) in enumerate(GEMM_STEPS[1:], 1):
            terminal.wait_for(f"→ {name}", gains[launch - 1], "Change 1 of")
            before, after = terminal.text.splitlines()[1].split("│")
            assert f"peak {peaks[launch - 1]} of" in before and f"peak {peaks[launch]} of" in after
            terminal.press("n")
            terminal.wait_for("Change 2 of")
            for text in (line, instruction):
                terminal.type(f"g/{text}\r")
                terminal.wait_until(lambda text=text: text in "".join(terminal.text.splitlines()[-6:-1]))
                if text != "FFMA":  # Both versions have it.
                    terminal.wait_until(lambda: is_on_a_change(terminal))
                terminal.press("escape", "tab")
            terminal.press("P")
            terminal.wait_for(f"{peaks[launch]} registers are live here")
            terminal.press("]")


def test_enter_goes_from_a_line_to_its_instructions_and_escape_comes_back():
    with Terminal("--sample", "after", "--kernel", "rotate", size=(160, 50)) as terminal:
        terminal.wait_for("✓")
        terminal.type(":side by side\r")
        terminal.wait_for("Change 1 of", "Samples", "Excess")
        (line,) = terminal.cursor_rows
        assert "97%" in line.split("│")[0] and "97%" not in line.split("│")[1]
        terminal.press("enter")
        terminal.wait_for("SASS", gone=["Source"])
        terminal.press("enter")
        terminal.wait_for("Offset", gone=["Before"])
        terminal.press("escape", "escape")
        terminal.wait_until(lambda: terminal.cursor_rows == [line])


def test_without_a_baseline_it_says_how_to_get_one():
    with Terminal("--sample", "gemm") as terminal:
        terminal.wait_for("sgemm_naive")
        terminal.type(":side by side\r")
        terminal.wait_for("has no baseline: press b")
