"""The rows that JSON, CSV and DataFrames share. Their keys are public, so they may be added to but never changed."""

from collections.abc import Callable, Iterator

from ..analysis.summary.rows import KernelRow, LaunchRow
from ..analysis.summary.summary import Summary
from ..session import Inspector
from .documents import Record
from .links import plain_message
from .numbers import share

_FIGURES = ("duration_ns", "share_pct", "speedup_pct", "likely_gain_pct", "compute_pct", "memory_pct", "verdict")
KERNEL_KEYS = ("kernel", "full_name", "launches", *_FIGURES)
LAUNCH_KEYS = ("report", "launch", "kernel", "full_name", *_FIGURES, "grid", "block", "nvtx")
METRIC_KEYS = ("report", "launch", "kernel", "name", "value", "unit")
DETAIL_KEYS = ("report", "launch", "kernel", "section", "label", "name", "value", "unit")
_CODE_FIGURES = ("samples", "executed", "excessive_sectors", "excessive_wavefronts", "markers")
SOURCE_KEYS = ("report", "launch", "kernel", "file", "line", "text", *_CODE_FIGURES)
SASS_KEYS = ("report", "launch", "kernel", "file", "line", "text", "offset", "sass", *_CODE_FIGURES)
FINDING_KEYS = (
    *("report", "launch", "kernel", "origin", "rule", "title", "severity", "message"),
    *("speedup_pct", "speedup_scope", "likely_gain_pct", "likely_reason", "focus_metrics"),
)


def kernels(summary: Summary) -> Iterator[Record]:
    total = summary.total_ns
    for kernel in summary.kernels:
        yield {"kernel": kernel.kernel, "full_name": kernel.full_name, "launches": kernel.launches} | _figures(
            kernel, total
        )


def launches(summary: Summary) -> Iterator[Record]:
    total = summary.total_ns
    for row in summary.rows:
        yield {
            **identity(summary, row),
            "full_name": row.full_name,
            **_figures(row, total),
            "grid": row.grid and list(row.grid),
            "block": row.block and list(row.block),
            "nvtx": list(row.ranges),
        }


def metrics(summary: Summary) -> Iterator[Record]:
    for row in summary.rows:
        launch = identity(summary, row)
        for metric in sorted(row.launch().metrics.values()):
            yield launch | metric._asdict()


def findings(summary: Summary, inspector: Inspector) -> Iterator[Record]:
    for row in summary.rows:
        for finding in inspector.assessment(row).ranked_findings():
            yield {
                **identity(summary, row),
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
            }


def source(summary: Summary, inspector: Inspector, *, sass: bool, on_note: Callable[[str], object]) -> Iterator[Record]:
    """`on_note` hears of whatever is missing or was read from disk."""
    from ..analysis.kernel.code_view import CodeView
    from .code.table import code_records  # It needs numpy, which a summary does not.

    for row in summary.rows:
        listing = inspector.listing(row)
        for note in filter(None, [*listing.notes, *(file.note for file in listing.files)]):
            on_note(note)
        if listing.has_sass and not (sass or listing.lines):
            on_note("--sass (in Python, sass=True) gives the instructions without them.")
        for record in code_records(CodeView(listing, by_line=not sass)):
            yield {**identity(summary, row), **record}


def identity(summary: Summary, row: LaunchRow) -> dict[str, object]:
    return {"report": row.report.name, "launch": row.id, "kernel": summary.names[row.full_name]}


def _figures(row: KernelRow | LaunchRow, total: float | None) -> dict[str, object]:
    return {
        "duration_ns": row.duration_ns,
        "share_pct": share(row.duration_ns, total),
        "speedup_pct": row.speedup_pct,
        "likely_gain_pct": row.likely_gain_pct,
        "compute_pct": row.compute_pct,
        "memory_pct": row.memory_pct,
        "verdict": row.verdict or None,
    }
