"""Line charts, such as occupancy against registers, with this launch's own place marked."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from typing import NamedTuple

from rich.text import Text

from ...model import Launch
from ...model.metric import as_number
from ...model.section import LineChart
from .. import style
from ..numbers import brief, number
from ..page import Drawing, Grid, Line, Page
from ..text import wrap
from .axes import framed, round_steps
from .canvas import Canvas, side_by_side
from .readings import expand, ratio, read
from .tables import muted, note

_HEIGHT = 9
_NARROWEST, _WIDEST, _GUTTER = 46, 76, 4
_COLOURS = (style.ACCENT, style.GOOD, "blue", "yellow")


class Curve(NamedTuple):
    name: str
    label: str
    xs: list[float]
    ys: list[float]

    def at(self, x: float) -> float:
        """Between two points, the later one holds: a GPU rounds each resource up."""
        return self.ys[min(bisect_left(self.xs, x), len(self.xs) - 1)]

    def covers(self, x: float) -> bool:
        """ncu's occupancy curves can drop to zero at the default limit of shared memory, which a kernel may raise."""
        return self.xs[0] <= x <= self.xs[-1] and (self.at(x) != 0 or "occupancy" not in self.name)


class Plot(NamedTuple):
    chart: LineChart
    curves: list[Curve]
    current: float | None
    restated: list[tuple[str, Curve]]
    """The first curve in other units, with their names."""


def line_charts(items: Sequence[LineChart], launch: Launch, baseline: Launch | None) -> Page:
    """Side by side where there is room. Charts that differ only in their y unit are drawn once."""
    families: dict[object, list[LineChart]] = {}
    for item in items:
        families.setdefault((item.label, item.x_axis, item.current) if item.label else item, []).append(item)
    plots = [(_plot(family, launch), baseline and _plot(family, baseline)) for family in families.values()]
    drawn = [(plot, old if old and old.curves else None) for plot, old in plots if plot.curves]
    rows = [
        [plot.chart.label, curve.label, f"{x:.12g}", f"{y:.12g}"]
        for plot, _ in drawn
        for curve in (*plot.curves, *(curve for _, curve in plot.restated))
        for x, y in zip(curve.xs, curve.ys, strict=True)
    ]
    page: Page = [Drawing(partial(_draw, drawn), Grid(("Chart", "Series", "X", "Y"), rows, "llrr"))]
    empty = [plot.chart.label or "an unnamed chart" for plot, _ in plots if not plot.curves]
    if not drawn:
        return [note("The report has no data for this section's curves. ncu records them with --replay-mode kernel.")]
    return [*page, note(f"No data for this launch: {', '.join(empty)}.")] if empty else page


def _plot(family: Sequence[LineChart], launch: Launch) -> Plot:
    chart, *others = family
    current = next((row.number for row in read(launch, chart.current)), None)
    restated = [(other.y_axis.label, curve) for other in others for curve in _curves(other, launch)]
    return Plot(chart, _curves(chart, launch), current, restated)


def _curves(chart: LineChart, launch: Launch) -> list[Curve]:
    curves = []
    for ref in expand(launch, chart.metrics):
        pairs = launch.metrics.instances(ref.name).numbers().items()
        if points := sorted((x, y) for key, y in pairs if (x := as_number(key)) is not None):
            curves.append(Curve(ref.name, ref.label, [x for x, _ in points], [y for _, y in points]))
    return curves


