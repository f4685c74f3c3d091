"""`profile`, `proton` and `doctor`, without a terminal."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import stand_in
from click.testing import CliRunner

import support
from ncutui.cli import main
from ncutui.cli.commands import running


def invoke(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def ncu(tmp_path):
    return stand_in.install(tmp_path / "bin", "basic")


def test_progress_goes_to_stderr_and_the_summary_to_stdout(ncu):
    result = invoke("profile", "--ncu", ncu, "--format", "json", "--", "./zoo")
    assert (result.exit_code, len(json.loads(result.stdout))) == (0, 10)
    assert f"running: {ncu} --set full" in result.stderr
    assert '"tiny_grid" - 9: 0%....50%....100% - 10 passes\ndone: no error' in result.stderr


@pytest.mark.parametrize("separator", [["--"], []])
def test_what_is_not_ours_goes_to_ncu_or_the_program_untouched(ncu, separator):
    theirs = ["--kernel-name", "regex:copy", "-c", "2", "--launch-skip=0", "--call-stack", "--rule", "A", "-pahead"]
    program = ["./zoo", "--format", "-h", "--", "$HOME; a b"]
    ours = [f"--ncu={ncu}", "--kernel", "strided", "--format", "json", "--ascii"]
    result = invoke("profile", *theirs[:4], *ours, *theirs[4:], "--ascii", *separator, *program)
    (call,) = stand_in.calls(ncu)
    assert call[7:] == [*theirs, "-o", str(Path("zoo-1.ncu-rep").absolute()), *program]
    assert [row["kernel"] for row in json.loads(result.stdout)] == ["copy_strided"]


def test_a_failed_run_exits_1_with_its_summary_and_cause(tmp_path):
    result = invoke("profile", "--ncu", stand_in.install(tmp_path / "bin", "crash", exit_status=9), "--", "./zoo")
    assert (result.exit_code, "copy_strided" in result.stdout) == (1, True)
    assert "compute-sanitizer" in result.stderr.splitlines()[-1]


def test_a_fault_of_our_own_during_the_run_exits_1_and_is_named(ncu, monkeypatch):
    monkeypatch.setattr("ncutui.profiling.run.judge", lambda *_: 1 / 0)
    result = invoke("profile", "--ncu", ncu, "--", "./zoo")
    assert (result.exit_code, "ZeroDivisionError" in result.stderr, "copy_strided" in result.stdout) == (1, True, True)


def test_profiling_nothing_exits_1(ncu):
    result = invoke("profile", "--ncu", ncu, "-k", "nothing", "--", "./zoo")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "No kernel matched" in result.stderr


def test_with_a_baseline_the_difference_is_printed(ncu):
    result = invoke("profile", "--ncu", ncu, "--baseline", support.sample("basic"), "--format", "json", "./zoo")
    assert {row["change_pct"] for row in json.loads(result.stdout)} == {0}


@pytest.mark.parametrize(
    "arguments",
    [
        ["profile"],
        ["profile", "--preset", "all", "./zoo"],
        ["profile", "--build", "make 'a", "./zoo"],
        ["profile", "--env", "A", "./zoo"],
        ["profile", "--filter", "time>>", "./zoo"],
        ["profile", "--baseline", "absent", "./zoo"],
        ["proton", "--mode", "default:size=1", __file__],
    ],
)
def test_bad_usage_exits_2_before_anything_runs(ncu, arguments):
    result = invoke(arguments[0], "--ncu", ncu, *arguments[1:])
    assert (result.exit_code, stand_in.calls(ncu), list(Path().iterdir())) == (2, [], [])


def test_a_terminal_gets_the_explorer(ncu, monkeypatch):
    opened = []
    monkeypatch.setattr(running, "has_screen", lambda: True)
    monkeypatch.setattr(running, "has_input", lambda: False)
    monkeypatch.setattr(running, "explore", lambda **given: opened.append(given["request"]))
    invoke("profile", "--ncu", ncu, "--via", "env -u A", "--env", "B=c", "-c1", "./zoo")
    assert [(one.via, one.environment, one.options) for one in opened] == [(("env", "-u", "A"), {"B": "c"}, ("-c1",))]


def test_the_program_gets_redirected_input(script):
    assert "\nnumbers\n" in support.run("profile", "--ncu", script("ncu", "cat"), "./zoo", input="numbers\n").stderr


def test_a_signal_stops_the_run_and_still_prints_the_summary(tmp_path):
    ncu = stand_in.install(tmp_path / "bin", "basic", hold_after=2)
    command = [sys.executable, "-m", "ncutui", "profile", "--ncu", ncu, "--format", "json", "./zoo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as ncutui:
        next(line for line in ncutui.stderr if '"fill' in line)
        while not Path("zoo-1.ncu-rep").exists():
            assert ncutui.poll() is None
        ncutui.terminate()
        summary, _ = ncutui.communicate(timeout=60)
    assert ncutui.returncode == 128 + signal.SIGTERM
    assert "fill" in [row["kernel"] for row in json.loads(summary)]


def doctor(ncu):
    result = invoke("doctor", "--ncu", ncu, "--format", "json")
    return result.exit_code, {row["subject"]: row for row in json.loads(result.stdout)}


def test_doctor_passes_a_good_machine(ncu, script, monkeypatch):
    script("bin/nvidia-smi", "echo '580.178.04, NVIDIA H200'; echo '580.178.04, NVIDIA H200'")
    monkeypatch.setenv("PATH", str(ncu.parent), prepend=os.pathsep)
    status, checks = doctor(ncu)
    assert (status, checks["counters"]["status"]) == (0, "ok")
    assert [checks[subject]["detail"] for subject in ("driver", "GPU")] == ["580.178.04", "2 × NVIDIA H200"]


def test_doctor_says_what_to_do(script):
    status, checks = doctor(script("ncu", "echo Version 2025.3; echo '==ERROR== ERR_NVGPUCTRPERM'"))
    assert (status, "--via sudo" in checks["counters"]["advice"]) == (1, True)
    status, checks = doctor(script("npm/ncu", "echo 17.1.0"))
    assert (status, checks["ncu"]["status"], checks["counters"]["status"]) == (1, "failed", "skipped")


@pytest.mark.parametrize("path", ["../bin/ncu", "../bin", "./mine", "mine"])
def test_doctor_takes_a_relative_path(ncu, path):
    Path("mine").symlink_to(ncu)
    assert doctor(path)[1]["counters"]["status"] == "ok"


@pytest.mark.parametrize(
    "failure", ["echo '==ERROR== Unknown Error on device 0.'; exit 9", "echo oops; exit 3", "true"]
)
def test_doctor_never_advises_itself(script, failure):
    status, checks = doctor(script("ncu", f'[ "$1" = --version ] && exec echo Version 2025.3\n{failure}'))
    assert status == 1 and checks["counters"]["advice"]
    assert "doctor" not in checks["counters"]["advice"] + checks["counters"]["detail"]
