"""The figures shown beside source lines and instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ..code import counters
from ..code.counters import Column
from ..code.listing import Listing
from ..code.spots import stall_shares
from ..metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from ..model import Excess, Marker
from . import style
from .numbers import bar, brief, percent

_BAR_WIDTH = 4


class Side(NamedTuple):
    """A listing seen as source lines or as instructions, so that one column serves both."""

    listing: Listing
    by_line: bool

    def column(self, name: str) -> Column | None:
        return self.listing.by_line(name) if self.by_line else self.listing.by_instruction(name)

    def value(self, name: str, index: int) -> float | None:
        column = self.column(name)
        return None if column is None else float(column[index])

    @property
    def markers(self) -> dict[int, list[Marker]]:
        return self.listing.line_markers if self.by_line else self.listing.instruction_markers

    def mark(self, index: int) -> Text:
        severities = [marker.severity for marker in self.markers.get(index, ())]
        mark = style.severity_mark(max(severities)) if severities else Text(" ")
        return Text("•") if severities and mark.plain == " " else mark

    def active_threads(self, index: int) -> float | None:
        warps, threads = self.value(counters.EXECUTED, index), self.value(counters.THREADS_EXECUTED, index)
        return threads / warps if warps and threads is not None else None


class CodeColumn(NamedTuple):
    title: str
    width: int
    cell: Callable[[int], Text]
    align: str = "r"


ColumnMaker = Callable[[Side], CodeColumn | None]
"""Gives None where the launch has nothing to show in the column."""


def metric_column(title: str, name: str, colour: str = style.ACCENT, *, of_samples: bool = False) -> ColumnMaker:
    """A number with a bar, as a count or as a share of all samples."""

    def make(side: Side) -> CodeColumn | None:
        column = side.column(name)
        if column is None or not column.any():
            return None
        peak, samples = column.max(), side.listing.launch.metrics.number(counters.SAMPLES)

        def cell(index: int) -> Text:
            value = float(column[index])
            figure = percent(100 * value / samples) if of_samples and samples else brief(value)
            return Text.assemble(figure, " ", (bar(value / peak, _BAR_WIDTH), colour)) if value else Text()

        return CodeColumn(title, max(len(title), 7 + _BAR_WIDTH), cell)

    return make


def _excess_share(side: Side) -> CodeColumn | None:
    pairs: dict[str, Excess] = {counters.EXCESS_SECTORS: GLOBAL_EXCESS, counters.EXCESS_WAVEFRONTS: SHARED_EXCESS}

    def cell(index: int) -> Text:
        shares = [
            100 * excess / actual
            for name, pair in pairs.items()
            if (excess := side.value(name, index)) and (actual := side.value(pair.actual, index))
        ]
        return Text(percent(max(shares)), style.BAD) if shares else Text()

    has_any = any(column is not None and column.any() for column in map(side.column, pairs))
    return CodeColumn("Excess", 6, cell) if has_any else None


def _top_stall(side: Side) -> CodeColumn | None:
    def cell(index: int) -> Text:
        shares = stall_shares(side.listing, index, by_line=side.by_line)
        return Text(shares[0][0].replace("_", " ") if shares else "")

    reasons = side.listing.counters.stall_reasons
    return CodeColumn("Top stall", max(9, *map(len, reasons)), cell, "l") if reasons else None


def _threads(side: Side) -> CodeColumn | None:
    def cell(index: int) -> Text:
        threads = side.active_threads(index)
        return Text("" if threads is None else f"{threads:.1f}")

    return None if side.column(counters.THREADS_EXECUTED) is None else CodeColumn("Threads", 7, cell)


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


def make_columns(side: Side, makers: Sequence[ColumnMaker]) -> list[CodeColumn]:
    return [column for make in makers if (column := make(side))]
