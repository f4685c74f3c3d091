"""Roofline pages: one launch's, and one with all of a report's kernels."""

import string
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

from rich.text import Text

from ...model import Launch
from ...model.section import Roofline
from ..numbers import UNKNOWN, brief, counted, percent
from ..page import Drawing, Grid, Heading, Page, Prose
from ..text import shorten
from .readings import Reading, ratio
from .roofline_plot import COLOURS, Mark, draw_roofline
from .roofs import Chart, Rates, charts, precision, work_unit
from .tables import change, muted, note

_GLYPHS = "●◆■▲"
_KEYS = string.digits[1:] + string.ascii_uppercase + string.ascii_lowercase
_LONGEST_LABEL = 20
_MOST_NAMED = 12
_NEAR_ROOF_PCT = 25
"""Further below, the roof is not what holds a kernel back."""


class _Kernel(NamedTuple):
    name: str
    point: Rates
    ceiling: Rates


def roofline(item: Roofline, launch: Launch, baseline: Launch | None) -> Page:
    before = {chart.operation: chart for chart in charts(item, baseline)} if baseline else {}
    found = charts(item, launch)
    if not found:
        measured = any(launch.metrics.number(name) is not None for point in item.points for name in point.work.terms)
        return [note("This launch ran none of these operations, so there is no roofline to draw.")] * measured
    page: Page = []
    for chart in found:
        page += [Heading(chart.operation)] if chart.operation else []
        page += _chart_page(chart, before.get(chart.operation), work_unit(item))
    return page


def report_roofline(launches: Iterable[tuple[str, Launch]]) -> Page:
    """Each launch stands against DRAM and the kind of arithmetic whose peak it comes nearest to."""
    kernels, unplaced, collected = [], [], False
    ceilings: dict[tuple[str, str], Rates] = {}
    for name, launch in launches:
        pairs = list(_against_dram(launch))
        collected = collected or bool(pairs)
        if placed := [(point, ceiling) for point, ceiling in pairs if point.plottable]:
            point, ceiling = max(placed, key=lambda pair: ratio(pair[0].work, pair[1].work) or 0)
            kernels.append(_Kernel(name, point, ceiling))
            key = launch.device.removeprefix("NVIDIA "), ceiling.name
            ceilings[key] = max(ceiling, ceilings.get(key, ceiling), key=lambda each: each.work or 0)  # Clocks vary.
        else:
            unplaced.append(name)
    if not collected:
        return [note("No launch has the metrics for a roofline. Profile with ncu --set full or --set roofline.")]
    if not kernels:
        return [
            note("No kernel did floating-point or tensor work on data from DRAM, so none has a place on a roofline.")
        ]
    several = len({device for device, _ in ceilings}) > 1
    roofs = [roof._replace(name=f"{device} {name}" if several else name) for (device, name), roof in ceilings.items()]
    colours = {name: COLOURS[index % len(COLOURS)] for index, (_, name) in enumerate(ceilings)}
    marks = [
        Mark(kernel.point, key, colours[kernel.ceiling.name], _label(kernel.name, len(kernels)))
        for kernel, key in zip(kernels, chain(_KEYS, repeat("•")), strict=False)
    ]
    rows: list[list[str | Text]] = [
        [Text.assemble((mark.glyph, mark.style), " ", name), ceiling.name, *_figures(point, ceiling)]
        for mark, (name, point, ceiling) in zip(marks, kernels, strict=True)
    ]
    headers = ("Kernel", "Roof", *_headers("FLOP"))
    page: Page = [Drawing(partial(draw_roofline, roofs, marks, "FLOP")), Grid(headers, rows, "llrrrl", names=0)]
    if len(kernels) > _MOST_NAMED:
        page.insert(1, note("Each kernel is drawn as its key in the table below, and a star is several in one place."))
    page += _ceiling_table(roofs, "FLOP")
    if unplaced:
        names = ", ".join(unplaced[:_MOST_NAMED]) + ", …" * (len(unplaced) > _MOST_NAMED)
        page.append(Prose(""))
        page.append(note(f"{counted(len(unplaced), 'kernel')} with no measured arithmetic or DRAM traffic: {names}"))
    return page


def _against_dram(launch: Launch) -> Iterator[tuple[Rates, Rates]]:
    for item in (item for section in launch.sections for item in section.body if isinstance(item, Roofline)):
        for chart in charts(item, launch):
            for index, point in enumerate(chart.points):
                if (ceiling := chart.ceiling_over(index)) and ceiling.memory == "DRAM":
                    yield point, ceiling._replace(name=chart.operation or precision(item.label) or ceiling.name)


def _label(name: str, kernels: int) -> str:
    return "" if kernels > _MOST_NAMED else shorten(name, _LONGEST_LABEL)


def _chart_page(chart: Chart, old: Chart | None, unit: str) -> Page:
    ceilings = [ceiling for ceiling in chart.ceilings if ceiling.plottable]
    before = {point.name: (point, old.ceiling_over(index)) for index, point in enumerate(old.points)} if old else {}
    marks, old_marks = [], []
    rows: list[list[str | Text]] = []
    for index, point in enumerate(chart.points):
        glyph, colour = _GLYPHS[index % len(_GLYPHS)], COLOURS[index % len(COLOURS)]
        was, old_ceiling = before.get(point.name, (None, None))
        if point.work == 0 and not (was and was.work):
            continue
        marks.append(Mark(point, glyph, colour, point.name))
        rows.append([Text.assemble((glyph, colour), " ", point.name), *_figures(point, chart.ceiling_over(index))])
        if was:
            old_marks.append(Mark(was, "○", colour))
            rows.append([muted("○ baseline"), *map(muted, _figures(was, old_ceiling))])
            changes = [_change(was.intensity, point.intensity), _change(was.work, point.work)]
            rows.append([muted("  change"), *changes, "", ""])
    plotted = [mark for mark in (*marks, *old_marks) if mark.point.plottable]
    if not ceilings and not plotted:
        return []
    page: Page = [Drawing(partial(draw_roofline, ceilings, plotted, unit))]
    if rows:
        page.append(Grid(("Achieved", *_headers(unit)), rows, "lrrrl"))
    elif chart.points:
        page.append(note("This launch did no arithmetic of this kind, so it has no point on the chart."))
    return page + _ceiling_table(ceilings, unit)


def _ceiling_table(ceilings: Iterable[Rates], unit: str) -> Page:
    peaks = [
        [roof.name, brief(roof.work, f"{unit}/s"), brief(roof.traffic, "byte/s"), _intensity(roof.intensity)]
        for roof in ceilings
    ]
    return [Prose(""), Grid(("Ceiling", "Peak", "Bandwidth", "Ridge"), peaks, "lrrr")] if peaks else []


def _headers(unit: str) -> tuple[str, ...]:
    return f"{unit}/B", f"{unit}/s", "Of roof", "Limit"


def _figures(point: Rates, ceiling: Rates | None) -> list[str]:
    measured = [_intensity(point.intensity), brief(point.work)]
    if not (ceiling and point.plottable and point.intensity):
        return [*measured, UNKNOWN, ""]
    limit = ceiling.limit(point.intensity)
    share = ratio(point.work, limit, 100)
    return [
        *measured,
        "<0.1%" if share and share < 0.05 else percent(share),
        "neither" if (share or 0) < _NEAR_ROOF_PCT else "compute" if limit == ceiling.work else "memory",
    ]


def _intensity(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"


def _change(before: float | None, after: float | None) -> Text:
    return change(Reading("", "", before), Reading("", "", after))
