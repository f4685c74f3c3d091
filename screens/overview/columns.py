"""The columns of the kernel and launch tables."""

from collections.abc import Callable, Container, Sequence
from operator import attrgetter

from rich.cells import cell_len
from rich.text import Text

from ncutui.analysis.compare.comparison import Comparison
from ncutui.analysis.kernel.arithmetic import share
from ncutui.analysis.summary.rows import KernelRow, LaunchRow
from ncutui.model import DURATION_METRIC
from ncutui.render import style
from ncutui.render.change import change_text
from ncutui.render.labels import launch_label, launch_shape
from ncutui.render.numbers import bar, duration, percent
from ncutui.render.text import shorten
from ncutui.session import Snapshot

from ..widgets.table import Column

Row = KernelRow | LaunchRow

_NAME_WIDTH = 32
_VERDICT_WIDTH = 23


def kernel_columns(snapshot: Snapshot, unfolded: Container[str]) -> list[Column]:
    """For kernels, and the launches unfolded under them."""

    def name(row: Row, width: int) -> str | Text:
        if isinstance(row, LaunchRow):
            return Text.assemble(f"    {launch_label(snapshot.summary, row)} ", (launch_shape(row), style.MUTED))
        arrow = " " if len(row.rows) == 1 else "▾" if row.full_name in unfolded else "▸"
        return f"{arrow} {shorten(row.kernel, width - 2)}"

    longest = 2 + max([8, *(cell_len(kernel.kernel) for kernel in snapshot.summary.kernels)])
    longest = max(longest, 24) if unfolded else longest
    count_width = max([2, *(len(f"{kernel.launches:,}") for kernel in snapshot.summary.kernels)])
    return [
        Column("", 1, lambda row, _: style.severity_mark(row.severity)),
        Column("  Kernel", min(longest, _NAME_WIDTH), name, "l", lambda row: row.kernel.casefold(), widest=longest),
        Column("N", count_width, lambda row, _: f"{row.launches:,}", sort_key=attrgetter("launches")),
        *_figures(snapshot, snapshot.summary.kernels),
    ]


def launch_columns(snapshot: Snapshot) -> list[Column]:
    summary = snapshot.summary
    names = summary.names
    longest = max([8, *map(cell_len, names.values())])
    last_rows = {row.report: row for row in snapshot.summary.rows}.values()
    label_width = max([3, *(cell_len(launch_label(summary, row)) for row in last_rows)])
    return [
        Column("", 1, lambda row, _: style.severity_mark(row.severity)),
        Column(
            "ID",
            min(label_width, 24),
            lambda row, width: shorten(launch_label(summary, row), width),
            "r",
            attrgetter("report.name", "id"),
        ),
        Column(
            "Kernel",
            min(longest, _NAME_WIDTH),
            lambda row, width: shorten(names[row.full_name], width),
            "l",
            lambda row: names[row.full_name].casefold(),
            widest=longest,
        ),
        Column("Shape", 20, lambda row, _: launch_shape(row), "r", attrgetter("grid"), dispensable=5),
        *_figures(snapshot, snapshot.summary.rows),
    ]


def figures_in_words(row: Row) -> str:
    """What the columns that a narrow terminal drops would have said."""
    throughputs = [
        f"{unit} {percent(value, 0)}"
        for unit, value in (("compute", row.compute_pct), ("memory", row.memory_pct))
        if value is not None
    ]
    return " · ".join(filter(None, [row.verdict, *throughputs]))


def _figures(snapshot: Snapshot, rows: Sequence[Row]) -> Sequence[Column]:
    by_time = attrgetter("duration_ns")
    longest_time = max(filter(None, map(by_time, rows)), default=None)
    verdict_width = 1 + max([8, *map(len, set(map(attrgetter("verdict"), snapshot.summary.rows)))])

    def share_of(row: Row) -> float | None:
        return share(row.duration_ns, snapshot.summary.total_ns)

    def time_bar(row: Row, width: int) -> Text:
        return Text(bar((share(row.duration_ns, longest_time) or 0) / 100, width), style.ACCENT)

    def likely(row: Row, _width: int) -> Text:
        return Text(percent(row.likely_gain_pct, 0), style.gain(row.likely_gain_pct))

    return [
        Column("Time", 8, lambda row, _: duration(row.duration_ns), sort_key=by_time),
        *_change(snapshot.comparison),
        Column("Share", 6, lambda row, _: percent(share_of(row)), sort_key=by_time),
        Column("", 8, time_bar, "l", dispensable=4),
        Column("Est.", 6, _percentage("speedup_pct", 1), sort_key=attrgetter("speedup_pct")),
        Column("Likely", 7, likely, sort_key=attrgetter("likely_gain_pct")),
        Column("Compute", 8, _percentage("compute_pct", 0), sort_key=attrgetter("compute_pct"), dispensable=2),
        Column("Memory", 7, _percentage("memory_pct", 0), sort_key=attrgetter("memory_pct"), dispensable=2),
        Column(
            " Verdict", min(verdict_width, _VERDICT_WIDTH), _verdict, "l", _by_verdict, verdict_width, dispensable=1
        ),
    ]


def _verdict(row: Row, width: int) -> str:
    """Without its figure, rather than with half of it."""
    return " " + (row.verdict if len(row.verdict) < width else row.verdict.partition(" (")[0])


def _by_verdict(row: Row) -> str | None:
    return row.verdict or None


def _percentage(field: str, decimals: int) -> Callable[[Row, int], str]:
    return lambda row, _: percent(getattr(row, field), decimals)


def _change(comparison: Comparison) -> list[Column]:
    if not comparison:
        return []

    def cell(row: Row, _width: int) -> Text:
        change = comparison.change_of(row)
        if change.status != "compared":
            return Text(change.status, style.ACCENT)
        return change_text(DURATION_METRIC, change.before, change.after)

    def ratio(row: Row) -> float | None:
        change = comparison.change_of(row)
        return share(change.after, change.before)

    return [Column("Change", 9, cell, sort_key=ratio)]
