"""The columns of the kernel, launch and operator tables. To add one to the first two, put a `Column` in `_figures`.

A row has its launch's main figures. Any other metric is a column that the user picks, as `chosen_metrics` has it.
"""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ncutui.analysis.compare.comparison import Comparison
from ncutui.analysis.kernel.arithmetic import share
from ncutui.analysis.summary.rows import KernelRow, LaunchRow
from ncutui.analysis.summary.summary import Summary
from ncutui.metrics.catalogue.timing import DURATION
from ncutui.model import Contents
from ncutui.render import style
from ncutui.render.change import change_text
from ncutui.render.labels import launch_label, launch_shape
from ncutui.render.numbers import bar, duration, likely_gain, percent
from ncutui.render.summary.overview import rate
from ncutui.render.text import shorten
from ncutui.session import Snapshot

from ..widgets.columns import Column

Row = KernelRow | LaunchRow

TIME = "Time"
ID = "ID"

_NAME_WIDTH = 32
_NARROWEST_NAME = 16
_LABEL_WIDTH = 24
_VERDICT_WIDTH = 23
_SHAPE_WIDTH = 20
_TEXT_WIDTH = 12
_NARROWEST_TEXT = 8

_SEVERITY = Column("", 1, lambda row, _: style.severity_mark(row.severity), is_fixed=True)
_TIME = Column(TIME, 8, lambda row, _: duration(row.duration_ns), sort_key=attrgetter("duration_ns"))
_RATES = (
    Column("GB/s", 6, lambda row, _: rate(row.gb_per_s), sort_key=attrgetter("gb_per_s"), dispensable=2),
    Column("TFLOP/s", 8, lambda row, _: rate(row.tflop_per_s), sort_key=attrgetter("tflop_per_s"), dispensable=2),
)


class _Extents(NamedTuple):
    """What sets the columns' sizes. It is of the whole run, so that a filter neither moves them nor waits for it."""

    longest_ns: float | None
    verdicts: set[str]
    operators: set[str]
    shapes: list[str]
    labels: list[str]
    """That of each report's last launch."""


@lru_cache(maxsize=1)
def _extents(whole: Summary) -> _Extents:
    rows = whole.all_rows
    last_of_each_report = {row.report: row for row in rows}
    one_of_each_shape = {(row.grid, row.block): row for row in rows}
    return _Extents(
        longest_ns=_longest_ns(rows),
        verdicts={row.verdict for row in rows},
        operators={row.call.operator for row in rows if row.call},
        shapes=[launch_shape(row) for row in one_of_each_shape.values()],
        labels=[launch_label(whole, row) for row in last_of_each_report.values()],
    )


def kernel_columns(snapshot: Snapshot, unfolded: Container[str], metrics: Sequence[Column]) -> list[Column]:
    """Return the columns for kernels, and for the launches that are unfolded under them."""
    summary = snapshot.summary
    name = _foldable_name("Kernel", summary, summary.kernels, unfolded, _shape_if_it_fits)
    return [_SEVERITY, name, _count(summary.kernels), *_figures(snapshot, _longest_ns(summary.kernels), metrics)]


def operator_columns(snapshot: Snapshot, unfolded: Container[str]) -> list[Column]:
    """Return the columns for operators, and for the launches that are unfolded under them."""
    summary = snapshot.summary

    def describe(row: LaunchRow, width: int) -> str:
        return shorten(summary.names[row.full_name], width)

    return [
        _SEVERITY,
        _foldable_name("Operator", summary, summary.operators, unfolded, describe),
        _count(summary.operators),
        _TIME,
        _share(summary),
        _time_bar(_longest_ns(summary.operators)),
        _likely_gain(),
        *_RATES,
        _text("Owner", "owner", {group.owner for group in summary.operators}, dispensable=3),
    ]


def launch_columns(snapshot: Snapshot, metrics: Sequence[Column]) -> list[Column]:
    summary = snapshot.summary
    figures = _figures(snapshot, _extents(summary.whole).longest_ns, metrics)
    return [_SEVERITY, _launch_id(summary), _kernel_name(summary), _shape(summary), *figures]


