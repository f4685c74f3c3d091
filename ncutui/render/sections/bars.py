"""Bar charts, and the histograms and breakdowns that are drawn as one."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from operator import methodcaller

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.arithmetic import ratio
from ...analysis.kernel.histogram import Bins
from ...analysis.kernel.readings import Reading, ordered, read, reading, stall_of
from ...model import Launch
from ...model.section import Axis, BarChart, Histogram
from .. import style
from ..numbers import number
from ..page import Drawing, Grid, Page, Prose, blank_line, note
from .bar_plot import Bar, BarPlot, draw_bars
from .cells import target

_EXPLAINED_SHARE = 0.01
_DEFAULT_BINS = 10
_MOST_BINS = 64


def bar_chart(chart: BarChart, launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return a bar for each metric or instance, and beneath them what each main stall reason means."""
    readings = _readings(chart, launch)
    if not readings:
        return []
    old_readings = baselines.map(lambda baseline: _readings(chart, baseline))
    readings = ordered(readings + _vanished(readings, old_readings.previous or ()), chart.ordering)
    page = _chart(readings, old_readings, chart.axis, fold_zeros=chart.ordering is not None)
    return page + _stall_glossary(readings)


def histogram(chart: Histogram, launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return a bar for each interval of values, which counts the metric's instances in it."""
    values = _instance_values(chart, launch)
    if not values:
        return []
    old_values = baselines.map(lambda baseline: _instance_values(chart, baseline))
    all_values = list(chain(values, *old_values.by_letter.values()))
    bins = Bins.covering(all_values, min(chart.bins or _DEFAULT_BINS, _MOST_BINS))
    whole = reading(launch, chart.metric)._replace(unit="")
    old_readings = old_values.map(partial(_binned, whole, bins))
    caption = chart.y_axis.label or "Instances"
    if chart.x_label:
        caption += f" by {chart.x_label}"
    return _chart(_binned(whole, bins, values), old_readings, Axis(caption), fold_zeros=False)


def _instance_values(chart: Histogram, launch: Launch) -> list[float]:
    return list(launch.metrics.instances(chart.metric.name).numbers().values())


def _binned(whole: Reading, bins: Bins, values: Sequence[float]) -> list[Reading]:
    labels = [f"{number(low)} to {number(high)}" for low, high in pairwise(bins.edges())]
    return [whole._replace(label=label, value=count) for label, count in zip(labels, bins.counts(values), strict=True)]


def _readings(chart: BarChart, launch: Launch) -> list[Reading]:
    """Return a reading for each bar, or none if no bar has a value."""
    readings = []
    for row in read(launch, chart.metrics):
        if row.parts.keys:
            readings += [row._replace(label=str(key), value=value) for key, value in zip(*row.parts, strict=True)]
        elif stall := stall_of(row.name):
            readings.append(row._replace(label=row.label.removeprefix("Stall "), description=stall.sentence))
        else:
            readings.append(row)
    if all(row.value is None for row in readings):
        return []
    return readings


def _vanished(readings: Sequence[Reading], old_readings: Sequence[Reading]) -> list[Reading]:
    """Return a zero for each instance that only the baseline has: an opcode that a fix removed is news."""
    labels = {row.label for row in readings}
    by_instance = {row.name for row in readings if row.parts.keys}
    return [row._replace(value=0) for row in old_readings if row.name in by_instance and row.label not in labels]


def _chart(readings: Sequence[Reading], old_readings: Baselines[list[Reading]], axis: Axis, fold_zeros: bool) -> Page:
    before = old_readings.map(lambda rows: {row.identity: row for row in rows})
    bars = [Bar(row, before.map(methodcaller("get", row.identity))) for row in readings]
    is_compared = any(bar.old_readings for bar in bars)
    folded = [bar for bar in bars if fold_zeros and bar.is_zero]
    shown = [bar for bar in bars if not (fold_zeros and bar.is_zero)]

    plot = BarPlot(shown, axis, is_compared)
    page: Page = [Drawing(partial(draw_bars, plot), _as_table(bars, is_compared))]
    if folded:
        page.append(note(f"At zero: {', '.join(bar.new.label for bar in folded)}."))
    return page


def _as_table(bars: Sequence[Bar], is_compared: bool) -> Grid:
    rows = [[bar.new.label, number(bar.new.value), bar.new.unit] for bar in bars]
    if not is_compared:
        return Grid(("", "Value", "Unit"), rows, "lrl")
    for row, bar in zip(rows, bars, strict=True):
        row += [number(old.value if old else None) for old in bar.baselines.by_letter.values()]
    baselines = bars[0].baselines
    titles = [baselines.title(letter) for letter in baselines.by_letter]
    return Grid(("", "Value", "Unit", *titles), rows, "lrl" + "r" * len(titles))


def _stall_glossary(readings: Sequence[Reading]) -> Page:
    stalls = [row for row in readings if stall_of(row.name) and row.number]
    whole = sum(row.number or 0 for row in stalls)
    entries: Page = []
    for row in stalls:
        fraction = ratio(row.number, whole) or 0
        if fraction >= _EXPLAINED_SHARE:
            title = (f"{row.label}, {fraction:.0%}. ", style.HEADING)
            entries.append(Prose(Text.assemble(title, row.description), target=target(row)))
    if not entries:
        return []
    return [blank_line(), *entries]
