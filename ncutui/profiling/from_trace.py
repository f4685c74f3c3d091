"""The request that has ncu profile one kernel of a torch.profiler trace, at the shape that it had there."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from ..analysis.summary.signatures import signature
from ..errors import InputError
from ..model import Call, Launch
from ..readers.kernel_names import is_mangled
from .ncu import options_of
from .ncu_options import FILTERS
from .plan import provided
from .request import NcuRequest

HOOK_FOLDER = Path(__file__).with_name("scripts") / "operator_ranges"

_COUNTING = ("launch-skip", "launch-skip-before-match", "launch-count", "filter-mode")
_ZOOMS_OWN_OPTIONS = (*FILTERS, *_COUNTING, "kernel-name-base", "kill", "export")
_MOST_WORDS = 12
"""More seldom tell two kernels apart, and ncu's regular expressions slow down with each."""
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9_: =]")


def zoom_from_trace(request: NcuRequest, launch: Launch, skip: int) -> NcuRequest:
    """Return a request to profile a launch of the trace that the program made. `skip` is its `lookalikes_before`.

    A trace starts some way into a program, so no count leads to the launch. It is picked by its name, and by the
    range that PyTorch is made to put around each operator. The program is ended once it has been profiled.
    """
    options = without_choice_of_launch(request).options
    spelling = "mangled" if is_mangled(launch.full_name) else "demangled"
    options += ("--kernel-name-base", spelling, "--kernel-name", f"regex:{_name_pattern(launch)}", "--kill", "yes")
    if launch.call:
        options += ("--nvtx-include", f"regex:{_range_pattern(launch.call)}/")  # The slash means at any depth.

    users_path = request.environment.get("PYTHONPATH", request.host.variable("PYTHONPATH"))
    hook = Path(provided(request.host, HOOK_FOLDER / "sitecustomize.py"))
    python_path = os.pathsep.join(filter(None, (str(hook.parent), users_path)))
    return replace(
        request,
        environment={**request.environment, "PYTHONPATH": python_path},
        kernel="",
        skip=skip,
        count=1,
        options=options,
    )


def without_choice_of_launch(request: NcuRequest) -> NcuRequest:
    """Return the request without all that a zoom decides for itself."""
    options = options_of(request).without(*_ZOOMS_OWN_OPTIONS)
    return replace(request, kernel="", skip=0, count=None, options=options.words)


def check_can_zoom(launch: Launch) -> None:
    """Raises InputError if ncu cannot profile the launch."""
    if obstacle := obstacle_to_zoom(launch):
        raise InputError(obstacle)


def obstacle_to_zoom(launch: Launch) -> str:
    """Return why ncu cannot profile the launch, or an empty string if it can."""
    if launch.kind != "kernel":
        return f"This is a {launch.kind}, and ncu profiles only kernels."
    if launch.device.startswith("AMD"):
        return "This kernel ran on an AMD GPU, which ncu cannot profile."
    if launch.function_name.startswith("nccl"):
        return "This kernel waits for other ranks, so ncu cannot replay it alone."
    return ""


def _name_pattern(launch: Launch) -> str:
    """Return a pattern for the name as ncu spells it. Numbers are left out, as ncu writes some differently."""
    words = [word for word in signature(launch.full_name) if not word.isdigit()]
    return ".*".join(rf"\b{word}\b" for word in words[:_MOST_WORDS])


def _range_pattern(call: Call) -> str:
    """Return a pattern for a range such as `aten::mm, seq = 4, op_id = 9, sizes = [[8, 4], [4, 2]], ...`."""
    # A range spreads a list of tensors out among the other inputs, so the pattern ends before the first.
    shapes = [str(list(each.shape)) for each in takewhile(lambda each: not each.tensors, call.inputs)]
    pattern = _loosely(f"{call.operator}, ") + ".*"
    if any(shape != "[]" for shape in shapes):
        pattern += _loosely(f"sizes = [{', '.join(shapes)}") + r"\S.*"  # A space would go on to another dimension.
    return pattern


def _loosely(text: str) -> str:
    """Return a pattern with a dot for each sign, as most signs mean something in ncu's syntax for ranges."""
    return _NOT_PLAIN.sub(".", text)


def lookalikes_before(launch: Launch, traced: Iterable[Launch]) -> int:
    """Return how many launches pass the filters before the first that is like this one in every way."""
    wanted_range = _range_pattern(launch.call) if launch.call else ""
    passes_name = re.compile(_name_pattern(launch)).search
    lookalikes = 0
    for other in traced:
        if other.id >= launch.id:
            break
        if other.function_name != launch.function_name or not passes_name(other.full_name):
            continue
        calls = other.call.chain() if other.call else ()
        if wanted_range and wanted_range not in map(_range_pattern, calls):
            continue
        if (other.full_name, other.grid, other.block) == (launch.full_name, launch.grid, launch.block):
            break
        lookalikes += 1
    return lookalikes