def _draw(plots: Sequence[tuple[Plot, Plot | None]], width: int) -> list[Line]:
    across = max(1, min(len(plots), (width + _GUTTER) // (_NARROWEST + _GUTTER)))
    across = -(-len(plots) // -(-len(plots) // across))  # Two rows of two, not three and one.
    each = min(_WIDEST, (width + _GUTTER) // across - _GUTTER)
    lines: list[Line] = []
    for start in range(0, len(plots), across):
        panels = [_panel(plot, old, each) for plot, old in plots[start : start + across]]
        lines += [Line(Text()), *side_by_side(panels, each + _GUTTER)]
    return lines


def _panel(plot: Plot, old: Plot | None, width: int) -> list[Text]:
    chart = plot.chart
    curves = [*plot.curves, *(old.curves if old else ())]
    left, right = min(curve.xs[0] for curve in curves), max(curve.xs[-1] for curve in curves)
    bottom = min(chart.y_axis.low or 0, *(min(curve.ys) for curve in curves))
    limit = 100 if _is_percent(chart.y_axis.label) else chart.y_axis.high or bottom + 1
    top = max(limit, *(max(curve.ys) for curve in curves))
    y_ticks = {row: brief(top - (top - bottom) * row / (_HEIGHT - 1)) for row in range(0, _HEIGHT, 2)}
    y_ticks = {row: tick + "%" * _is_percent(chart.y_axis.label) for row, tick in y_ticks.items()}
    margin = max(map(len, y_ticks.values())) + 2
    canvas = Canvas(max(2, width - margin), _HEIGHT)

    def column_of(x: float) -> int:
        return round(max(0, min(1, ratio(x - left, right - left) or 0)) * (canvas.width - 1))

    def row_of(y: float) -> int:
        return round((ratio(top - y, top - bottom) or 0) * (_HEIGHT - 1))

    def trace(each: Plot, curve: Curve) -> list[int]:
        xs = [left + (right - left) * column / (canvas.width - 1) for column in range(canvas.width)]
        if each.current is not None:
            xs[column_of(each.current)] = each.current  # So that the line passes through its mark.
        return [row_of(curve.at(x)) for x in xs]

    for curve in old.curves if old else ():
        _steps(canvas, trace(old or plot, curve), "┄", "┆", style.MUTED)
    for curve, colour in zip(plot.curves, cycle(_COLOURS)):
        _steps(canvas, trace(plot, curve), "─", "│", colour)
    for each, mark, colour in ((old, "○", ""), (plot, "●", f"bold {style.ATTENTION}")):
        if each and each.current is not None and each.curves[0].covers(each.current):
            canvas.write(column_of(each.current), row_of(each.curves[0].at(each.current)), mark, colour)
    in_kib = right >= 8192 and "Memory" in chart.x_axis.label
    steps = round_steps(left, right, canvas.width // 7, binary=all(x == int(x) for x in plot.curves[0].xs))
    x_ticks = {column_of(x): f"{x / 1024:g} KiB" if in_kib and x else number(x) for x in steps}
    picture = framed(canvas, y_ticks, x_ticks, margin) if width >= margin + 8 else []
    return [*wrap(Text.assemble((chart.label, style.HEADING)), width), *picture, *_captions(plot, old, width)]


def _steps(canvas: Canvas, rows: Sequence[int], level: str, upright: str, colour: str) -> None:
    for column, row in enumerate(rows):
        previous = rows[max(0, column - 1)]
        for between in range(min(previous, row) + 1, max(previous, row)):
            canvas.write(column, between, upright, colour)
        canvas.write(column, previous, "╮" if row > previous else "╯", colour)
        canvas.write(column, row, level if row == previous else "╰" if row > previous else "╭", colour)


def _captions(plot: Plot, old: Plot | None, width: int) -> list[Text]:
    captions = []
    if len(plot.curves) > 1:
        captions += [Text.assemble(("─ ", colour), curve.label) for curve, colour in zip(plot.curves, cycle(_COLOURS))]
    if plot.current is None:
        captions.append(muted(" by ".join(filter(None, [plot.chart.y_axis.label, plot.chart.x_axis.label]))))
    else:
        place = f"{plot.chart.x_axis.label} {_place(plot, plot.current)}"
        captions.append(Text.assemble(("● ", f"bold {style.ATTENTION}"), place))
    if old:
        captions.append(muted("┄ baseline" if old.current is None else f"○ baseline {_place(old, old.current)}"))
    return [line for caption in captions for line in wrap(caption, width)]


def _place(plot: Plot, x: float) -> str:
    """`32: 100%, 64 warps`"""
    if not plot.curves[0].covers(x):
        return f"{number(x)}: outside the report's curve"
    scales = [(plot.chart.y_axis.label, plot.curves[0]), *plot.restated]
    return f"{number(x)}: " + ", ".join(number(curve.at(x)) + _unit(label) for label, curve in scales)


def _unit(axis_label: str) -> str:
    return "%" if _is_percent(axis_label) else " warps" if "Warp" in axis_label else f" {axis_label.lower()}".rstrip()


def _is_percent(axis_label: str) -> bool:
    return "%" in axis_label
