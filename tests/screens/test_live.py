"""Profiling from the explorer, with a stand-in for ncu."""

import os
import subprocess
import time

import pytest
import stand_in
from terminal import Terminal

from ncutui.readers import open_report


def profile(folder, *options, **settings):
    ncu = stand_in.install(folder / "bin", **settings)
    return ncu, Terminal("profile", "--ncu", ncu, *options, "--", "true", cwd=folder, size=(100, 30))


def is_gone(ncu):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        if str(ncu) not in subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout:
            return True
        time.sleep(0.1)
    return False


def test_the_first_kernel_is_browsed_before_the_last_is_done(tmp_path):
    ncu, terminal = profile(tmp_path, hold_after=2)
    with terminal:
        terminal.wait_for("2 launches", "profiling", "copy_strided")
        terminal.press("enter")
        terminal.wait_for("Uncoalesced global access", "profiling")
        stand_in.release(ncu)
        terminal.wait_for("9 launches", "Profiled in", "Uncoalesced global access")
        terminal.press("L")
        terminal.wait_for("--import-source", "done: no error")


def test_every_rank_is_followed_as_it_grows(tmp_path):
    srun = tmp_path / "srun"
    srun.write_text('#!/bin/sh\nshift 2; for rank in 0 1; do SLURM_PROCID=$rank "$@" & done; wait\n')
    srun.chmod(0o755)
    ncu, terminal = profile(tmp_path, "--via", f"{srun} -n2", report="basic", hold_after=2)
    with terminal:
        terminal.wait_for("2 reports", "4 launches", "profiling", "3 Ranks")
        stand_in.release(ncu)
        terminal.wait_for("20 launches", "Profiled in")
        terminal.press("3")
        terminal.wait_for("No straggler", "Each rank")


def test_keys_that_start_a_run_are_text_in_a_prompt(tmp_path):
    _, terminal = profile(tmp_path)
    with terminal:
        terminal.wait_for("9 launches", "Profiled in")
        terminal.type("/zrp")
        terminal.wait_for("search: zrp")


@pytest.mark.parametrize("ending", ["stop", "quit", "hang up"])
def test_ending_early_keeps_the_report_and_leaves_no_process(tmp_path, ending):
    ncu, terminal = profile(tmp_path, hold_after=2)
    with terminal:
        terminal.wait_for("2 launches")
        if ending == "stop":
            terminal.press("x")
            terminal.wait_for("Stopped", "2 launches")
        if ending == "hang up":
            terminal.hang_up()
        else:
            terminal.press("q")
            assert terminal.exit_status() == 0 and "Report: " in terminal.text
    (report,) = tmp_path.glob("*.ncu-rep")
    assert len([*open_report(str(report)).launches()]) == 2 and is_gone(ncu)


def test_running_again_builds_first_and_shows_the_gain(tmp_path):
    _, terminal = profile(tmp_path, "--build", "sh -c 'echo built >> builds'", report=["before", "after"])
    with terminal:
        terminal.wait_for("6 launches", "Profiled in")
        terminal.press("r")
        terminal.wait_for("vs true", "Profiled in", gone=["Fixes that save", "Verdict"])
        terminal.wait_until(lambda: terminal.text.count("✓ -") >= 3)
    assert (tmp_path / "builds").read_text() == "built\n" * 2 and len([*tmp_path.glob("*.ncu-rep")]) == 2


def test_zooming_in_on_a_kernel_and_coming_back(tmp_path):
    _, terminal = profile(tmp_path, report=["basic", "zoo"])
    with terminal:
        terminal.wait_for("10 launches", "Profiled in")
        terminal.press("z")
        terminal.wait_for("1 launch ", "tiny_grid", "Profiled in")
        terminal.press("escape")
        terminal.wait_for("10 launches")


def test_a_crash_is_explained(tmp_path):
    _, terminal = profile(tmp_path, report="crash", exit_status=9)
    with terminal:
        terminal.wait_for("4 launches", "compute-sanitizer")
        terminal.press("L")
        terminal.wait_for("==ERROR== LaunchFailed")


def test_the_form_checks_its_fields_and_passes_words_on_unexpanded(tmp_path):
    ncu = stand_in.install(tmp_path / "bin")
    with Terminal(cwd=tmp_path, env={"PATH": f"{ncu.parent}:{os.environ['PATH']}"}) as terminal:
        terminal.wait_for("Profile a program")
        terminal.type("profile a\r\r")
        terminal.wait_for("name the program")
        terminal.type("true\t'$HOME; x'\t\t\t\t\tstrided\tsome\r")
        terminal.wait_for("Skip is a whole number")
        terminal.type("\x15\r")
        terminal.wait_for("1 launch ", "copy_strided", "Profiled in")
    assert stand_in.calls(ncu)[-1][-2:] == ["true", "$HOME; x"]


def test_what_an_empty_table_says_is_whole_at_80_columns(tmp_path):
    ncu = stand_in.install(tmp_path / "bin", hold_after=0)
    with Terminal("profile", "--ncu", ncu, "--", "true", cwd=tmp_path, size=(80, 24)) as terminal:
        terminal.wait_until(lambda: "Press L for the program's output." in " ".join(terminal.text.split()))


def test_a_run_that_wrote_nothing_names_no_report(tmp_path):
    ncu, terminal = profile(tmp_path, report="basic", hold_after=0)
    with terminal:
        terminal.wait_for("0 done")
        terminal.press("x")
        terminal.wait_for("Stopped")
        stand_in.release(ncu)
        terminal.press("r")
        terminal.wait_for("Profiled in")
        terminal.press("q")
        assert terminal.exit_status() == 0
        assert terminal.text.count("Report: ") == len([*tmp_path.glob("*.ncu-rep")]) == 1
