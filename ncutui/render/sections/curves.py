"""Line charts, such as occupancy against registers: which to draw, how they share the width, and their captions."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from math import ceil

from rich.text import Text

from ...analysis.kernel.curves import chart_curves, current_x
from ...model import Launch
from ...model.section import LineChart
from .. import style
from ..numbers import number
from ..page import Drawing, Grid, Line, Page, note
from ..text import wrap
from .canvas import side_by_side
from .curve_plot import COLOURS, MARK_STYLE, Plot, draw_curves, is_percent

_NARROWEST = 46
_WIDEST = 76
_GUTTER = 4

_Panel = tuple[Plot, Plot | None]
"""A chart's plot, and the baseline's if it has one."""


def line_charts(charts: Sequence[LineChart], launch: Launch, baseline: Launch | None) -> Page:
    """Return the charts, side by side where there is room."""
    panels: list[_Panel] = []
    empty = []
    for family in _families(charts):
        plot = _plot(family, launch)
        if plot:
            panels.append((plot, _plot(family, baseline) if baseline else None))
        else:
            empty.append(family[0].label or "an unnamed chart")
    if not panels:
        return [note("The report has no data for this section's curves. ncu records them with --replay-mode kernel.")]
    page: Page = [Drawing(partial(_draw, panels), _as_table([plot for plot, _ in panels]))]
    if empty:
        page.append(note(f"No data for this launch: {', '.join(empty)}."))
    return page


def _families(charts: Sequence[LineChart]) -> list[list[LineChart]]:
    """Return the charts in groups that differ only in their y unit, and so are drawn once."""
    families: dict[object, list[LineChart]] = {}
    for chart in charts:
        key = (chart.label, chart.x_axis, chart.current) if chart.label else chart
        families.setdefault(key, []).append(chart)
    return list(families.values())


def _plot(family: Sequence[LineChart], launch: Launch) -> Plot | None:
    chart, *others = family
    curves = chart_curves(chart, launch)
    if not curves:
        return None
    restated = [(other.y_axis.label, curve) for other in others for curve in chart_curves(other, launch)]
    return Plot(chart, curves, current_x(chart, launch), restated)


def _as_table(plots: Sequence[Plot]) -> Grid:
    rows = []
    for plot in plots:
        restated = [curve for _, curve in plot.restated]
        for curve in plot.curves + restated:
            for x, y in zip(curve.xs, curve.ys, strict=True):
                rows.append([plot.chart.label, curve.label, f"{x:.12g}", f"{y:.12g}"])
    return Grid(("Chart", "Series", "X", "Y"), rows, "llrr")


def _draw(panels: Sequence[_Panel], width: int) -> list[Line]:
    most_across = max(1, (width + _GUTTER) // (_NARROWEST + _GUTTER))
    rows = ceil(len(panels) / most_across)
    across = ceil(len(panels) / rows)  # Two rows of two, not three and one.
    panel_width = min(_WIDEST, (width + _GUTTER) // across - _GUTTER)
    lines: list[Line] = []
    for start in range(0, len(panels), across):
        drawn = [_draw_panel(plot, old, panel_width) for plot, old in panels[start : start + across]]
        lines.append(Line(Text()))
        lines += side_by_side(drawn, panel_width + _GUTTER)
    return lines


def _draw_panel(plot: Plot, old: Plot | None, width: int) -> list[Text]:
    lines = wrap(Text.assemble((plot.chart.label, style.HEADING)), width)
    lines += draw_curves(plot, old, width)
    for caption in _captions(plot, old):
        lines += wrap(caption, width)
    return lines


def _captions(plot: Plot, old: Plot | None) -> list[Text]:
    x_label = plot.chart.x_axis.label
    y_label = plot.chart.y_axis.label
    captions = []
    if len(plot.curves) > 1:
        for curve, colour in zip(plot.curves, cycle(COLOURS)):
            captions.append(Text.assemble(("─ ", colour), curve.label))

    if plot.current is None:
        captions.append(style.muted(" by ".join(label for label in (y_label, x_label) if label)))
    else:
        captions.append(Text.assemble(("● ", MARK_STYLE), f"{x_label} {_place(plot, plot.current)}"))

    if old and old.current is not None:
        captions.append(style.muted(f"○ baseline {_place(old, old.current)}"))
    elif old:
        captions.append(style.muted("┄ baseline"))
    return captions


def _place(plot: Plot, x: float) -> str:
    """Return `32: 100%, 64 warps`."""
    if not plot.curves[0].covers(x):
        return f"{number(x)}: outside the report's curve"
    scales = [(plot.chart.y_axis.label, plot.curves[0]), *plot.restated]
    heights = [_with_unit(curve.at(x), axis_label) for axis_label, curve in scales]
    return f"{number(x)}: {', '.join(heights)}"


def _with_unit(value: float, axis_label: str) -> str:
    if is_percent(axis_label):
        return f"{number(value)}%"
    if "Warp" in axis_label:
        return f"{number(value)} warps"
    return f"{number(value)} {axis_label.lower()}".rstrip()
