"""Draws the curves of one line chart as steps, with this launch's own place marked."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from rich.text import Text

from ...analysis.kernel.arithmetic import ratio
from ...analysis.kernel.curves import Curve
from ...model.section import LineChart
from .. import style
from ..numbers import brief, clamped, number
from .axes import framed, round_steps
from .canvas import Canvas

COLOURS = (style.ACCENT, style.GOOD, "blue", "yellow")
MARK_STYLE = f"bold {style.ATTENTION}"
_HEIGHT = 9
_NARROWEST = 8
_CELLS_PER_TICK = 7
_KIB = 1024


class Plot(NamedTuple):
    """What one launch has for a chart."""

    chart: LineChart
    curves: list[Curve]
    current: float | None
    """The launch's own x."""
    restated: list[tuple[str, Curve]]
    """The first curve in other units, with their names."""


class _Scale(NamedTuple):
    """An axis over so many cells. `start` is the value at the first: the left column, or the top row."""

    start: float
    end: float
    cells: int

    def cell(self, value: float) -> int:
        fraction = ratio(value - self.start, self.end - self.start)
        return round(clamped(fraction) * (self.cells - 1))

    def value(self, cell: int) -> float:
        return self.start + (self.end - self.start) * cell / (self.cells - 1)


class _Pen(NamedTuple):
    level: str
    upright: str
    colour: str


def draw_curves(plot: Plot, old: Plot | None, width: int) -> list[Text]:
    """Return the curves, over the baseline's, with their axes; or nothing if the width is too small."""
    old_curves = old.curves if old else []
    all_curves = plot.curves + old_curves
    y = _y_scale(plot.chart, all_curves)
    y_ticks = _y_ticks(plot.chart, y)
    margin = max(map(len, y_ticks.values())) + 2
    if width - margin < _NARROWEST:
        return []
    left = min(curve.xs[0] for curve in all_curves)
    right = max(curve.xs[-1] for curve in all_curves)
    x = _Scale(left, right, width - margin)

    canvas = Canvas(x.cells, y.cells)
    if old:
        for curve in old.curves:
            _draw_steps(canvas, _rows_of(curve, old.current, x, y), _Pen("┄", "┆", style.MUTED))
    for curve, colour in zip(plot.curves, cycle(COLOURS)):
        _draw_steps(canvas, _rows_of(curve, plot.current, x, y), _Pen("─", "│", colour))
    if old:
        _draw_mark(canvas, old, x, y, "○", "")
    _draw_mark(canvas, plot, x, y, "●", MARK_STYLE)
    return framed(canvas, y_ticks, _x_ticks(plot, x), margin)


def is_percent(axis_label: str) -> bool:
    return "%" in axis_label


def _y_scale(chart: LineChart, curves: Sequence[Curve]) -> _Scale:
    bottom = min(chart.y_axis.low or 0, *(min(curve.ys) for curve in curves))
    if is_percent(chart.y_axis.label):
        least_top: float = 100
    else:
        least_top = chart.y_axis.high or bottom + 1
    top = max(least_top, *(max(curve.ys) for curve in curves))
    return _Scale(top, bottom, _HEIGHT)


def _y_ticks(chart: LineChart, y: _Scale) -> dict[int, str]:
    unit = "%" if is_percent(chart.y_axis.label) else ""
    return {row: brief(y.value(row)) + unit for row in range(0, y.cells, 2)}


def _x_ticks(plot: Plot, x: _Scale) -> dict[int, str]:
    is_whole = all(value == int(value) for value in plot.curves[0].xs)
    is_in_kib = x.end >= 8 * _KIB and "Memory" in plot.chart.x_axis.label
    ticks = {}
    for value in round_steps(x.start, x.end, x.cells // _CELLS_PER_TICK, binary=is_whole):
        ticks[x.cell(value)] = f"{value / _KIB:g} KiB" if is_in_kib and value else number(value)
    return ticks


def _rows_of(curve: Curve, current: float | None, x: _Scale, y: _Scale) -> list[int]:
    """Return the row at which a curve crosses each column."""
    values = [x.value(column) for column in range(x.cells)]
    if current is not None:
        values[x.cell(current)] = current  # So that the line passes through its mark.
    return [y.cell(curve.at(value)) for value in values]


def _draw_steps(canvas: Canvas, rows: Sequence[int], pen: _Pen) -> None:
    previous = rows[0]
    for column, row in enumerate(rows):
        if row == previous:
            canvas.write(column, row, pen.level, pen.colour)
            continue
        falls = row > previous
        canvas.write(column, previous, "╮" if falls else "╯", pen.colour)
        for between in range(min(previous, row) + 1, max(previous, row)):
            canvas.write(column, between, pen.upright, pen.colour)
        canvas.write(column, row, "╰" if falls else "╭", pen.colour)
        previous = row


def _draw_mark(canvas: Canvas, plot: Plot, x: _Scale, y: _Scale, glyph: str, mark_style: str) -> None:
    curve = plot.curves[0]
    if plot.current is not None and curve.covers(plot.current):
        canvas.write(x.cell(plot.current), y.cell(curve.at(plot.current)), glyph, mark_style)
