"""The figures shown beside source lines and instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...analysis.kernel.stalls import ncu_name
from ...code import counters
from ...code.kinds import is_kind, kinds_of
from ...code.totals import figures_of
from ...metrics.catalogue.code import GLOBAL_EXCESS, SHARED_EXCESS
from .. import style
from ..numbers import bar, brief, percent
from ..text import shorten
from .outline import trips_label
from .stall_bars import stall_bar, stall_colour

_FIGURE_WIDTH = 7
_BAR_WIDTH = 4
_STALL_BAR_WIDTH = 8
_LONGEST_TITLE = 20
_DEEPEST_LOOP = 6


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


def chosen_column(name: str, label: str = "") -> ColumnMaker:
    """Return the maker of a column of any metric."""
    title = shorten(label or name, _LONGEST_TITLE)
    if is_kind(name):
        return _kinds_column(title, name)
    return metric_column(title, name)


def _kinds_column(title: str, name: str) -> ColumnMaker:
    def make(view: CodeView) -> CodeColumn | None:
        every_kind = kinds_of(view.listing, name, range(len(view.listing.instructions)))
        if not every_kind:
            return None

        def cell(index: int) -> Text:
            return Text(kinds_of(view.listing, name, view.instructions_of(index)))

        return CodeColumn(title, max(len(title), len(every_kind)), cell, align="l")

    return make


def _shares_column(view: CodeView) -> CodeColumn | None:
    """Return each row's share of the samples."""
    if not view.has_any(counters.SAMPLES):
        return None

    def cell(index: int) -> Text:
        samples = view.value(counters.SAMPLES, index)
        if not samples:
            return Text()
        sample_pct = view.sample_pct(index)
        sign = "↳" if view.has_inlined(index) else ""
        return Text.assemble((sign, style.MUTED), brief(samples) if sample_pct is None else percent(sample_pct))

    return CodeColumn("Samples", _FIGURE_WIDTH, cell)


def _samples_column(view: CodeView) -> CodeColumn | None:
    """Return each row's share of the samples, with a bar that is split by stall reason."""
    shares = _shares_column(view)
    column = view.column(counters.SAMPLES)
    if shares is None or column is None:
        return None
    peak = column.max()

    def cell(index: int) -> Text:
        if not column[index]:
            return Text()
        return Text.assemble(shares.cell(index), " ", _split_bar(view, index, float(column[index] / peak)))

    return shares._replace(width=shares.width + 1 + _STALL_BAR_WIDTH, cell=cell)


def _split_bar(view: CodeView, index: int, fraction: float) -> Text:
    plain = bar(fraction, _STALL_BAR_WIDTH)
    shares = view.stall_shares(index)
    if not shares:
        return Text(plain, style.ACCENT)
    whole_cells = plain.count("█")
    if not whole_cells:  # It is too short to be split.
        top_reason, _ = shares[0]
        return Text(plain, stall_colour(view.listing, top_reason))
    return stall_bar(view, index, whole_cells) + " " * (_STALL_BAR_WIDTH - whole_cells)


def _stalls_column(view: CodeView) -> CodeColumn | None:
    """Return each row's stall reasons at full width, however few its samples."""
    if not view.listing.counters.stall_reasons:
        return None

    def cell(index: int) -> Text:
        if not view.stall_shares(index):
            return Text()
        return stall_bar(view, index, _STALL_BAR_WIDTH)

    return CodeColumn("Stalls", _STALL_BAR_WIDTH, cell, align="l")


def _live_column(view: CodeView) -> CodeColumn | None:
    column = view.column(counters.LIVE_REGISTERS)
    if column is None or not column.any():
        return None
    peak = column.max()

    def cell(index: int) -> Text:
        if not column[index]:
            return Text()
        colour = style.ATTENTION if column[index] == peak else style.ACCENT
        return Text.assemble(f"{column[index]:.0f} ", (bar(float(column[index] / peak), _BAR_WIDTH), colour))

    return CodeColumn("Live", len("255 ") + _BAR_WIDTH, cell)


def _spills_column(view: CodeView) -> CodeColumn | None:
    """Return how many spill instructions a row has, or without marks of those, how many use local memory."""
    title, name = "Spills", counters.SPILLS
    if not view.has_any(name):
        title, name = "Local", counters.LOCAL_ACCESSES
    if not view.has_any(name):
        return None

    def cell(index: int) -> Text:
        count = view.value(name, index)
        return Text(f"{count:.0f}" if count else "", style.BAD)

    return CodeColumn(title, len(title), cell)


def _loops_column(view: CodeView) -> CodeColumn | None:
    """Return a line for each loop around a row, and the trips of the one that starts there."""
    listing = view.listing
    if not listing.loops:
        return None
    starting = view.loops_by_row()

    def cell(index: int) -> Text:
        if loop := starting.get(index):
            trips = trips_label(loop.trips, figures_of(listing, [loop.head]).executed)
            return Text.assemble(("│" * min(loop.depth, _DEEPEST_LOOP) + "╭", style.MUTED), f"×{trips}")
        if loop := view.loop_at(index):
            return style.muted("│" * min(loop.depth + 1, _DEEPEST_LOOP))
        return Text()

    width = max(len(text) for text in ("Trips", *(cell(index).plain for index in starting)))
    return CodeColumn("Trips", width, cell, align="l")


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
        shares = view.stall_shares(index)
        if not shares:
            return Text()
        top_reason, _ = shares[0]
        return Text(ncu_name(top_reason))

    width = max(len(text) for text in ("Top stall", *map(ncu_name, reasons)))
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


PRESETS: dict[str, Sequence[ColumnMaker]] = {
    "overview": [_samples_column, _excess_column],
    "stalls": [
        _shares_column,
        _stalls_column,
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
    "registers": [_live_column, _spills_column, _samples_column],
    "loops": [_loops_column, _samples_column, metric_column("Executed", counters.EXECUTED)],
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
