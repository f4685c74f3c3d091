"""Whether this machine is ready to profile."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import InputError
from ..model.text import inert
from . import sudo
from .ncu import find_ncu
from .request import SURVEY, NcuRequest
from .run import Run

EMPTY_KERNEL = Path(__file__).with_name("scripts") / "empty_kernel.py"
_PATIENCE_SECONDS = 120


class Check(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    advice: str = ""


def check_machine(ncu: str = "", via: tuple[str, ...] = ()) -> Iterator[Check]:
    trial = NcuRequest((sys.executable, "-I", "-S", str(EMPTY_KERNEL)), preset=SURVEY, ncu=ncu, via=via)
    yield (profiler := _ncu(trial))
    yield from _driver_and_gpus(via)
    yield _counters(trial) if profiler.status == "ok" else Check("counters", "skipped", "trying them needs ncu")
    if find_spec("ncu_report"):
        yield Check("ncu-report", "ok", "installed")
    else:
        yield Check(
            "ncu-report", "warning", "not installed, so no SASS is shown", "pip install ncu-report (Linux only)"
        )


def _ncu(trial: NcuRequest) -> Check:
    try:
        path = find_ncu(trial)
    except InputError as error:
        cause, _, advice = str(error).partition("; ")
        return Check("ncu", "failed", cause, advice)
    worked, said = _ask(trial.via, path, "--version")
    if worked and (version := re.search(r"^Version (\S+)", "\n".join(said), re.MULTILINE)):
        return Check("ncu", "ok", f"{version[1]} at {inert(path)}")
    # npm-check-updates installs an `ncu` too.
    return Check("ncu", "failed", f"{inert(path)} does not answer as Nsight Compute: {said[-1]}", "Name it with --ncu.")


def _driver_and_gpus(via: tuple[str, ...]) -> Iterator[Check]:
    query = "--query-gpu=driver_version,name", "--format=csv,noheader"
    worked, said = _ask(() if sudo.is_sudo(via) else via, "nvidia-smi", *query)
    gpus = [line.split(", ", 1) for line in said if re.match(r"[0-9.]+, ", line)]
    if worked and gpus:
        names = [name for _, name in gpus]
        yield Check("driver", "ok", gpus[0][0])
        yield Check("GPU", "ok", ", ".join(f"{names.count(name)} × {name}" for name in dict.fromkeys(names)))
    else:  # Only a warning: a Jetson profiles well without nvidia-smi, and the trial will tell.
        advice = "Install NVIDIA's driver, start the container with `--gpus all`, or add `--via 'srun -G1'`."
        yield Check("driver", "warning", f"not found ({said[0]})", advice)
        yield Check("GPU", "skipped", "listing them needs nvidia-smi")


def _counters(trial: NcuRequest) -> Check:
    """Profiles an empty kernel, which no reading of settings can stand in for."""
    # Another machine sees the current folder sooner than our temporary one.
    parent = Path.cwd() if trial.via and os.access(".", os.W_OK) else None
    options = ("--clock-control", "none", "--metrics", "sm__cycles_elapsed.max")
    with (
        tempfile.TemporaryDirectory(prefix=".ncutui-", dir=parent) as folder,
        closing(Run(replace(trial, folder=folder, options=options))) as run,
    ):
        run.start()
        if not run.wait(_PATIENCE_SECONDS):
            return Check("counters", "failed", f"no answer in {_PATIENCE_SECONDS} s", "The GPU may be busy, or hung.")
        failure = run.status().failure
        refusal = next((line for line in run.output() if re.match(r"cu\w+ failed: |OSError: ", line)), "")
    if refusal:
        return Check(
            "counters", "failed", f"CUDA does not work here: {refusal}", "Check the driver, and that a GPU is visible."
        )
    if failure:
        return Check("counters", "failed", failure.cause, failure.advice)
    return Check("counters", "ok", "ncu read a counter of a test kernel")


def _ask(via: tuple[str, ...], *command: str) -> tuple[bool, list[str]]:
    """Whether the command worked, and the lines that it printed: at least one."""
    try:
        answer = subprocess.run(
            [*sudo.never_asking(via), *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=_PATIENCE_SECONDS,
        )
    except OSError as error:
        return False, [inert(f"{error.filename}: {error.strerror}")]
    except subprocess.TimeoutExpired:
        return False, [f"no answer in {_PATIENCE_SECONDS} s"]
    return not answer.returncode, [inert(line) for line in answer.stdout.strip().splitlines()] or ["it prints nothing"]
