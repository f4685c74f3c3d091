"""One stored result (a kernel, range, command list or graph) to a launch."""

from typing import Any, Literal

from ...model import Frame, Launch, Metrics, Process, Section
from ...model.launch import Shape, Workload, capability
from . import schema
from .findings import decode_findings, decode_grades, decode_markers
from .metrics import Names, StoredMetrics
from .values import text

Result = schema.Kernel | schema.Range | schema.CommandList | schema.Graph
_MESSAGES: dict[Workload, type[Result]] = {
    "kernel": schema.Kernel,
    "range": schema.Range,
    "command list": schema.CommandList,
    "graph": schema.Graph,
}


def parse_result(kind: Workload, raw: bytes) -> Result:
    return _MESSAGES[kind].FromString(raw)


def module_references(result: Result) -> tuple[int, ...]:
    return (result.module.reference,) if isinstance(result, schema.Kernel) else tuple(dict.fromkeys(result.modules))


def to_launch(result: Result, launch_id: int, kind: Workload, process: Process, names: Names) -> Launch:
    metrics = StoredMetrics(result.metrics, names)
    return Launch(
        id=launch_id,
        kind=kind,
        metrics=metrics,
        process=process,
        ranges=_ranges(result.nvtx, result.thread) if result.HasField("nvtx") else (),
        stack=_stack(result),
        load_sections=lambda: _sections(result, metrics),
        load_findings=lambda: decode_findings(result.rules),
        load_markers=lambda: decode_markers(result.rules),
        load_grades=lambda: decode_grades(result.rules),
        **(_kernel_fields(result) if isinstance(result, schema.Kernel) else {"full_name": kind, "function_name": kind}),
    )


def _kernel_fields(kernel: schema.Kernel) -> dict[str, Any]:
    return {
        "full_name": text(kernel.demangled_name or kernel.function_name or kernel.mangled_name),
        "function_name": text(kernel.function_name),
        "mangled_name": text(kernel.mangled_name),
        "grid": _shape(kernel.grid),
        "block": _shape(kernel.block),
        "stream": kernel.stream,
    }


def _shape(shape: schema.Shape) -> Shape:
    return shape.x, shape.y, shape.z


def _ranges(nvtx: schema.Nvtx, thread_id: int) -> tuple[str, ...]:
    started = [span.name for domain in nvtx.started for span in domain.ranges]
    threads = [thread for thread in nvtx.threads if thread.id == thread_id] or nvtx.threads
    pushed = [span.name for thread in threads for stack in thread.stacks for span in stack.ranges]
    return tuple(map(text, started + pushed))


def _stack(result: Result) -> tuple[Frame, ...]:
    if not (result.HasField("python_stack") or result.HasField("native_stack")):
        return ()
    return (*_frames(result.python_stack, "python"), *_frames(result.native_stack, "native"))


def _frames(stack: schema.Stack, language: Literal["native", "python"]) -> list[Frame]:
    return [
        Frame(language, text(each.function), text(each.module), text(each.file), each.line) for each in stack.frames
    ]


def _sections(result: Result, metrics: Metrics) -> tuple[Section, ...]:
    from .sections import decode_sections  # Its schema is slow to build, and a summary needs no section.

    major, minor = capability(metrics) or (0, 0)
    return decode_sections(result.sections, major * 10 + minor, result.driver)
