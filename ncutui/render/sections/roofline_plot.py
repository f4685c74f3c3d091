"""Draws ceilings and points on log-log axes."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from ...analysis.kernel.roofline import Rates
from .. import style
from ..numbers import brief
from ..page import Line
from ..text import wrap
from .axes import framed
from .canvas import DOTS_ACROSS, DOTS_DOWN, Canvas

COLOURS = (style.ACCENT, style.GOOD, "blue", "yellow", style.BAD)
_MARGIN = 6
_NARROWEST = 24
_WIDEST = 110
_DOTS_APART = 2
_SAME_WITHIN = 0.03
"""Ceilings that differ by less than this fraction share a label."""


class Mark(NamedTuple):
    rates: Rates
    glyph: str
    colour: str
    label: str = ""

    @property
    def style(self) -> str:
        """The glyph's style. A key such as `3` would be lost among the labels if it were not reversed."""
        if self.glyph.isalnum():
            return f"bold reverse {self.colour}"
        return f"bold {self.colour}"


class _Roof(NamedTuple):
    ceiling: Rates
    colour: str


class _Label(NamedTuple):
    text: str
    column: int
    row: int


class _Scale(NamedTuple):
    """An axis from one power of ten to another, in braille dots."""

    low: float
    high: float
    dots: int

    def dot(self, power: float) -> int:
        return round((power - self.low) / (self.high - self.low) * (self.dots - 1))

    def power(self, dot: float) -> float:
        return self.low + dot / (self.dots - 1) * (self.high - self.low)

    def decades(self) -> range:
        return range(math.ceil(self.low), math.floor(self.high) + 1)


def draw_roofline(
    ceilings: Sequence[Rates], marks: Sequence[Mark], unit: str, width: int, trails: Sequence[Sequence[Mark]] = ()
) -> list[Line]:
    """Return the plot with its axes. All ceilings and marks must be plottable, and there must be at least one.

    The marks of each trail are joined by a dotted line.
    """
    if width < _NARROWEST:
        return []
    width = min(width, _WIDEST)
    height = 12 + width // 12 if marks else 9
    plot = _Plot(ceilings, [mark.rates for mark in marks], width - _MARGIN, height)

    # Labels come last, and take the room that is left.
    roofs = [_Roof(ceiling, colour) for ceiling, colour in zip(ceilings, cycle(COLOURS))]
    for roof in reversed(roofs):
        plot.draw_roof(roof)
    for trail in trails:
        for start, end in pairwise(mark for mark in trail if mark.rates.is_plottable):
            plot.draw_dotted_line(start, end)
    places = [plot.draw_mark(mark) for mark in marks]
    _label_roofs(plot, roofs, unit)
    for mark, (column, row) in zip(marks, places, strict=True):
        if mark.label:
            plot.label_mark(mark, column, row)

    y_ticks = {plot.row(power): _decade(power) for power in plot.y.decades() if -10 < power < 100}
    x_ticks = {plot.column(power): _decade(power) for power in plot.x.decades()}
    y_title = wrap(style.muted(f"{unit}/s"), width)
    x_title = style.muted(f"{unit}/byte".rjust(width))
    return [Line(line) for line in (*y_title, *framed(plot.canvas, y_ticks, x_ticks, _MARGIN), x_title)]


