"""The rows that JSON, CSV and DataFrames share. Their keys are public, so they may be added to but never changed."""

from collections.abc import Callable, Iterator, Sequence

from ..analysis.kernel.arithmetic import share
from ..analysis.summary.advised import said_once
from ..analysis.summary.groups import range_path, range_rows
from ..analysis.summary.rows import KernelRow, LaunchRow
from ..analysis.summary.summary import Summary
from ..model import Finding
from ..model.finding import NOWHERE
from ..model.launch import Shape
from ..session import Inspector
from .documents import Record
from .links import plain_message

_IDENTITY = ("report", "launch", "kernel")
_FIGURES = ("duration_ns", "share_pct", "speedup_pct", "likely_gain_pct", "compute_pct", "memory_pct", "verdict")
_RANGE = ("likely_gain_low_pct", "likely_gain_high_pct")
_LIMITS = (*_RANGE, "floor_ns", "floor_reason")
_RATES = ("gb_per_s", "tflop_per_s")
_NATURE = ("operator", "owner", *_RATES)
_GROUP_FIGURES = ("launches", "kernels", "duration_ns", "share_pct", "likely_gain_pct", *_RATES)
_CODE_COUNTS = ("samples", "executed", "excessive_sectors", "excessive_wavefronts")
_CODE_FIGURES = (*_CODE_COUNTS, "markers", "live_registers", "stalls")
_CODE_TOTALS = ("instructions", *_CODE_COUNTS, "live_registers", "share_pct")
_SURROUNDINGS = ("function", "inlined_at", "own_file", "own_line", "own_line_inferred", "loop", "spill")

KERNEL_KEYS = ("kernel", "full_name", "launches", *_FIGURES, *_LIMITS, *_NATURE)
LAUNCH_KEYS = (
    *_IDENTITY,
    "full_name",
    *_FIGURES,
    "grid",
    "block",
    "nvtx",
    *_LIMITS,
    *_NATURE,
    "pid",
    "device",
    "stream",
    "rank",
)
OPERATOR_KEYS = ("operator", "owner", *_GROUP_FIGURES)
RANGE_KEYS = ("nvtx", *_GROUP_FIGURES)
METRIC_KEYS = (*_IDENTITY, "name", "value", "unit")
DETAIL_KEYS = (*_IDENTITY, "section", "label", "name", "value", "unit", "table", "column")
SOURCE_KEYS = (*_IDENTITY, "file", "line", "text", *_CODE_FIGURES, "samples_with_inlined")
SASS_KEYS = (*_IDENTITY, "file", "line", "text", "offset", "sass", *_CODE_FIGURES, *_SURROUNDINGS)
CODE_TOTAL_KEYS = {
    "function": (*_IDENTITY, "function", "full_name", *_CODE_TOTALS, "samples_with_inlined"),
    "file": (*_IDENTITY, "file", *_CODE_TOTALS, "samples_with_inlined"),
    "loop": (*_IDENTITY, "file", "line", "text", "offset", "depth", "trips", *_CODE_TOTALS),
}
FINDING_KEYS = (
    *_IDENTITY,
    "origin",
    "rule",
    "title",
    "severity",
    "message",
    "speedup_pct",
    "speedup_scope",
    "likely_gain_pct",
    "likely_reason",
    "focus_metrics",
    "kind",
    *_RANGE,
    "saved_ns",
    "file",
    "line",
    "offset",
    "launch_ids",
)


def kernels(summary: Summary) -> Iterator[Record]:
    """Yield a record for each kernel, the longest in total first."""
    for kernel in summary.kernels:
        yield {
            "kernel": kernel.kernel,
            "full_name": kernel.full_name,
            "launches": kernel.launches,
            **_figures(summary, kernel),
            **_limits(kernel),
            **_nature(kernel),
        }


def launches(summary: Summary) -> Iterator[Record]:
    """Yield a record for each launch."""
    for row in summary.rows:
        yield {
            **identity(summary, row),
            "full_name": row.full_name,
            **_figures(summary, row),
            "grid": _as_list(row.grid),
            "block": _as_list(row.block),
            "nvtx": list(row.ranges),
            **_limits(row),
            **_nature(row),
            "pid": row.pid,
            "device": row.device,
            "stream": row.stream,
            "rank": row.rank,
        }


def operators(summary: Summary) -> Iterator[Record]:
    """Yield a record for each innermost operator, and one for the launches that have none."""
    for group in summary.operators:
        yield {"operator": group.operator or None, "owner": group.owner, **_group_figures(summary, group)}


def ranges(summary: Summary) -> Iterator[Record]:
    """Yield a record for each nest of ranges, and one for the launches outside any."""
    for group in range_rows(summary.rows):
        yield {"nvtx": list(range_path(group.longest)), **_group_figures(summary, group)}


