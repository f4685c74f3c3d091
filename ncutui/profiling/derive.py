"""Requests made from earlier runs."""

import re
from dataclasses import replace

from ..metrics.catalogue.timing import DURATION
from ..model import Launch, SessionInfo
from .ncu import options_of
from .ncu_options import COLLECTION, FILTERS, Options, split_command
from .proton import python_and_script
from .request import PRESETS, SURVEY, NcuRequest, ProtonRequest, Request

# ncu stores its words joined by spaces, and quoted only on Windows.
_NCU_AND_ARGUMENTS = re.compile(r'(?:"[^"]*"|(?:.*?[/\\])?(?:ncu|nv-nsight-cu-cli)(?:\.exe)?) +(.*)')
_WORD = re.compile(r'"([^"]+)"(?!\S)|(\S+)')


def zoom(request: Request, launch: Launch, occurrence: int) -> NcuRequest:
    """Return a request to profile one launch of an earlier run in full: its kernel's `occurrence`-th, from 0."""
    if isinstance(request, ProtonRequest):
        request = _under_ncu(request)
    options = options_of(request).without(*COLLECTION, "import-source", "export")
    request = replace(request, preset="full", groups=(), kernel="", skip=0, count=None)

    can_choose_by_name = launch.kind == "kernel" and not options.has("kernel-id")
    if can_choose_by_name and options.value("filter-mode") not in ("", "global"):
        # Launches are counted for each GPU or launch shape there, so no one count leads to this launch.
        return replace(request, options=_only_kernel(launch, options))

    skip = _number(options.value("launch-skip"))
    options = options.without("launch-skip", "launch-count")
    skipped_under_a_filter = skip > 0 and options.has(*FILTERS)
    if not can_choose_by_name or skipped_under_a_filter:
        # How many of the skipped launches were this kernel's is unknown, so count under the same filter again.
        return replace(request, options=options.words, skip=skip + launch.id, count=1)

    skip_before_match = skip + _number(options.value("launch-skip-before-match"))
    words = _only_kernel(launch, options.without("launch-skip-before-match"))
    if skip_before_match:
        words += ("--launch-skip-before-match", str(skip_before_match))
    return replace(request, options=words, skip=occurrence, count=1)


def _only_kernel(launch: Launch, options: Options) -> tuple[str, ...]:
    """Return the options' words, with a filter for this launch's kernel in place of any other."""
    others = options.without("kernel-name", "kernel-name-base").words
    if launch.mangled_name:  # Only this tells a template's instantiations apart.
        return (*others, "--kernel-name-base", "mangled", "--kernel-name", launch.mangled_name)
    return (*others, "--kernel-name-base", "function", "--kernel-name", launch.function_name)


def _under_ncu(request: ProtonRequest) -> NcuRequest:
    """Return a request to run the same script under ncu."""
    python, script = python_and_script(request)
    # A script that starts Proton by itself would fight ncu for the GPU's profiling interface.
    environment = {**request.environment, "TRITON_PROTON_DISABLE": "1"}
    return NcuRequest(
        (python, *script),
        request.folder,
        environment,
        via=request.via,
        ncu=request.ncu,
        build=request.build,
        host=request.host,
    )


def request_from(session: SessionInfo) -> NcuRequest | None:
    """Return the request that made a saved report, as far as its command line tells.

    A report can come from anyone, so this only fills a form for the user to confirm. It never names the ncu to run.
    """
    command = _NCU_AND_ARGUMENTS.fullmatch(session.command)
    if not command:
        return None
    words = [quoted or bare for quoted, bare in _WORD.findall(command[1])]
    options, program = split_command(words)
    if not program or options.has("import"):
        return None

    skip = _number(options.value("launch-skip"))
    count = _number(options.value("launch-count")) or None
    request = NcuRequest(program, skip=skip, count=count)
    # What a field of the request now holds, or what every run is given anyway, leaves the options.
    options = options.without("force-overwrite", "export", "log-file", "launch-skip", "launch-count", "nvtx")
    if options.value("import-source") in ("yes", "on", "1"):
        options = options.without("import-source")
    if options.value("target-processes") == "all":
        options = options.without("target-processes")
    kernel = options.value("kernel-name")
    if kernel.startswith("regex:"):
        request = replace(request, kernel=kernel.removeprefix("regex:"))
        options = options.without("kernel-name")
    if preset := _preset_of(options):
        request = replace(request, preset=preset)
        options = options.without(*COLLECTION)
    return replace(request, options=options.words)


def _preset_of(options: Options) -> str | None:
    """Return the preset that collects just what these options do, if there is one."""
    if options.value("metrics") == DURATION.name and not options.has("set", "section"):
        return SURVEY
    section_set = options.value("set") or "basic"
    if section_set in PRESETS and not options.has("section", "metrics"):
        return section_set
    return None


def _number(text: str) -> int:
    """Return the whole number that the text is, or 0."""
    if re.fullmatch("[0-9]{1,18}", text):
        return int(text)
    return 0
