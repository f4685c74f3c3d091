"""How to tell which rank of a parallel job a profile is of. docs/clusters.md lists the ways."""

import re
from functools import lru_cache

# Where launchers nest, the innermost counts: torchrun may run under mpirun, and mpirun under Slurm.
RANK_VARIABLES = ("NCUTUI_RANK", "RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID")
MACRO = re.compile(r"%(?:[hpi%]|q\{[^{}]*\})")
"""In a report's name, ncu puts the host, the process ID, a number, a percent sign or a variable for these."""

_NUMBER = "([0-9]{1,7})(?![0-9])"
_IN_NAME = re.compile(rf"(?<![a-z])rank[-_.=]?{_NUMBER}", re.IGNORECASE)
_EXPORT = re.compile(r"\s(?:-f?o\s*|--export[\s=]+)(\S+)")
_MOST_MACROS = 4
_LONGEST_NAME = 255
# What srun, Open MPI, MPICH and torchrun put last before a line.
_LABEL = re.compile(rf"(?:^|\s)(?:{_NUMBER}:|\[(?:[0-9]+,|default|rank)?{_NUMBER}\](?:<std(?:out|err)>)?:?)\s*$")
_TORCHRUN = re.compile(r"\s--nproc[-_]per[-_]node[\s=]+([0-9]{1,7})\s")
_SEVERAL_NODES = re.compile(r"\s--nnodes[\s=]+(?!1\s)")
_MPIRUN = re.compile(r"[\s/]mpi(?:run|exec)[\w.]*(?:\s\S+){0,20}?\s--?np?\s+([0-9]{1,7})\s")


def rank_in_environment(environment: str) -> int | None:
    """Return the rank that a list of NAME=VALUE gives."""
    for variable in RANK_VARIABLES:
        if setting := re.search(rf"(?:^|[\s;\0]){variable}={_NUMBER}", environment):
            return int(setting[1])
    return None


@lru_cache(maxsize=4096)
def rank_in_name(path: str, command: str) -> int | None:
    """Return the rank in a name such as `job-rank3`, or where ncu's command had a macro such as `%q{RANK}`."""
    name = path.rpartition("/")[2]
    export = _EXPORT.search(command)
    if export and (rank := _rank_from_macro(name, export[1].rpartition("/")[2])) is not None:
        return rank
    numbers = _IN_NAME.findall(name)
    return int(numbers[-1]) if numbers else None


def names_from(template: str) -> str:
    """Return a regular expression for the names that ncu makes of one with macros. It captures each rank."""
    texts = map(re.escape, MACRO.split(template))
    macros = [*map(_expansions, MACRO.findall(template)), ""]
    return "".join(text + macro for text, macro in zip(texts, macros, strict=True))


def rank_in_label(prefix: str) -> int | None:
    """Return the rank in what a launcher has put before a line, such as `3: ` or `[1,3]<stdout>:`."""
    label = _LABEL.search(prefix)
    return int(label[1] or label[2]) if label else None


@lru_cache(maxsize=64)
def ranks_started_by(command: str) -> int | None:
    """Return how many ranks a command has torchrun or mpirun start, unless they may be only part of the job."""
    count = _TORCHRUN.search(command) or _MPIRUN.search(command)
    if not count or _SEVERAL_NODES.search(command):
        return None
    return int(count[1])


def _rank_from_macro(name: str, template: str) -> int | None:
    if len(template) > _LONGEST_NAME or template.count("%") > _MOST_MACROS:  # A report may come from anyone.
        return None
    names = re.compile(names_from(template) + r"(?:\.ncu-repz?)?")
    match = names.fullmatch(name) if names.groups else None
    return int(match[1]) if match else None


def _expansions(macro: str) -> str:
    if macro == "%%":
        return "%"
    if macro in ("%p", "%i"):
        return "[0-9]+"
    if macro[3:-1] in RANK_VARIABLES:
        return "([0-9]{1,7})"
    return ".*"
