"""Finds ncu and writes its command line."""

import re
import subprocess
from functools import cache, partial
from pathlib import Path

from ..errors import InputError, RunError
from ..hosts.host import Command, Host
from ..hosts.nsight_folders import INSTALL_FOLDERS
from ..metrics.catalogue.timing import DURATION
from ..metrics.derived import OUR_PREFIX
from ..metrics.groups import GROUPS
from ..model.ranks import MACRO
from ..model.text import inert
from . import sudo
from .launchers import rank_suffix
from .ncu_options import COLLECTION, Options, split_command
from .option_files import options_in, with_configuration, with_response_files
from .plan import FreshName, Plan, find_program, find_programs, folder_of, report_stem
from .request import PRESETS, SURVEY, NcuRequest

VERSION = re.compile(r"^Version (\S+)", re.MULTILINE)
"""In what Nsight Compute answers to --version."""
_PATIENCE_SECONDS = 10
_MOST_OPTION_BYTES = 1 << 20
_SUFFIX = ".ncu-rep"
_PACKED_SUFFIX = ".ncu-repz"


def find_ncu(request: NcuRequest) -> str:
    """Return the path of the ncu that the request names, or else of the best that is installed."""
    if request.ncu:
        candidates = [request.ncu, f"{request.ncu}/ncu"]
    else:
        candidates = ["ncu", *_installed(request.host)]
    if found := find_programs(candidates, request):
        return _first_that_works(found, request.host)
    if sudo.may_leave_the_host(request.via):  # It may be installed only where the launcher goes.
        return request.ncu or "ncu"
    if request.ncu:
        raise InputError(f"{inert(request.ncu)} is neither the ncu program nor a folder that holds it")
    where = f" on {inert(request.host.name)}" if request.host.name else ""
    raise RunError(
        f"ncu is not on PATH or in the usual folders{where}; install Nsight Compute (it comes with the CUDA Toolkit), "
        "or give its path with --ncu"
    )


def _first_that_works(programs: list[str], host: Host) -> str:
    """Return the first that answers as Nsight Compute, or else the first, whose own error then tells what is wrong."""
    if len(programs) == 1:
        return programs[0]
    return next((program for program in programs if _answers(program, host)), programs[0])