def metrics(summary: Summary) -> Iterator[Record]:
    """Yield a record for each metric of each launch."""
    for row in summary.rows:
        launch = identity(summary, row)
        for metric in sorted(row.launch().metrics.values()):
            yield launch | metric._asdict()


def findings(summary: Summary, inspector: Inspector) -> Iterator[Record]:
    """Yield a record for each finding of each launch, the most promising first."""
    for row in said_once(summary.rows):
        launch = identity(summary, row)
        assessment = inspector.assessment(row)
        locations = inspector.locations(row, assessment)
        for finding in assessment.ranked_findings():
            saved = {"saved_ns": assessment.saved_ns(finding)}
            place = locations.get(finding, NOWHERE)._asdict()
            yield launch | _finding(finding) | saved | place | {"launch_ids": list(finding.launches or [row.id])}


def source(
    summary: Summary, inspector: Inspector, *, sass: bool, on_note: Callable[[str], object], metrics: Sequence[str] = ()
) -> Iterator[Record]:
    """Yield a record for each source line or instruction. `on_note` hears of what is missing or was read from disk."""
    # These need numpy, which a summary does not.
    from ..analysis.kernel.code_view import CodeView
    from .code.records import code_records

    for row in summary.rows:
        listing = inspector.listing(row)
        file_notes = [file.note for file in listing.files if file.note]
        for note in [*listing.notes, *file_notes]:
            on_note(note)
        if listing.has_sass and not listing.lines and not sass:
            on_note("--sass (in Python, sass=True) gives the instructions without them.")
        for note in listing.notes_on_metrics(metrics):
            on_note(note)
        launch = identity(summary, row)
        for record in code_records(CodeView(listing, by_line=not sass), metrics):
            yield {**launch, **record}


def code_totals(summary: Summary, inspector: Inspector, by: str, on_note: Callable[[str], object]) -> Iterator[Record]:
    """Yield a record for each function, file or loop."""
    from .code.records import TOTALS  # It needs numpy, which a summary does not.

    for row in summary.rows:
        listing = inspector.listing(row)
        for note in listing.notes:
            on_note(note)
        launch = identity(summary, row)
        for record in TOTALS[by](listing):
            yield {**launch, **record}


def identity(summary: Summary, row: LaunchRow) -> dict[str, object]:
    """Return the keys that say which launch a record is about."""
    return {"report": row.report.name, "launch": row.id, "kernel": summary.names[row.full_name]}


def _figures(summary: Summary, row: KernelRow | LaunchRow) -> dict[str, object]:
    return {
        "duration_ns": row.duration_ns,
        "share_pct": share(row.duration_ns, summary.total_ns),
        "speedup_pct": row.speedup_pct,
        "likely_gain_pct": row.likely_gain_pct,
        "compute_pct": row.compute_pct,
        "memory_pct": row.memory_pct,
        "verdict": row.verdict or None,
    }


def _group_figures(summary: Summary, group: KernelRow) -> dict[str, object]:
    return {
        "launches": group.launches,
        "kernels": len({row.full_name for row in group.rows}),
        "duration_ns": group.duration_ns,
        "share_pct": share(group.duration_ns, summary.total_ns),
        "likely_gain_pct": group.likely_gain_pct,
        **_rates(group),
    }


def _nature(row: KernelRow | LaunchRow) -> dict[str, object]:
    return {"operator": row.operator or None, "owner": row.owner, **_rates(row)}


def _rates(row: KernelRow | LaunchRow) -> dict[str, object]:
    return {"gb_per_s": row.gb_per_s, "tflop_per_s": row.tflop_per_s}


def _limits(row: KernelRow | LaunchRow) -> dict[str, object]:
    return {**_range(row.likely_range_pct), "floor_ns": row.floor_ns, "floor_reason": row.floor_reason or None}


def _range(likely_range_pct: tuple[float, float] | None) -> dict[str, object]:
    return dict(zip(_RANGE, likely_range_pct or (None, None), strict=True))


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "origin": finding.origin,
        "rule": finding.rule,
        "title": finding.title or finding.rule,
        "severity": finding.severity.label,
        "message": plain_message(finding.message),
        "speedup_pct": finding.speedup_pct,
        "speedup_scope": finding.speedup_scope,
        "likely_gain_pct": finding.likely_gain_pct,
        "likely_reason": finding.likely_reason or None,
        "focus_metrics": [metric._asdict() for metric in finding.focus_metrics],
        "kind": finding.kind.value,
        **_range(finding.likely_range_pct),
    }


def _as_list(shape: Shape | None) -> list[int] | None:
    return list(shape) if shape else None
