"""One stored result (a kernel, range, command list or graph) to a launch."""

import sys
from collections.abc import Iterable
from itertools import islice
from math import prod
from typing import Any, Literal

from google.protobuf.message import DecodeError

from ...model import Frame, Launch, Metrics, Process, Section
from ...model.launch import Shape, Workload, capability
from . import schema
from .findings import decode_findings, decode_grades, decode_markers
from .labels import MOST_RANGES
from .metrics import MOST_NAMES, Names, StoredMetrics
from .values import text

Result = schema.Kernel | schema.Range | schema.CommandList | schema.Graph
_MESSAGES: dict[Workload, type[Result]] = {
    "kernel": schema.Kernel,
    "range": schema.Range,
    "command list": schema.CommandList,
    "graph": schema.Graph,
}
_MOST_SECTIONS = 1024
"""And as many rules. ncu has a few dozen of each."""
_MOST_FRAMES = 1024
_AUTOGRAD_RANGE = b"autograd::engine::"


def parse_result(kind: Workload, raw: bytes) -> Result:
    """Return the stored result. Raises DecodeError if it is damaged, or holds more than any can."""
    result = _MESSAGES[kind].FromString(raw)
    if len(result.metrics) > MOST_NAMES or max(len(result.sections), len(result.rules)) > _MOST_SECTIONS:
        raise DecodeError("it has too many metrics, sections or rules")
    return result


def module_references(result: Result) -> tuple[int, ...]:
    """Return the references of the modules that hold its code, each once."""
    if isinstance(result, schema.Kernel):
        return (result.module.reference,)
    return tuple(dict.fromkeys(result.modules))


def to_launch(result: Result, launch_id: int, kind: Workload, process: Process, names: Names) -> Launch:
    """Return the result as a launch, which decodes its metrics, sections and findings when they are wanted."""
    metrics = StoredMetrics(result.metrics, names)
    return Launch(
        id=launch_id,
        kind=kind,
        metrics=metrics,
        process=process,
        ranges=_nvtx_ranges(result, process.pid),
        stack=_call_stack(result),
        load_sections=lambda: _sections(result, metrics),
        load_findings=lambda: decode_findings(result.rules),
        load_markers=lambda: decode_markers(result.rules),
        load_grades=lambda: decode_grades(result.rules),
        **_identity(result, kind, metrics),
    )


def _identity(result: Result, kind: Workload, metrics: StoredMetrics) -> dict[str, Any]:
    """Return the launch's names, shapes and stream. Only a kernel has those, so the others are named by their kind."""
    if not isinstance(result, schema.Kernel):
        return {"full_name": kind, "function_name": kind}
    return {
        "full_name": text(result.demangled_name or result.function_name or result.mangled_name),
        "function_name": text(result.function_name),
        "mangled_name": text(result.mangled_name),
        "grid": _grid(result, metrics),
        "block": _shape(result.block),
        "stream": result.stream,
    }


def _grid(kernel: schema.Kernel, metrics: StoredMetrics) -> Shape:
    """Return the grid in blocks. ncu 2019, which has no metrics for its dimensions, stores it in threads."""
    grid = _shape(kernel.grid)
    if "launch__grid_dim_x" in metrics or metrics.number("launch__thread_count") != prod(grid):
        return grid
    x, y, z = (threads // max(1, per_block) for threads, per_block in zip(grid, _shape(kernel.block), strict=True))
    return x, y, z


def _shape(shape: schema.Shape) -> Shape:
    return shape.x, shape.y, shape.z


def _nvtx_ranges(result: Result, pid: int) -> tuple[str, ...]:
    """Return the names of the ranges around it: those that were started, then those that were pushed."""
    if not result.HasField("nvtx"):
        return ()
    names = _range_names(result.nvtx.started) + _pushed_ranges(result, main_thread=pid)
    return tuple([sys.intern(text(name)) for name in names])  # Each launch's row keeps them.


def _range_names(domains: Iterable[schema.NvtxStartedRanges | schema.NvtxStack]) -> list[bytes]:
    """Return the names of their ranges. It stops at one past the limit, for which the launch is left out."""
    names = (span.name for domain in domains for span in domain.ranges)
    return list(islice(names, MOST_RANGES + 1))


def _pushed_ranges(result: Result, main_thread: int) -> list[bytes]:
    """Return the ranges that its thread pushed, inside the main thread's if it works on that one's behalf."""
    pushed = {thread.id: _range_names(thread.stacks) for thread in result.nvtx.threads}
    if result.thread not in pushed:
        return [name for names in pushed.values() for name in names]
    own = pushed[result.thread]
    # Autograd launches a backward pass from a thread of its own, while the caller waits inside its range.
    is_helper = result.thread != main_thread and (not own or own[0].startswith(_AUTOGRAD_RANGE))
    if is_helper:
        return pushed.get(main_thread, []) + own
    return own


def _call_stack(result: Result) -> tuple[Frame, ...]:
    if not (result.HasField("python_stack") or result.HasField("native_stack")):
        return ()
    return (*_frames(result.python_stack, "python"), *_frames(result.native_stack, "native"))


def _frames(stack: schema.Stack, language: Literal["native", "python"]) -> list[Frame]:
    return [
        Frame(language, text(frame.function), text(frame.module), text(frame.file), frame.line)
        for frame in stack.frames[:_MOST_FRAMES]
    ]


def _sections(result: Result, metrics: Metrics) -> tuple[Section, ...]:
    from .sections import decode_sections  # Its schema is slow to build, and a summary needs no section.

    major, minor = capability(metrics) or (0, 0)
    return decode_sections(result.sections, major * 10 + minor, result.driver)