def figures_in_words(row: Row) -> str:
    """Return what the columns that a narrow terminal drops would have said."""
    parts = []
    if row.verdict:
        parts.append(row.verdict)
    if row.compute_pct is not None:
        parts.append(f"compute {percent(row.compute_pct, 0)}")
    if row.memory_pct is not None:
        parts.append(f"memory {percent(row.memory_pct, 0)}")
    return " · ".join(parts)


def _figures(snapshot: Snapshot, longest_ns: float | None, metrics: Sequence[Column]) -> list[Column]:
    """Return the columns that both tables have."""
    summary = snapshot.summary
    times = [_TIME, *_change(snapshot.comparison), _share(summary), _time_bar(longest_ns)]
    operators = _extents(summary.whole).operators
    operator = [_text("Operator", "operator", operators, dispensable=3)] if operators else []
    if operator and not summary.has(Contents.COUNTERS) and not summary.joined:
        return [*times, _likely_gain(), *metrics, *_RATES, operator[0]._replace(dispensable=1)]
    return [
        *times,
        _percentage("Est.", 6, "speedup_pct", decimals=1),
        _likely_gain(),
        *metrics,
        _percentage("Compute", 8, "compute_pct", dispensable=2),
        _percentage("Memory", 7, "memory_pct", dispensable=2),
        _verdict(summary),
        *operator,
    ]


def _foldable_name(
    title: str,
    summary: Summary,
    groups: Sequence[KernelRow],
    unfolded: Container[str],
    describe: Callable[[LaunchRow, int], str],
) -> Column:
    def arrow(kernel: KernelRow) -> str:
        if len(kernel.rows) == 1:
            return " "
        return "▾" if kernel.full_name in unfolded else "▸"

    def cell(row: Row, width: int) -> str | Text:
        if isinstance(row, LaunchRow):
            label = f"    {launch_label(summary, row)} "
            return Text.assemble(label, (describe(row, max(1, width - cell_len(label))), style.MUTED))
        return f"{arrow(row)} {shorten(row.kernel, width - 2)}"

    widest = 2 + _widest((group.kernel for group in groups), at_least=_NARROWEST_TEXT)
    if unfolded:
        widest = max(widest, _LABEL_WIDTH)
    return _name_column(f"  {title}", cell, lambda row: row.kernel.casefold(), widest)


def _kernel_name(summary: Summary) -> Column:
    names = summary.names
    folded = {full_name: name.casefold() for full_name, name in names.items()}

    def cell(row: LaunchRow, width: int) -> str:
        return shorten(names[row.full_name], width)

    def sort_key(row: LaunchRow) -> str:
        return folded[row.full_name]

    widest = _widest(names.values(), at_least=_NARROWEST_TEXT)
    return _name_column("Kernel", cell, sort_key, widest)


def _name_column(
    title: str, cell: Callable[[Any, int], str | Text], sort_key: Callable[[Any], str], widest: int
) -> Column:
    return Column(
        title, min(widest, _NAME_WIDTH), cell, "l", sort_key, widest, narrowest=_NARROWEST_NAME, is_fixed=True
    )


def _launch_id(summary: Summary) -> Column:
    def cell(row: LaunchRow, width: int) -> str:
        return shorten(launch_label(summary, row), width)

    widest = _widest(_extents(summary.whole).labels, at_least=3)
    sort_key = attrgetter("report.name", "id") if len(summary.reports) > 1 else attrgetter("id")
    return Column(ID, min(widest, _LABEL_WIDTH), cell, sort_key=sort_key, is_fixed=True)


def _shape(summary: Summary) -> Column:
    width = _widest(_extents(summary.whole).shapes, at_least=_SHAPE_WIDTH)
    return Column("Shape", width, lambda row, _: launch_shape(row), sort_key=attrgetter("grid"), dispensable=5)


