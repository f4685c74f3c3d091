"""The figures shown beside source lines and instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ...code.spots import stall_shares
from ...metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from ...model import Excess
from .. import style
from ..numbers import bar, brief, percent

_BAR_WIDTH = 4


class CodeColumn(NamedTuple):
    title: str
    width: int
    cell: Callable[[int], Text]
    align: str = "r"


ColumnMaker = Callable[[CodeView], CodeColumn | None]
"""Gives None where the launch has nothing to show in the column."""


def metric_column(title: str, name: str, colour: str = style.ACCENT, *, of_samples: bool = False) -> ColumnMaker:
    """A number with a bar, as a count or as a share of all samples."""

    def make(view: CodeView) -> CodeColumn | None:
        column = view.column(name)
        if column is None or not column.any():
            return None
        peak, samples = column.max(), view.listing.launch.metrics.number(counters.SAMPLES)

        def cell(index: int) -> Text:
            value = float(column[index])
            figure = percent(100 * value / samples) if of_samples and samples else brief(value)
            return Text.assemble(figure, " ", (bar(value / peak, _BAR_WIDTH), colour)) if value else Text()

        return CodeColumn(title, max(len(title), 7 + _BAR_WIDTH), cell)

    return make


def _excess_share(view: CodeView) -> CodeColumn | None:
    pairs: dict[str, Excess] = {counters.EXCESS_SECTORS: GLOBAL_EXCESS, counters.EXCESS_WAVEFRONTS: SHARED_EXCESS}

    def cell(index: int) -> Text:
        shares = [
            100 * excess / actual
            for name, pair in pairs.items()
            if (excess := view.value(name, index)) and (actual := view.value(pair.actual, index))
        ]
        return Text(percent(max(shares)), style.BAD) if shares else Text()

    has_any = any(column is not None and column.any() for column in map(view.column, pairs))
    return CodeColumn("Excess", 6, cell) if has_any else None


def _top_stall(view: CodeView) -> CodeColumn | None:
    def cell(index: int) -> Text:
        shares = stall_shares(view.listing, index, by_line=view.by_line)
        return Text(shares[0][0].replace("_", " ") if shares else "")

    reasons = view.listing.counters.stall_reasons
    return CodeColumn("Top stall", max(9, *map(len, reasons)), cell, "l") if reasons else None


def _threads(view: CodeView) -> CodeColumn | None:
    def cell(index: int) -> Text:
        threads = view.active_threads(index)
        return Text("" if threads is None else f"{threads:.1f}")

    return None if view.column(counters.THREADS_EXECUTED) is None else CodeColumn("Threads", 7, cell)


_SAMPLES = metric_column("Samples", counters.SAMPLES, of_samples=True)
PRESETS: dict[str, Sequence[ColumnMaker]] = {
    "overview": [_SAMPLES, _excess_share],
    "stalls": [
        _SAMPLES,
        metric_column("Causes (inferred)", counters.CAUSED_STALLS, style.BAD, of_samples=True),
        _top_stall,
    ],
    "memory": [
        metric_column("Sectors", GLOBAL_EXCESS.actual),
        metric_column("Wavefronts", SHARED_EXCESS.actual),
        metric_column("Local", counters.LOCAL_SECTORS),
        _excess_share,
    ],
    "instructions": [metric_column("Executed", counters.EXECUTED), _threads],
}


def row_mark(view: CodeView, index: int) -> Text:
    """Return the sign of a row's most severe marker, in one cell."""
    markers = view.markers.get(index)
    if not markers:
        return Text(" ")
    mark = style.severity_mark(max(marker.severity for marker in markers))
    if mark.plain == " ":
        return Text("•")
    return mark


def make_columns(view: CodeView, makers: Sequence[ColumnMaker]) -> list[CodeColumn]:
    return [column for make in makers if (column := make(view))]
