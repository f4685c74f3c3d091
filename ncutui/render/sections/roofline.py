"""One launch's roofline: the plot, what it achieved, and its ceilings."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.fp16_work import CONVERSION, MOVE
from ...analysis.kernel.roofline import Chart, Point, Rates, charts, left_out_opcodes, was_counted
from ...model import Launch
from ...model.section import Roofline
from .. import style
from ..change import change_text
from ..numbers import UNKNOWN, brief, percent
from ..page import Cells, Drawing, Grid, Heading, Page, blank_line, note
from .roofline_plot import COLOURS, Mark, draw_roofline

_GLYPHS = "●◆■▲"
_BASELINE_GLYPH = "○"
_LEFT_OUT = {
    MOVE: f"{MOVE} is left out: with no other FP16 arithmetic, it is most likely the compiler setting registers.",
    CONVERSION: f"{CONVERSION} is left out, as it only converts to FP32.",
}


def roofline(definition: Roofline, launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return each of the roofline's charts with its tables."""
    new_charts = charts(definition, launch)
    if not new_charts and was_counted(definition, launch):
        return [note("This launch ran none of these operations, so there is no roofline to draw.")]
    old_charts = baselines.map(partial(charts, definition))
    page: Page = []
    for chart in new_charts:
        if chart.operation:
            page.append(Heading(chart.operation))
        page += _chart_page(chart, old_charts.map(partial(_points_by_name, chart.operation)))
    if page:
        page += [note(_LEFT_OUT[opcode]) for opcode in left_out_opcodes(definition, launch)]
    return page


def point_headers(unit: str) -> tuple[str, ...]:
    return f"{unit}/B", f"{unit}/s", "Of roof", "Limit"


def point_cells(point: Point) -> list[str]:
    """Return the cells under `point_headers`."""
    achieved = point.achieved
    return [_intensity(achieved.intensity), brief(achieved.work), _of_roof(point.of_roof_pct), point.limit or ""]


def ceiling_table(ceilings: Sequence[Rates], unit: str) -> Page:
    if not ceilings:
        return []
    rows = []
    for ceiling in ceilings:
        peak = brief(ceiling.work, f"{unit}/s")
        bandwidth = brief(ceiling.traffic, "byte/s")
        rows.append([ceiling.name, peak, bandwidth, _intensity(ceiling.intensity)])
    return [blank_line(), Grid(("Ceiling", "Peak", "Bandwidth", "Ridge"), rows, "lrrr")]


def _points_by_name(operation: str, among: Sequence[Chart]) -> dict[str, Point]:
    return {point.achieved.name: point for chart in among if chart.operation == operation for point in chart.points}


def _chart_page(chart: Chart, before: Baselines[dict[str, Point]]) -> Page:
    marks = []
    old_marks: list[Mark] = []
    trails = []
    rows: list[Cells] = []
    for point, glyph, colour in zip(chart.points, cycle(_GLYPHS), cycle(COLOURS)):
        name = point.achieved.name
        olds = {letter: points[name] for letter, points in before.by_letter.items() if name in points}
        if point.achieved.work == 0 and not any(old.achieved.work for old in olds.values()):
            continue
        mark = Mark(point.achieved, glyph, colour, name)
        marks.append(mark)
        rows.append([Text.assemble((glyph, colour), " ", name), *point_cells(point)])
        steps = {letter: Mark(old.achieved, _glyph_of(letter, before), colour) for letter, old in olds.items()}
        old_marks += steps.values()
        rows += _baseline_rows(olds, before, point)
        if before.are_lettered:
            trails.append(_in_order_of_steps(steps | {before.own_letter: mark}))

    ceilings = [ceiling for ceiling in chart.ceilings if ceiling.is_plottable]
    plotted = [mark for mark in marks + old_marks if mark.rates.is_plottable]
    if not ceilings and not plotted:
        return []
    page: Page = [Drawing(partial(draw_roofline, ceilings, plotted, chart.unit, trails=trails))]
    if rows:
        page.append(Grid(("Achieved", *point_headers(chart.unit)), rows, "lrrrl"))
    elif chart.points:
        page.append(note("This launch did no arithmetic of this kind, so it has no point on the chart."))
    return page + ceiling_table(ceilings, chart.unit)


def _glyph_of(letter: str, baselines: Baselines[dict[str, Point]]) -> str:
    return letter if baselines.are_lettered else _BASELINE_GLYPH


def _in_order_of_steps(marks: dict[str, Mark]) -> list[Mark]:
    """Return the marks by their letters. A launch that is no baseline has none, and comes last."""
    letters = sorted(marks, key=lambda letter: (not letter, len(letter), letter))
    return [marks[letter] for letter in letters]


def _baseline_rows(olds: dict[str, Point], baselines: Baselines[dict[str, Point]], new: Point) -> list[Cells]:
    rows: list[Cells] = []
    for letter, old in olds.items():
        label = f"  {letter}" if baselines.are_lettered else f"{_BASELINE_GLYPH} baseline"
        rows.append([style.muted(label), *map(style.muted, point_cells(old))])
    if previous := olds.get(baselines.previous_letter):
        label = baselines.change_title if baselines.are_lettered else "change"
        intensity_change = change_text("", previous.achieved.intensity, new.achieved.intensity)
        work_change = change_text("", previous.achieved.work, new.achieved.work)
        rows.append([style.muted(f"  {label}"), intensity_change, work_change, "", ""])
    return rows


def _of_roof(percentage: float | None) -> str:
    if percentage and percentage < 0.05:
        return "<0.1%"
    return percent(percentage)


def _intensity(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if 0 < abs(value) < 0.1:
        return f"{value:.2g}"
    return f"{value:,.2f}"
