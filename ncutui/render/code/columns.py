"""The figures shown beside source lines and instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ...code.spots import stall_shares
from ...metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from .. import style
from ..numbers import bar, brief, percent

_FIGURE_WIDTH = 7
_BAR_WIDTH = 4


class CodeColumn(NamedTuple):
    title: str
    width: int
    cell: Callable[[int], Text]
    """Gives the cell of the row with this index."""
    align: str = "r"


ColumnMaker = Callable[[CodeView], CodeColumn | None]
"""Gives a column for a view, or None where the launch has nothing to show in it."""


def metric_column(title: str, name: str, colour: str = style.ACCENT, *, of_samples: bool = False) -> ColumnMaker:
    """Return the maker of a column of numbers with bars. They are counts, or shares of all samples."""

    def make(view: CodeView) -> CodeColumn | None:
        column = view.column(name)
        if column is None or not column.any():
            return None
        peak = column.max()

        def cell(index: int) -> Text:
            value = float(column[index])
            if not value:
                return Text()
            sample_pct = view.sample_pct(index, name) if of_samples else None
            figure = brief(value) if sample_pct is None else percent(sample_pct)
            return Text.assemble(figure, " ", (bar(value / peak, _BAR_WIDTH), colour))

        return CodeColumn(title, max(len(title), _FIGURE_WIDTH + _BAR_WIDTH), cell)

    return make


def _excess_column(view: CodeView) -> CodeColumn | None:
    if not view.has_excess:
        return None

    def cell(index: int) -> Text:
        excess_pct = view.excess_pct(index)
        if excess_pct is None:
            return Text()
        return Text(percent(excess_pct), style.BAD)

    return CodeColumn("Excess", len("Excess"), cell)


def _top_stall_column(view: CodeView) -> CodeColumn | None:
    reasons = view.listing.counters.stall_reasons
    if not reasons:
        return None

    def cell(index: int) -> Text:
        shares = stall_shares(view.listing, index, by_line=view.by_line)
        if not shares:
            return Text()
        top_reason, _ = shares[0]
        return Text(top_reason.replace("_", " "))

    width = max(len(text) for text in ("Top stall", *reasons))
    return CodeColumn("Top stall", width, cell, align="l")


def _threads_column(view: CodeView) -> CodeColumn | None:
    if view.column(counters.THREADS_EXECUTED) is None:
        return None

    def cell(index: int) -> Text:
        threads = view.active_threads(index)
        if threads is None:
            return Text()
        return Text(f"{threads:.1f}")

    return CodeColumn("Threads", len("Threads"), cell)


_SAMPLES_COLUMN = metric_column("Samples", counters.SAMPLES, of_samples=True)
PRESETS: dict[str, Sequence[ColumnMaker]] = {
    "overview": [_SAMPLES_COLUMN, _excess_column],
    "stalls": [
        _SAMPLES_COLUMN,
        metric_column("Causes (inferred)", counters.CAUSED_STALLS, style.BAD, of_samples=True),
        _top_stall_column,
    ],
    "memory": [
        metric_column("Sectors", GLOBAL_EXCESS.actual),
        metric_column("Wavefronts", SHARED_EXCESS.actual),
        metric_column("Local", counters.LOCAL_SECTORS),
        _excess_column,
    ],
    "instructions": [metric_column("Executed", counters.EXECUTED), _threads_column],
}


def make_columns(view: CodeView, makers: Sequence[ColumnMaker]) -> list[CodeColumn]:
    """Return those of the columns that have something to show."""
    columns = [make(view) for make in makers]
    return [column for column in columns if column]


def row_mark(view: CodeView, index: int) -> Text:
    """Return the sign of a row's most severe marker, in one cell."""
    markers = view.markers.get(index)
    if not markers:
        return Text(" ")
    mark = style.severity_mark(max(marker.severity for marker in markers))
    if mark.plain == " ":
        return Text("•")
    return mark
