"""srun, mpirun and torchrun as launchers: what they must be told, and how each rank gets a report of its own."""

import os
import re
from pathlib import PurePath

from .request import Request

_NAMES = {
    "srun": re.compile("srun"),
    "mpirun": re.compile(r"mpi(run|exec)([._]\w+)?"),
    "torchrun": re.compile(r"torchrun|torch\.distributed\.run"),
}
_RANK_VARIABLES = {"srun": "SLURM_PROCID", "mpirun": "NCUTUI_RANK", "torchrun": "RANK"}
# Each MPI has its own variable, and ncu refuses a name with one that is not set.
_NAME_THE_MPI_RANK = (
    "sh",
    "-c",
    'export NCUTUI_RANK=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${PALS_RANKID:-0}}}}; exec "$@"',
    "sh",
)
# The options that multiply a job's processes, with the value that follows.
_COUNTS = re.compile(
    r" (?:--?np|-[nN]|--ntasks(?:-per-\w+)?|--nodes|--nnodes|--nproc[-_]per[-_]node|-ppn)(?:[ =]|(?=[0-9]))(\S+)"
)
# Unless it is told how many, srun starts a task for each share of the GPUs, and on each node that is listed.
_IMPLIED_TASKS = re.compile(r" (?:--gpus-per-task|--ntasks-per-gpu|--nodefile|-F|(?:-w|--nodelist)[ =]?\S*[,\[/*])")
_ONE_TASK = re.compile(r" (?:--?np|-n|--ntasks)[ =]?1(?!\S)")
_ALLOCATION_SIZES = ("SLURM_NTASKS", "SLURM_JOB_NUM_NODES")


def launcher_named(word: str) -> str:
    """Return `srun`, `mpirun` or `torchrun` if the word is one of those or of their other names."""
    return next((launcher for launcher, names in _NAMES.items() if names.fullmatch(PurePath(word).name)), "")


def rank_suffix(request: Request) -> str:
    """Return what to end a report's name with, such as `-rank%q{RANK}`. A single process needs nothing."""
    launcher = _innermost_of_several_ranks(request)
    if not launcher:
        return ""
    return f"-rank%q{{{_RANK_VARIABLES[launcher]}}}"


def launcher_words(request: Request) -> tuple[str, ...]:
    """Return the request's launcher, with what it needs to run a profiler and to be stopped."""
    via = request.via
    words = []
    for word in via:
        words.append(word)
        launcher = launcher_named(word)
        if launcher == "srun" and not {"-X", "--disable-status"} & set(via):
            words.append("--disable-status")  # Else it answers one interrupt by listing its tasks.
        if launcher == "torchrun" and not {"--no-python", "--no_python"} & set(via):
            words.append("--no-python")
    if _innermost_of_several_ranks(request) == "mpirun":
        words += _NAME_THE_MPI_RANK
    return tuple(words)


def _innermost_of_several_ranks(request: Request) -> str:
    """Return the launcher that starts the profiler, unless it is sure to start only one."""
    launchers = list(filter(None, map(launcher_named, request.via)))
    if not launchers:
        return ""
    command = " ".join(request.via)
    asks_for_several = any(count != "1" for count in _COUNTS.findall(command))
    # Left to themselves, mpirun takes every core, and srun every task of the allocation that it is in.
    environment = request.environment if request.host.name else {**os.environ, **request.environment}
    is_in_allocation = "srun" in launchers and any(environment.get(name, "1") != "1" for name in _ALLOCATION_SIZES)
    implies_tasks = "srun" in launchers and bool(_IMPLIED_TASKS.search(command))
    takes_all = ("mpirun" in launchers or is_in_allocation or implies_tasks) and not _ONE_TASK.search(command)
    return launchers[-1] if asks_for_several or takes_all else ""
