"""Our launcher, with a stand-in for Triton that notes what it is asked and saves a real profile."""

import json
import sys
from pathlib import Path

import pytest

from ncutui.errors import InputError
from ncutui.profiling import ProtonRequest, Run, parse_mode
from support import DATA

PROFILER = """
import json, shutil, types

mode = types.SimpleNamespace(Default=lambda **options: ["Default", options], MMA=lambda **options: ["MMA", options])
names = []

def start(name, **options):
    names.append(name)
    print("start", json.dumps(options))
    return 7

def activate(session):
    print("activate", session)

def finalize():
    shutil.copy({profile!r}, names.pop() + ".hatchet")
"""


@pytest.fixture
def request_for(tmp_path):
    package = tmp_path / "site" / "triton" / "profiler"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text(PROFILER.format(profile=str(min(DATA.rglob("*tree*.hatchet")))))
    for empty in (package / "profile.py", package.parent / "__init__.py"):
        empty.touch()

    def request_for(code, program=("train.py",), **fields):
        Path("train.py").write_text(code)
        return ProtonRequest(
            program, environment={"PYTHONPATH": str(tmp_path / "site")}, **{"python": sys.executable, **fields}
        )

    return request_for


def starts(run):
    return [json.loads(line.removeprefix("start")) for line in run.output() if line.startswith("start")]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("", {}),
        ("pcsampling:interval=500", {"backend": "cupti", "mode": "pcsampling:interval=500"}),
        (
            "mma:buffer_size=64:optimizations=clock32,time_shift",
            {"backend": "instrumentation", "mode": ["MMA", {"buffer_size": 64, "optimizations": "clock32,time_shift"}]},
        ),
    ],
)
def test_the_backend_follows_from_the_mode(request_for, finish, mode, expected):
    run = finish(request_for("", mode=parse_mode(mode)))
    assert starts(run) == [{"data": "tree", **expected}]
    assert (run.status().failure, run.report_path.name, run.grows) == (None, "train-1.hatchet", False)


@pytest.mark.parametrize("program", [("train.py",), ("-m", "train"), ("python3", "train.py")])
def test_the_script_runs_as_python_would_run_it(request_for, finish, program):
    Path("guard.py").write_text("value = 'mine'")  # Our launcher has a neighbour of that name.
    run = finish(
        request_for("import sys, guard; print(__name__, sys.argv[1:], guard.value)", (*program, "--mode", "a b"))
    )
    assert run.output()[1:] == ["__main__ ['--mode', 'a b'] mine"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise ValueError('boom')", "The script raised ValueError: boom"),
        ("raise SystemExit(3)", "The script ended with status 3."),
        ("raise SystemExit", None),
    ],
)
def test_the_profile_is_saved_however_the_script_ends(request_for, finish, code, cause):
    run = finish(request_for(code))
    assert run.report_path.exists()
    assert getattr(run.status().failure, "cause", None) == cause
    assert not any("launcher" in line or "runpy" in line for line in run.output())


def test_the_profile_is_saved_on_a_stop(request_for, start, until):
    run = start(request_for("import time; print('ready'); time.sleep(600)"))
    until(lambda: "ready" in run.output())
    run.close()
    assert run.report_path.exists()


def test_a_script_that_starts_proton_shares_our_session(request_for, finish):
    run = finish(request_for("import triton.profiler as proton; print(proton.start('mine')); proton.finalize()"))
    assert (run.output()[1:], run.status().failure) == (["activate 7", "7"], None)


@pytest.mark.parametrize(
    ("fields", "calls", "expected"),
    [
        ({"context": "python", "hook": "triton"}, [], [{"context": "python", "hook": "triton"}]),
        ({}, ["hook='triton', context='python'"], [{}, {"context": "python", "hook": "triton"}]),
        ({}, ["context='shadow', hook=None", "hook='triton'"], [{}]),  # Starting again would lose the first part.
        ({"context": "shadow"}, ["context='python'"], [{"context": "shadow"}]),
    ],
)
def test_context_and_hook_come_from_the_request_or_else_the_script(request_for, finish, fields, calls, expected):
    code = "import triton.profiler as proton\n" + "".join(f"proton.start('mine', {call})\n" for call in calls)
    run = finish(request_for(code, **fields))
    assert starts(run) == [{"data": "tree", **options} for options in expected]
    assert run.status().failure is None


def test_an_interval_is_said_to_be_ignored(request_for, finish):
    assert "ignores it" in finish(request_for("", mode=parse_mode("pcsampling:interval=500"))).output()[0]


def test_leaving_without_saving_is_explained(request_for, finish):
    assert "os._exit" in finish(request_for("import os; os._exit(0)")).status().failure.advice


def test_a_python_without_proton_is_explained(request_for, finish, tmp_path):
    request = request_for("")
    (tmp_path / "site/triton/profiler").rename(tmp_path / "gone")
    assert "--python" in finish(request).status().failure.advice


@pytest.mark.parametrize(
    ("fields", "told"),
    [
        ({"program": ("absent.py",)}, "no script absent.py"),
        ({"program": ("python", "-c", "pass")}, "-m MODULE"),
        ({"python": "no-such-python"}, "--python"),
        ({"hook": "mine"}, "it is triton"),
        ({"data": "graph"}, "tree or trace"),
    ],
)
def test_a_bad_request_is_refused(request_for, fields, told):
    with pytest.raises(InputError, match=told):
        Run(request_for("", **fields))


def test_each_rank_has_a_profile(request_for, finish, script):
    srun = script("srun", 'shift 2; for rank in 0 1; do SLURM_PROCID=$rank "$@"; done')
    run = finish(request_for("", via=(srun, "-n2")))
    assert [path.name for path in run.report_paths()] == ["train-1-rank0.hatchet", "train-1-rank1.hatchet"]
    assert run.status().failure is None