class _Plot:
    """A canvas with logarithmic axes. Its methods take positions as powers of ten."""

    def __init__(self, ceilings: Sequence[Rates], points: Sequence[Rates], width: int, height: int) -> None:
        self.canvas = Canvas(width, height)
        self.x = _x_scale(ceilings, points, width)
        self.y = _y_scale(ceilings, points, height, self.x.low)
        self._marked: set[tuple[int, int]] = set()

    def column(self, power: float) -> int:
        return self.x.dot(power) // DOTS_ACROSS

    def row(self, power: float) -> int:
        return self._dots_from_top(power) // DOTS_DOWN

    def draw_roof(self, roof: _Roof) -> None:
        previous_y = self._roof_y(roof.ceiling, 0)
        for x in range(self.x.dots):
            y = self._roof_y(roof.ceiling, x)
            for joining_y in range(y, max(y + 1, previous_y)):
                self.canvas.dot(x, joining_y, roof.colour)
            previous_y = y

    def draw_dotted_line(self, start: Mark, end: Mark) -> None:
        left, top = self._dot_of(start.rates)
        right, bottom = self._dot_of(end.rates)
        length = max(abs(right - left), abs(bottom - top))
        for along in range(0, length, _DOTS_APART):
            x = left + (right - left) * along / length
            y = top + (bottom - top) * along / length
            self.canvas.dot(round(x), round(y), end.colour)

    def draw_mark(self, mark: Mark) -> tuple[int, int]:
        """Draw a mark and return its cell. If that is taken it stands beside it, or failing that, makes it a star."""
        column = self.column(_log(mark.rates.intensity))
        row = self.row(_log(mark.rates.work))
        free = [near for near in (column, column + 1, column - 1) if (near, row) not in self._marked]
        glyph = "*"
        if free:
            column = free[0]
            glyph = mark.glyph
        self.canvas.write(column, row, glyph, mark.style)
        self._marked.add((column, row))
        return column, row

    def label_mark(self, mark: Mark, column: int, row: int) -> None:
        """Write a mark's label beside it, or else below or above it, if there is room."""
        text = f" {mark.label} "
        size = cell_len(text)
        candidates = [_Label(text, column + 1, row), _Label(text, column - size, row)]
        for near_row in (row + 1, row - 1):
            candidates += [_Label(text, column - shift, near_row) for shift in (size // 2, 1, size - 2)]
        self._write_first_free(candidates, mark.colour)

    def label_peak(self, roof: _Roof, name: str, peak: str) -> None:
        """Write a label at the right end of a roof's flat part: above it, below it, or else on it."""
        row = self.row(_log(roof.ceiling.work))
        candidates = []
        for text in (f" {name} {peak}", f" {name}"):
            column = self.canvas.width - cell_len(text)
            candidates += [_Label(text, column, row - 1), _Label(text, column, row + 1)]
        if not self._write_first_free(candidates, roof.colour):
            on_line = _Label(f" {name} ", self.canvas.width - cell_len(name) - 3, row)
            self._write_first_free([on_line], roof.colour, over_dots=True)

    def label_slope(self, roof: _Roof, name: str, bandwidth: str) -> None:
        """Write a label part of the way up a roof's slope: above it, below it, or else on it."""
        ridge = self.column(_log(roof.ceiling.intensity))
        columns_by_row: dict[int, list[int]] = {}
        for x in range(ridge * DOTS_ACROSS):
            row = self._roof_y(roof.ceiling, x) // DOTS_DOWN
            columns_by_row.setdefault(row, []).append(x // DOTS_ACROSS)
        spans = [(row, columns[0], columns[-1]) for row, columns in columns_by_row.items()]
        spans.sort(key=lambda span: abs(span[1] - ridge * 0.6))

        text = f" {name} {bandwidth} "
        above = [_Label(text, first - cell_len(text), row) for row, first, _ in spans]
        below = [_Label(text, last + 1, row) for row, _, last in spans]
        if not self._write_first_free(above + below, roof.colour):
            on_line = [_Label(name, (first + last - cell_len(name) + 1) // 2, row) for row, first, last in spans]
            self._write_first_free(on_line, roof.colour, over_dots=True)

    def _write_first_free(self, candidates: Iterable[_Label], colour: str, over_dots: bool = False) -> bool:
        """Write the first label that covers no mark or other label, and return whether there was one."""
        for label in candidates:
            if self.canvas.is_free(label.column, label.row, cell_len(label.text), over_dots):
                self.canvas.write(label.column, label.row, label.text, colour)
                return True
        return False

    def _roof_y(self, ceiling: Rates, x: int) -> int:
        """Return the dot at which a roof passes over this one."""
        on_slope = _log(ceiling.traffic) + self.x.power(x)
        return self._dots_from_top(min(_log(ceiling.work), on_slope))

    def _dot_of(self, rates: Rates) -> tuple[int, int]:
        return self.x.dot(_log(rates.intensity)), self._dots_from_top(_log(rates.work))

    def _dots_from_top(self, power: float) -> int:
        return self.y.dots - 1 - self.y.dot(power)


def _x_scale(ceilings: Sequence[Rates], points: Sequence[Rates], width: int) -> _Scale:
    """Return an axis that shows every point, and some of the slope and the flat part of every roof."""
    ridges = [_log(ceiling.intensity) for ceiling in ceilings]
    intensities = [_log(point.intensity) for point in points]
    left = min([power - 0.4 for power in intensities] + [power - 1.7 for power in ridges])
    right = max([power + 0.5 for power in intensities] + [power + 1 for power in ridges])
    return _Scale(left, right, DOTS_ACROSS * width)


def _y_scale(ceilings: Sequence[Rates], points: Sequence[Rates], height: int, left: float) -> _Scale:
    """Return an axis from the foot of the lowest slope to the highest peak, with a row above that for its label."""
    feet = [_log(ceiling.traffic) + left for ceiling in ceilings]
    bottom = min([_log(point.work) - 0.3 for point in points] + feet)
    top = max(_log(rates.work) for rates in (*ceilings, *points))
    headroom = 1.5 * (top - bottom) / height
    return _Scale(bottom, top + headroom, DOTS_DOWN * height)


def _label_roofs(plot: _Plot, roofs: Sequence[_Roof], unit: str) -> None:
    peaks = _distinct(roofs, lambda ceiling: ceiling.work)
    for roof in peaks:
        name = roof.ceiling.name
        if len(peaks) == 1 and name == roof.ceiling.memory:
            name = "Peak"
        plot.label_peak(roof, name, brief(roof.ceiling.work, f"{unit}/s"))
    for roof in _distinct(roofs, lambda ceiling: ceiling.traffic):
        plot.label_slope(roof, roof.ceiling.memory or roof.ceiling.name, brief(roof.ceiling.traffic, "byte/s"))


def _distinct(roofs: Iterable[_Roof], rate_of: Callable[[Rates], float | None]) -> list[_Roof]:
    """Return the first roof with each rate, the highest first."""
    by_rate: dict[float, _Roof] = {}
    for roof in roofs:
        rate = rate_of(roof.ceiling) or 0
        if not any(math.isclose(rate, seen, rel_tol=_SAME_WITHIN) for seen in by_rate):
            by_rate[rate] = roof
    return [by_rate[rate] for rate in sorted(by_rate, reverse=True)]


def _log(value: float | None) -> float:
    return math.log10(value or 1)


def _decade(power: int) -> str:
    if 0 <= power < 18:
        return brief(10.0**power)
    if -2 <= power < 0:
        return f"{10.0**power:g}"
    return f"1e{power}"