def _shape_if_it_fits(row: LaunchRow, width: int) -> str:
    shape = launch_shape(row)
    return shape if len(shape) <= width else "…"


def _count(groups: Sequence[KernelRow]) -> Column:
    width = _widest((f"{group.launches:,}" for group in groups), at_least=2)
    return Column("N", width, lambda row, _: f"{row.launches:,}", sort_key=attrgetter("launches"))


def _change(comparison: Comparison) -> list[Column]:
    """Return the column of changes in time if there is a baseline, after the letters of several marked ones."""
    if not comparison:
        return []

    def cell(row: Row, _width: int) -> Text:
        change = comparison.change_of(row)
        if change.status != "compared":
            return Text(change.status, style.ACCENT)
        return change_text(DURATION.name, change.before, change.after, change.noise_pct)

    def ratio(row: Row) -> float | None:
        change = comparison.change_of(row)
        return share(change.after, change.before)

    def letter(row: Row, _width: int) -> Text:
        launch = row.most_promising if isinstance(row, KernelRow) else row
        return Text(comparison.letters.get(launch.key, ""), f"bold {style.ACCENT}")

    change = Column("Change", 9, cell, sort_key=ratio)
    if not comparison.has_steps or not comparison.pinned:
        return [change]
    return [Column("", _widest(comparison.letters.values(), at_least=1), letter), change]


def _share(summary: Summary) -> Column:
    def cell(row: Row, _width: int) -> str:
        return percent(share(row.duration_ns, summary.total_ns))

    return Column("Share", 6, cell, sort_key=attrgetter("duration_ns"))


def _longest_ns(rows: Iterable[Row]) -> float | None:
    return max((row.duration_ns for row in rows if row.duration_ns), default=None)


def _time_bar(longest_ns: float | None) -> Column:
    def cell(row: Row, width: int) -> Text:
        pct_of_longest = share(row.duration_ns, longest_ns) or 0
        return Text(bar(pct_of_longest / 100, width), style.ACCENT)

    return Column("", 8, cell, "l", dispensable=4)


def _percentage(title: str, width: int, field: str, *, decimals: int = 0, dispensable: int = 0) -> Column:
    value_of = attrgetter(field)

    def cell(row: Row, _width: int) -> str:
        return percent(value_of(row), decimals)

    return Column(title, width, cell, sort_key=value_of, dispensable=dispensable)


def _text(title: str, field: str, texts: Iterable[str], *, dispensable: int) -> Column:
    value_of = attrgetter(field)

    def cell(row: Row, width: int) -> Text:
        return Text(f" {shorten(value_of(row).removeprefix('aten::'), width - 1)}", style.MUTED)

    widest = 1 + _widest((text.removeprefix("aten::") for text in texts), at_least=_NARROWEST_TEXT)
    return Column(f" {title}", min(widest, _TEXT_WIDTH), cell, "l", value_of, min(widest, _NAME_WIDTH), dispensable)


def _likely_gain() -> Column:
    def cell(row: Row, _width: int) -> Text:
        return Text(likely_gain(row.likely_gain_pct, row.likely_range_pct), style.gain(row.likely_gain_pct))

    return Column("Likely", 7, cell, sort_key=attrgetter("likely_gain_pct"))


def _verdict(summary: Summary) -> Column:
    def cell(row: Row, width: int) -> str:
        verdict = row.verdict
        if len(verdict) >= width:  # Better without its figure than with half of it.
            verdict = verdict.partition(" (")[0]
        return f" {verdict}"

    def sort_key(row: Row) -> str | None:
        return row.verdict or None

    widest = 1 + _widest(_extents(summary.whole).verdicts, at_least=_NARROWEST_TEXT)
    return Column(" Verdict", min(widest, _VERDICT_WIDTH), cell, "l", sort_key, widest, dispensable=1)


def _widest(texts: Iterable[str], *, at_least: int) -> int:
    return max([at_least, *map(cell_len, texts)])
