"""Finds ncu and writes its command line."""

import re
from glob import glob
from os.path import expanduser, expandvars
from pathlib import Path

from ..errors import InputError, RunError
from ..metrics.derived import OUR_PREFIX
from ..metrics.groups import GROUPS
from ..model import DURATION_METRIC
from ..model.text import inert
from . import sudo
from .ncu_options import COLLECTION, Options, split_command
from .plan import FreshName, Plan, find_program, folder_of, report_stem
from .request import PRESETS, SURVEY, NcuRequest

# In order of preference, and within each the newest version.
INSTALL_FOLDERS = (
    "$CUDA_HOME/bin",
    "$CUDA_PATH/bin",
    "/usr/local/cuda/bin",
    "/opt/nvidia/nsight-compute/*",
    "/usr/local/NVIDIA-Nsight-Compute*",
    "/usr/local/cuda-*/bin",
    "/opt/cuda/bin",
    "/opt/cuda/nsight_compute",
    "/opt/nvidia/hpc_sdk/*/*/compilers/bin",
    "$CONDA_PREFIX/nsight-compute*",
    "~/NVIDIA-Nsight-Compute*",
)
_SUFFIX, _PACKED_SUFFIX = ".ncu-rep", ".ncu-repz"


def find_ncu(request: NcuRequest) -> str:
    for candidate in (request.ncu, f"{request.ncu}/ncu") if request.ncu else ("ncu", *_installed()):
        if found := find_program(candidate, request):
            return found
    if request.via and not sudo.is_sudo(request.via):  # It may be installed only where the launcher goes.
        return request.ncu or "ncu"
    if request.ncu:
        raise InputError(f"{inert(request.ncu)} is neither the ncu program nor a folder that holds it")
    raise RunError(
        "ncu is not on PATH or in the usual folders; install Nsight Compute (it comes with the CUDA Toolkit), "
        "or give its path with --ncu"
    )


def _installed() -> list[str]:
    def version(path: str) -> list[int]:
        return [int(number) for number in re.findall("[0-9]+", path)]

    patterns = (expanduser(expandvars(f"{folder}/ncu")) for folder in INSTALL_FOLDERS)  # noqa: PTH111
    return [path for pattern in patterns for path in sorted(glob(pattern), key=version, reverse=True)]  # noqa: PTH207


def options_of(request: NcuRequest) -> Options:
    """The user's own options, with the request's kernel, skip and count among them."""
    options, stray = split_command(request.options)
    if stray:
        raise InputError(f"'{inert(stray[0])}' is among the ncu options, but is no option or value")
    if request.skip < 0 or (request.count is not None and request.count < 1):
        raise InputError("the launches to skip cannot be fewer than 0, nor those to profile fewer than 1")
    chosen = {
        "kernel-name": request.kernel and f"regex:{request.kernel.removeprefix('regex:')}",
        "launch-skip": request.skip,
        "launch-count": request.count,
    }
    words = list(options.words)
    for name, value in chosen.items():
        if value and options.has(name):
            raise InputError(f"--{name} is given twice: in its own field, and among the ncu options")
        words += [f"--{name}", str(value)] if value else []
    return split_command(words)[0]


def plan(request: NcuRequest) -> Plan:
    options = options_of(request)
    if options.has("import"):
        raise InputError("--import profiles nothing; to read a report, run `ncutui REPORT`")
    if options.has("export") and not options.value("export"):
        raise InputError("-o needs a name for the report")
    command = [find_ncu(request), *_collection(request, options)]
    command += options.without("force-overwrite", "export", "log-file", *(["metrics"] if request.groups else [])).words
    program = _program(request)

    log = None
    if options.value("log-file") not in ("", "stdout", "stderr"):
        log = FreshName(folder_of(request) / options.value("log-file"))
        command += ["--log-file", str(log.path)]
    wanted = expanduser(options.value("export") or report_stem(request.program))  # noqa: PTH111
    wanted += "" if wanted.endswith((_SUFFIX, _PACKED_SUFFIX)) else _SUFFIX
    name = FreshName(folder_of(request) / wanted, numbered=not options.has("export"))
    has_macros = bool(re.search(r"%[hpiq]", Path(wanted).name))
    folder, file = (part.replace("%", "%%") for part in (str(name.path.parent), name.path.name))
    command += ["-o", str(Path(folder, name.path.name if has_macros else file)), *program]

    written_last = options.value("replay-mode").startswith("app") and options.value("app-replay-buffer") != "memory"
    grows = not (has_macros or written_last or wanted.endswith(_PACKED_SUFFIX))
    return Plan(tuple(command), name, grows, log)


def _collection(request: NcuRequest, options: Options) -> list[str]:
    """Our defaults, for whatever the user's options leave open."""
    if request.preset not in PRESETS:
        raise InputError(f"there is no preset '{inert(request.preset)}'; the presets are {', '.join(PRESETS)}")
    surveying = request.preset == SURVEY and not request.groups and not options.has(*COLLECTION)
    if request.groups:
        words = ["--metrics", ",".join(filter(None, [*_group_metrics(request.groups), options.value("metrics")]))]
    elif surveying:
        words = ["--metrics", DURATION_METRIC]
    else:
        words = [] if options.has(*COLLECTION) else ["--set", request.preset]
    refuses_source = "range" in options.value("replay-mode") or options.has("import-sass")
    if not (surveying or refuses_source or options.has("import-source")):
        words += ["--import-source", "yes"]
    return words if options.has("nvtx") else [*words, "--nvtx"]


def _group_metrics(names: tuple[str, ...]) -> list[str]:
    if unknown := [name for name in names if name not in GROUPS]:
        raise InputError(f"there is no metric group '{inert(unknown[0])}'; the groups are {', '.join(GROUPS)}")
    metrics = (metric.name for name in names for metric in GROUPS[name].header)
    return [name for name in dict.fromkeys([DURATION_METRIC, *metrics]) if not name.startswith(OUR_PREFIX)]


def _program(request: NcuRequest) -> tuple[str, ...]:
    name, *arguments = request.program
    if sudo.is_sudo(request.via) and "/" not in name:  # sudo has a PATH of its own, without the user's Python.
        name = find_program(name, request) or name
    return expanduser(name), *arguments  # noqa: PTH111
