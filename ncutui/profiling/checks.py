"""Whether a machine is ready to profile."""

import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from ..code import nsight
from ..errors import InputError
from ..hosts.host import Command, Host
from ..hosts.local import LOCAL
from ..metrics.catalogue.capture import TRIAL_COUNTER
from ..model.text import inert
from . import sudo
from .failures import Failure
from .launchers import launcher_words
from .logging_in import log_in
from .ncu import VERSION, find_ncu
from .plan import find_program, folder_of, provided
from .request import SURVEY, NcuRequest
from .run import Run

EMPTY_KERNEL = Path(__file__).with_name("scripts") / "empty_kernel.py"
_PATIENCE_SECONDS = 120
_QUOTED_LINES = 3
_NO_ANSWER = f"no answer in {_PATIENCE_SECONDS} s"
_TRIAL_OPTIONS = ("--clock-control", "none", "--metrics", TRIAL_COUNTER.name)
_DRIVER_AND_GPU = re.compile(r"([0-9.]+), (.*)")
_CUDA_ERROR = re.compile(r"cu\w+ failed: |OSError: ")


class Check(NamedTuple):
    """One row of `ncutui doctor`."""

    subject: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    advice: str = ""


class _Probe(NamedTuple):
    """What came of asking a tool."""

    worked: bool
    lines: list[str]
    """What it printed, or why it did not run. There is at least one."""


def check_machine(ncu: str = "", via: tuple[str, ...] = (), host: Host = LOCAL) -> Iterator[Check]:
    """Yield each check as soon as it is done. Raises InputError if the host cannot be reached."""
    log_in(host)
    trial = NcuRequest((), preset=SURVEY, via=via, host=host)
    if "/" in ncu or (ncu and host.exists(ncu)):  # The trial runs in another folder.
        ncu = str(folder_of(trial) / host.expand_home(ncu))
    trial = replace(trial, ncu=ncu)
    profiler = _check_ncu(trial)
    yield profiler
    yield from _check_driver_and_gpus(trial)
    if profiler.status == "ok":
        yield _check_counters(trial)
    else:
        yield Check("counters", "skipped", "trying them needs ncu")
    yield _check_ncu_report()


def _check_ncu(trial: NcuRequest) -> Check:
    try:
        path = find_ncu(trial)
    except InputError as error:
        cause, _, advice = str(error).partition("; ")
        return Check("ncu", "failed", cause, advice)
    probe = _probe(trial.host, *sudo.never_asking(launcher_words(trial)), path, "--version")
    version = VERSION.search("\n".join(probe.lines))
    if probe.worked and version:
        return Check("ncu", "ok", f"{version[1]} at {inert(path)}")
    # npm-check-updates installs an `ncu` too.
    detail = f"{inert(path)} does not answer as Nsight Compute: {probe.lines[-1]}"
    return Check("ncu", "failed", detail, "Name it with --ncu.")


def _check_driver_and_gpus(trial: NcuRequest) -> list[Check]:
    via = launcher_words(trial) if sudo.may_leave_the_host(trial.via) else ()
    probe = _probe(trial.host, *via, "nvidia-smi", "--query-gpu=driver_version,name", "--format=csv,noheader")
    gpus = [gpu.groups() for gpu in map(_DRIVER_AND_GPU.match, probe.lines) if gpu]
    if not (probe.worked and gpus):
        # Only a warning: a Jetson profiles well without nvidia-smi, and the trial will tell.
        advice = "Install NVIDIA's driver, start the container with `--gpus all`, or add `--via 'srun -G1'`."
        return [
            Check("driver", "warning", f"not found ({probe.lines[0]})", advice),
            Check("GPU", "skipped", "listing them needs nvidia-smi"),
        ]
    driver, _ = gpus[0]
    counts = Counter(name for _, name in gpus)
    listed = ", ".join(f"{count} × {name}" for name, count in counts.items())
    return [Check("driver", "ok", driver), Check("GPU", "ok", listed)]


def _check_counters(trial: NcuRequest) -> Check:
    """Profile an empty kernel, which no reading of settings can stand in for."""
    python = sys.executable if trial.host is LOCAL else find_program("python3", trial)
    if python is None:
        return Check("counters", "skipped", f"trying them needs python3 on {inert(trial.host.name)}")
    trial = replace(trial, program=(python, "-I", "-S", provided(trial.host, EMPTY_KERNEL)), options=_TRIAL_OPTIONS)
    with _trial_folder(trial) as folder, closing(Run(replace(trial, folder=folder))) as run:
        run.start()
        has_ended = run.wait(_PATIENCE_SECONDS)
    run.report_path.unlink(missing_ok=True)  # From another host, it was copied here.
    if not has_ended:
        return Check("counters", "failed", _NO_ANSWER, "The GPU may be busy, or hung.")
    for line in run.output():
        if _CUDA_ERROR.match(line):
            advice = "Check the driver, and that a GPU is visible."
            return Check("counters", "failed", f"CUDA does not work here: {line}", advice)
    if failure := run.status().failure:
        return Check("counters", "failed", failure.cause, _advice_for(failure, run))
    return Check("counters", "ok", "ncu read a counter of a test kernel")


@contextmanager
def _trial_folder(trial: NcuRequest) -> Iterator[str]:
    """Give a folder on the trial's host, which is removed afterwards."""
    # Behind a launcher it is made in the working folder, which another machine sees sooner than the temporary one.
    host = trial.host
    if host is LOCAL:
        parent = Path.cwd() if trial.via and os.access(".", os.W_OK) else None
        with tempfile.TemporaryDirectory(prefix=".ncutui-", dir=parent) as folder:
            yield folder
        return
    folder = f"{folder_of(trial) if trial.via else '/tmp'}/.ncutui-{uuid.uuid4().hex}"
    _probe(host, "mkdir", "-m", "700", folder)
    try:
        yield folder
    finally:
        _probe(host, "rm", "-rf", folder)


def _advice_for(failure: Failure, trial: Run) -> str:
    """Return the failure's advice, unless that is to run these checks."""
    if "ncutui doctor" not in failure.advice:
        return failure.advice
    advice = (
        "Even an empty kernel fails, so your program is not at fault. Check that this ncu supports the GPU and the "
        "driver, and that nothing else holds the counters, such as DCGM or another profiler."
    )
    printed = trial.errors() or trial.output()
    if not printed:
        return advice
    return f"{advice} It printed: {' '.join(printed[:_QUOTED_LINES])}"


def _check_ncu_report() -> Check:
    if nsight.has_ncu_report_package():
        return Check("ncu-report", "ok", "installed")
    if folder := nsight.nsights_ncu_report():
        return Check("ncu-report", "ok", f"Nsight Compute's, in {inert(str(folder))}")
    return Check("ncu-report", "warning", "not installed, so no SASS is shown", f"{nsight.NO_NCU_REPORT}.")


def _probe(host: Host, *words: str) -> _Probe:
    try:
        answer = host.run(Command(words), _PATIENCE_SECONDS)
    except OSError as error:
        return _Probe(False, [inert(f"{error.filename}: {error.strerror}")])
    except subprocess.TimeoutExpired:
        return _Probe(False, [_NO_ANSWER])
    lines = [inert(line) for line in answer.output.strip().splitlines()]
    return _Probe(answer.status == 0, lines or ["it prints nothing"])