@cache
def _answers(program: str, host: Host) -> bool:
    """The CUDA Toolkit's `ncu` is a script that may lead nowhere, and npm-check-updates installs an `ncu` too."""
    try:
        answer = host.run(Command([program, "--version"]), _PATIENCE_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.status == 0 and bool(VERSION.search(answer.output))


def _installed(host: Host) -> list[str]:
    """Return each ncu in the usual folders: in their order, and within each the newest first."""
    found = []
    for matches in host.matching([f"{folder}/ncu" for folder in INSTALL_FOLDERS]):
        found += sorted(matches, key=_version, reverse=True)
    return found


def _version(path: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", path)]


def options_of(request: NcuRequest) -> Options:
    """Return the user's own options, with the request's kernel, skip and count and those of ncu's option files."""
    read = partial(_read_file, request)
    options = with_response_files(options_in(request.options, "among the ncu options"), read)
    return with_configuration(_with_launch_filters(request, options), read)


def typed_options(request: NcuRequest) -> Options:
    """Return the same, with no file read."""
    return _with_launch_filters(request, options_in(request.options, "among the ncu options"))


def _with_launch_filters(request: NcuRequest, options: Options) -> Options:
    words = list(options.words)
    for name, value in _launch_filters(request).items():
        if options.has(name):
            raise InputError(f"--{name} is given twice: in its own field, and among the ncu options")
        words += [f"--{name}", value]
    options, _ = split_command(words)
    return options


def _read_file(request: NcuRequest, path: str) -> str | None:
    host = request.host
    if not host.is_logged_in:
        return None
    file = Path(host.expand_home(request.folder), host.expand_home(path))
    try:
        return host.read(str(file), _MOST_OPTION_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return None


def _launch_filters(request: NcuRequest) -> dict[str, str]:
    """Return the request's kernel, skip and count, where they are set, by ncu's names for them."""
    has_bad_count = request.count is not None and request.count < 1
    if request.skip < 0 or has_bad_count:
        raise InputError("the launches to skip cannot be fewer than 0, nor those to profile fewer than 1")
    filters = {}
    if request.kernel:
        filters["kernel-name"] = "regex:" + request.kernel.removeprefix("regex:")
    if request.skip:
        filters["launch-skip"] = str(request.skip)
    if request.count:
        filters["launch-count"] = str(request.count)
    return filters


def plan(request: NcuRequest) -> Plan:
    """Return the command for the request, with names reserved for its report and its log."""
    options = options_of(request)
    if options.has("import"):
        raise InputError("--import profiles nothing; to read a report, run `ncutui REPORT`")
    if options.has("export") and not options.value("export"):
        raise InputError("-o needs a name for the report")
    command = [find_ncu(request), *ncu_words(request, options)]
    program = _program(request)
    folder = folder_of(request)

    log = None
    if options.value("log-file") not in ("", "stdout", "stderr"):
        log = FreshName(request.host, folder / options.value("log-file"))
        command += ["--log-file", str(log.path)]

    wanted = _wanted_name(request, options)
    name = FreshName(request.host, folder / wanted, numbered=not options.has("export"))
    command += ["-o", _export_argument(name.path, name.has_macros), *program]

    is_packed = wanted.endswith(_PACKED_SUFFIX)
    grows = not (is_packed or _writes_only_at_the_end(options))
    return Plan(tuple(command), name, grows, log)


def ncu_words(request: NcuRequest, options: Options) -> list[str]:
    """Return all of ncu's options but those that name its report and its log."""
    passed_on = options.without("force-overwrite", "export", "log-file")
    if request.groups:  # The user's metrics join the groups' in one option.
        passed_on = passed_on.without("metrics")
    return [*_defaults(request, options), *passed_on.words]


def _wanted_name(request: NcuRequest, options: Options) -> str:
    """Return the report's name with its suffix, before any number is added."""
    name = request.host.expand_home(options.value("export") or report_stem(request.program))
    suffix = _PACKED_SUFFIX if name.endswith(_PACKED_SUFFIX) else _SUFFIX
    stem = name.removesuffix(suffix)
    if not MACRO.search(Path(stem).name):  # Else the user has seen to it that ranks do not share a file.
        stem += rank_suffix(request)
    return stem + suffix


def _export_argument(path: Path, has_macros: bool) -> str:
    """Return the path with each % doubled, so that ncu sees no macro that the user did not write."""
    if has_macros:
        folder = str(path.parent).replace("%", "%%")
        return str(Path(folder, path.name))
    return str(path).replace("%", "%%")


def _writes_only_at_the_end(options: Options) -> bool:
    replays_the_program = options.value("replay-mode").startswith("app")
    return replays_the_program and options.value("app-replay-buffer") != "memory"


def _defaults(request: NcuRequest, options: Options) -> list[str]:
    """Return our options, for whatever the user's leave open."""
    if request.preset not in PRESETS:
        raise InputError(f"there is no preset '{inert(request.preset)}'; the presets are {', '.join(PRESETS)}")
    follows_preset = not request.groups and not options.has(*COLLECTION)
    is_survey = follows_preset and request.preset == SURVEY

    words = []
    if request.groups:
        metrics = _group_metrics(request.groups)
        if options.value("metrics"):
            metrics.append(options.value("metrics"))
        words += ["--metrics", ",".join(metrics)]
    elif is_survey:
        words += ["--metrics", DURATION.name]
    elif follows_preset:
        words += ["--set", request.preset]

    refuses_source = "range" in options.value("replay-mode") or options.is_off("import-sass")
    if not (is_survey or refuses_source or options.has("import-source")):
        words += ["--import-source", "yes"]
    if not options.has("nvtx"):
        words.append("--nvtx")
    if not options.has("target-processes"):  # Before 2023.3, ncu does not follow a launcher or a script by itself.
        words += ["--target-processes", "all"]
    return words


def _group_metrics(groups: tuple[str, ...]) -> list[str]:
    """Return the metrics that ncu must collect for these groups, each once."""
    names = [DURATION.name]
    for group in groups:
        if group not in GROUPS:
            raise InputError(f"there is no metric group '{inert(group)}'; the groups are {', '.join(GROUPS)}")
        names += [metric.name for metric in GROUPS[group].header]
    return [name for name in dict.fromkeys(names) if not name.startswith(OUR_PREFIX)]


def _program(request: NcuRequest) -> tuple[str, ...]:
    name, *arguments = request.program
    if sudo.is_sudo(request.via) and "/" not in name:  # sudo has a PATH of its own, without the user's Python.
        name = find_program(name, request) or name
    return request.host.expand_home(name), *arguments
