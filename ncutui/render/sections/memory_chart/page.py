"""The memory chart with its captions, in the form that fits the width."""

from functools import partial

from rich.text import Text

from ....analysis.compare.baselines import Baselines
from ....analysis.kernel.traffic import other_paths
from ....model import Launch
from ...layout import lay_out
from ...numbers import number
from ...page import Drawing, Grid, Heading, Line, Page, Prose, note
from ..metric_list import metric_list
from .across import draw_across
from .chart import BUSIEST_STYLE, Chart, whole_percent
from .down import draw_down

_ACROSS_FROM = 78
_DOWN_FROM = 36
_WIDEST_DOWN = 56
_LONGEST_LINK_CAPTION = 13
_LONGEST_UNIT_CAPTION = 9


def memory_chart(launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return the chart, its busiest link and the lesser paths, or nothing if no traffic was measured."""
    chart = Chart.of(launch, baselines.previous)
    if chart is None:
        return []
    page: Page = [Drawing(partial(_draw, chart), _as_table(chart))]
    if busiest := chart.busiest:
        route = f"{busiest.route.ends} ({busiest.route.name.lower()})"
        verdict = f"{route}, at {whole_percent(busiest.of_peak)} of its peak."
        page.append(Prose(Text.assemble(("Busiest link: ", BUSIEST_STYLE), verdict)))
    page.append(note("Arrows follow the data. A percentage on one is its share of that link's peak."))
    return page + _other_paths(launch, baselines)


def _other_paths(launch: Launch, baselines: Baselines[Launch]) -> Page:
    before = baselines.map(other_paths)
    used_before = {path.name for paths in before.by_letter.values() for path in paths if path.value}
    paths = [path for path in other_paths(launch) if path.value or path.name in used_before]
    if not paths:
        return []
    return [Heading("Other paths"), *metric_list(paths, before)]


def _draw(chart: Chart, width: int) -> list[Line]:
    if width < _DOWN_FROM or not _captions_fit(chart):
        return lay_out([_as_table(chart)], width)
    if width >= _ACROSS_FROM:
        lines = draw_across(chart, width)
    else:
        lines = draw_down(chart, min(width, _WIDEST_DOWN))
    return [Line(line) for line in lines]


def _captions_fit(chart: Chart) -> bool:
    """Return whether every caption fits its box or arrow, as all do unless the counters are damaged."""
    on_links = [len(caption.text) for link in chart.links for caption in chart.link_captions(link)]
    in_units = [len(caption.text) for unit in chart.units for caption in chart.unit_captions(unit)]
    return max(on_links) <= _LONGEST_LINK_CAPTION and max(in_units) <= _LONGEST_UNIT_CAPTION


def _as_table(chart: Chart) -> Grid:
    rows = []
    for link in chart.links:
        row = [f"{link.route.ends}: {link.route.name}", number(link.amount), link.unit, number(link.of_peak)]
        if chart.is_compared:
            row.append(number(chart.in_baseline(link).amount))
        rows.append(row)
    headers = ["Link", "Amount", "Unit", "% of peak"]
    if chart.is_compared:
        return Grid([*headers, "Baseline"], rows, "lrlrr")
    return Grid(headers, rows, "lrlr")
