"""Draws ceilings and points on log-log axes."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from .. import style
from ..numbers import brief
from ..page import Line
from ..text import wrap
from .axes import framed
from .canvas import Canvas
from .roofs import Rates
from .tables import muted

COLOURS = (style.ACCENT, style.GOOD, "blue", "yellow", style.BAD)
_MARGIN = 6
_NARROWEST, _WIDEST = 24, 110


class Mark(NamedTuple):
    point: Rates
    glyph: str
    colour: str
    label: str = ""

    @property
    def style(self) -> str:
        """A key such as `3` would be lost among the labels if it were not reversed."""
        return f"bold reverse {self.colour}" if self.glyph.isalnum() else f"bold {self.colour}"


class _Scale(NamedTuple):
    """Powers of ten to dots."""

    low: float
    high: float
    dots: int

    def dot(self, power: float) -> int:
        return round((power - self.low) / (self.high - self.low) * (self.dots - 1))

    def power(self, dot: float) -> float:
        return self.low + dot / (self.dots - 1) * (self.high - self.low)

    def decades(self) -> range:
        return range(math.ceil(self.low), math.floor(self.high) + 1)


def draw_roofline(ceilings: Sequence[Rates], marks: Sequence[Mark], unit: str, width: int) -> list[Line]:
    """All ceilings and marks must be plottable, and there must be at least one."""
    if width < _NARROWEST:
        return []
    width = min(width, _WIDEST)
    plot = _Plot(ceilings, [mark.point for mark in marks], width - _MARGIN, 12 + width // 12 if marks else 9)
    coloured = [(ceiling, COLOURS[index % len(COLOURS)]) for index, ceiling in enumerate(ceilings)]
    for ceiling, colour in reversed(coloured):
        plot.roof(ceiling, colour)
    places = [plot.mark(mark) for mark in marks]
    peaks = _distinct((ceiling.work, ceiling, colour) for ceiling, colour in coloured)
    for ceiling, colour in peaks:
        name = ceiling.name if len(peaks) > 1 or ceiling.name != ceiling.memory else "Peak"
        plot.label_peak(ceiling, name, brief(ceiling.work, f"{unit}/s"), colour)
    for ceiling, colour in _distinct((ceiling.traffic, ceiling, colour) for ceiling, colour in coloured):
        plot.label_slope(ceiling, ceiling.memory or ceiling.name, brief(ceiling.traffic, "byte/s"), colour)
    for mark, (column, row) in zip(marks, places, strict=True):
        plot.label_mark(column, row, mark)
    y_ticks = {plot.y_dot(power) // 4: _decade(power) for power in plot.y.decades() if -10 < power < 100}
    x_ticks = {plot.x.dot(power) // 2: _decade(power) for power in plot.x.decades()}
    lines = [*wrap(muted(f"{unit}/s"), width), *framed(plot.canvas, y_ticks, x_ticks, _MARGIN)]
    return [Line(line) for line in (*lines, muted(f"{unit}/byte".rjust(width)))]


class _Plot:
    def __init__(self, ceilings: Sequence[Rates], points: Sequence[Rates], width: int, height: int) -> None:
        self.canvas = Canvas(width, height)
        self._marked: set[tuple[int, int]] = set()
        ridges = [_log(ceiling.intensity) for ceiling in ceilings]
        xs = [_log(point.intensity) for point in points]
        left = min([*(x - 0.4 for x in xs), *(ridge - 1.7 for ridge in ridges)])
        right = max([*(x + 0.5 for x in xs), *(ridge + 1 for ridge in ridges)])
        self.x = _Scale(left, right, 2 * width)
        feet = [_log(ceiling.traffic) + left for ceiling in ceilings]
        bottom = min([*(_log(point.work) - 0.3 for point in points), *feet])
        top = max(_log(each.work) for each in (*ceilings, *points))
        self.y = _Scale(bottom, top + 1.5 * (top - bottom) / height, 4 * height)  # A row for the top label.

    def y_dot(self, power: float) -> int:
        return self.y.dots - 1 - self.y.dot(power)

    def roof(self, ceiling: Rates, colour: str) -> None:
        previous = self._height(ceiling, 0)
        for x in range(self.x.dots):
            height = self._height(ceiling, x)
            for y in range(height, max(height + 1, previous)):
                self.canvas.dot(x, y, colour)
            previous = height

    def mark(self, mark: Mark) -> tuple[int, int]:
        """A mark whose cell is taken stands beside it, or failing that, turns it into a star."""
        column, row = self.x.dot(_log(mark.point.intensity)) // 2, self.y_dot(_log(mark.point.work)) // 4
        free = [near for near in (column, column + 1, column - 1) if (near, row) not in self._marked]
        place = free[0] if free else column, row
        self.canvas.write(*place, mark.glyph if free else "*", mark.style)
        self._marked.add(place)
        return place

    def label_mark(self, column: int, row: int, mark: Mark) -> None:
        size = cell_len(mark.label) + 2
        places = [(column + 1, row), (column - size, row)]
        places += [(column + shift, row + side) for side in (1, -1) for shift in (-(size // 2), -1, 2 - size)]
        if mark.label:
            self._place([(f" {mark.label} ", *place) for place in places], mark.colour)

    def label_peak(self, ceiling: Rates, name: str, peak: str, colour: str) -> None:
        row = self.y_dot(_log(ceiling.work)) // 4
        texts = [f" {name} {peak}", f" {name}"]
        places = [(text, self.canvas.width - cell_len(text), row + side) for text in texts for side in (-1, 1)]
        if not self._place(places, colour):
            self._interrupt(f" {name} ", self.canvas.width - cell_len(name) - 3, row, colour)

    def label_slope(self, ceiling: Rates, name: str, bandwidth: str, colour: str) -> None:
        ridge = self.x.dot(_log(ceiling.intensity)) // 2
        spans: dict[int, list[int]] = {}
        for column in range(ridge):
            for x in (2 * column, 2 * column + 1):
                spans.setdefault(self._height(ceiling, x) // 4, []).append(column)
        rows = sorted(spans, key=lambda row: abs(spans[row][0] - ridge * 0.6))
        text = f" {name} {bandwidth} "
        above = [(text, spans[row][0] - cell_len(text), row) for row in rows]
        below = [(text, spans[row][-1] + 1, row) for row in rows]
        if not self._place(above + below, colour):
            for row in rows:
                if self._interrupt(name, (spans[row][0] + spans[row][-1] - cell_len(name) + 1) // 2, row, colour):
                    break

    def _place(self, candidates: Iterable[tuple[str, int, int]], colour: str) -> bool:
        for text, column, row in candidates:
            if self.canvas.is_free(column, row, cell_len(text)):
                self.canvas.write(column, row, text, colour)
                return True
        return False

    def _interrupt(self, text: str, column: int, row: int, colour: str) -> bool:
        """Writes on a line itself, but never over a mark or another label."""
        if clear := self.canvas.is_free(column, row, cell_len(text), over_dots=True):
            self.canvas.write(column, row, text, colour)
        return clear

    def _height(self, ceiling: Rates, x: int) -> int:
        return self.y_dot(min(_log(ceiling.work), _log(ceiling.traffic) + self.x.power(x)))


def _distinct(entries: Iterable[tuple[float | None, Rates, str]]) -> list[tuple[Rates, str]]:
    """The first ceiling with each value, highest first."""
    first: dict[float, tuple[Rates, str]] = {}
    for value, ceiling, colour in entries:
        if not any(math.isclose(value or 0, seen, rel_tol=0.03) for seen in first):
            first[value or 0] = ceiling, colour
    return [first[value] for value in sorted(first, reverse=True)]


def _log(value: float | None) -> float:
    return math.log10(value or 1)


def _decade(power: int) -> str:
    if 0 <= power < 18:
        return brief(10.0**power)
    return f"{10.0**power:g}" if -2 <= power < 0 else f"1e{power}"
