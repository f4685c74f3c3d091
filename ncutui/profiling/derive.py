"""Requests made from earlier runs."""

import re
from dataclasses import replace

from ..model import DURATION_METRIC, Launch, SessionInfo
from .ncu import options_of
from .ncu_options import COLLECTION, FILTERS, Options, split_command
from .proton import python_and_script
from .request import PRESETS, SURVEY, NcuRequest, ProtonRequest, Request

_WORD = re.compile(r'"([^"]+)"(?!\S)|(\S+)')


def zoom(request: Request, launch: Launch, occurrence: int) -> NcuRequest:
    """Profiles one launch of an earlier run in full: its kernel's `occurrence`-th in that run, counted from 0."""
    if isinstance(request, ProtonRequest):
        request = _under_ncu(request)
    options = options_of(request).without(*COLLECTION, "import-source", "export")
    request = replace(request, preset="full", groups=(), kernel="", skip=0, count=None)
    if launch.kind == "kernel" and options.value("filter-mode") not in ("", "global") and not options.has("kernel-id"):
        # Launches are counted for each GPU or launch shape there, so no one count leads to this launch.
        return replace(request, options=_only(launch, options))

    skip, before_match = (_number(options.value(name)) for name in ("launch-skip", "launch-skip-before-match"))
    options = options.without("launch-skip", "launch-count")
    if launch.kind != "kernel" or options.has("kernel-id") or (skip and options.has(*FILTERS)):
        # How many of the skipped launches were this kernel's is unknown, so count under the same filter again.
        return replace(request, options=options.words, skip=skip + launch.id, count=1)
    words = _only(launch, options.without("launch-skip-before-match"))
    if skip + before_match:
        words += ("--launch-skip-before-match", str(skip + before_match))
    return replace(request, options=words, skip=occurrence, count=1)


def _only(launch: Launch, options: Options) -> tuple[str, ...]:
    """Only the mangled name tells a template's instantiations apart."""
    base, name = ("mangled", launch.mangled_name) if launch.mangled_name else ("function", launch.function_name)
    return *options.without("kernel-name", "kernel-name-base").words, "--kernel-name-base", base, "--kernel-name", name


def _under_ncu(request: ProtonRequest) -> NcuRequest:
    python, script = python_and_script(request)
    # A script that starts Proton by itself would fight ncu for the GPU's profiling interface.
    environment = {**request.environment, "TRITON_PROTON_DISABLE": "1"}
    return NcuRequest(
        (python, *script), request.folder, environment, via=request.via, ncu=request.ncu, build=request.build
    )


def request_from(session: SessionInfo) -> NcuRequest | None:
    """What made a saved report, as far as its command line tells.

    A report can come from anyone, so this only fills a form for the user to confirm. It never names the ncu to run.
    """
    command = re.fullmatch(r'(?:"[^"]*"|(?:.*?[/\\])?(?:ncu|nv-nsight-cu-cli)(?:\.exe)?) +(.*)', session.command)
    if not command:
        return None
    # ncu stores its words joined by spaces, and quoted only on Windows.
    options, program = split_command([quoted or bare for quoted, bare in _WORD.findall(command[1])])
    if not program or options.has("import"):
        return None
    request = NcuRequest(program, skip=_number(options.value("launch-skip")))
    request = replace(request, count=_number(options.value("launch-count")) or None)
    lifted = ["force-overwrite", "export", "log-file", "launch-skip", "launch-count", "nvtx"]
    if options.value("import-source") in ("yes", "on", "1"):
        lifted.append("import-source")
    if options.value("kernel-name").startswith("regex:"):
        request = replace(request, kernel=options.value("kernel-name").removeprefix("regex:"))
        lifted.append("kernel-name")
    if options.value("metrics") == DURATION_METRIC and not options.has("set", "section"):
        request = replace(request, preset=SURVEY)
        lifted.append("metrics")
    elif not options.has("section", "metrics") and (preset := options.value("set") or "basic") in PRESETS:
        request = replace(request, preset=preset)
        lifted.append("set")
    return replace(request, options=options.without(*lifted).words)


def _number(text: str) -> int:
    return int(text) if re.fullmatch("[0-9]{1,18}", text) else 0
