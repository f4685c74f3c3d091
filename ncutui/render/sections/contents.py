"""What a section's page holds: its header table, then each item of its body."""

from collections.abc import Mapping, Sequence

from ...analysis.compare.baselines import NO_BASELINES, Baselines
from ...analysis.kernel.readings import ordered, read
from ...metrics.catalogue.naming import is_percentage
from ...model import Instruction, Launch, MetricRef, Section
from ...model import section as model
from ..page import Heading, Page, Prose, blank_line, note
from .bars import bar_chart, histogram
from .curves import line_charts
from .hot_spots import hot_spots
from .matrix import by_kernel, suffix_table
from .memory_chart import memory_chart
from .memory_tables import MEMORY_TABLES, memory_table
from .metric_list import metric_list
from .pm_sampling import pm_sampling
from .roofline import roofline
from .topology import numa_table, nvlink

_FOREIGN_KINDS = ("unknown", "graphics")


def section_page(
    launch: Launch,
    section: Section,
    baselines: Baselines[Launch] = NO_BASELINES,
    instructions: Mapping[int, Instruction] = {},
) -> Page:
    """Return a section without its heading. `instructions` lets hot spots show their line and SASS."""
    page = _table(section.header, launch, baselines) + by_kernel(launch, section.header)
    curves = [item for item in section.body if isinstance(item, model.LineChart)]
    for item in section.body:
        if isinstance(item, model.LineChart):
            if item is curves[0]:  # They are drawn together.
                page += line_charts(curves, launch, baselines.previous)
            continue
        if item.label:
            page.append(Heading(item.label))
        elif page and not isinstance(item, model.Timeline):  # A timeline starts with a blank line of its own.
            page.append(blank_line())
        page += _item(item, launch, baselines, instructions) or _undrawn(item, section, launch, baselines)
    if not page:
        page = _table(section.other_metrics, launch, baselines)
    if not page:
        page = [_nothing_to_show(section, "it defines no metrics for this GPU")]
    return page


def _item(
    item: model.Item, launch: Launch, baselines: Baselines[Launch], instructions: Mapping[int, Instruction]
) -> Page:
    """Return an item's blocks, or none if there is nothing to draw it from."""
    match item:
        case model.Table(label, metrics, ordering) if _is_breakdown(item):
            return bar_chart(model.BarChart(label, metrics, model.Axis(high=100), ordering), launch, baselines)
        case model.Table(_, metrics, ordering):
            return _table(metrics, launch, baselines, ordering)
        case model.SuffixTable():
            return suffix_table(item, launch, baselines)
        case model.HotSpotTable():
            return hot_spots(item, launch, baselines, instructions)
        case model.BarChart():
            return bar_chart(item, launch, baselines)
        case model.Histogram():
            return histogram(item, launch, baselines)
        case model.Roofline():
            return roofline(item, launch, baselines)
        case model.Timeline():
            return pm_sampling(item, launch, baselines.previous)
        case model.BuiltIn("memory_chart"):
            return memory_chart(launch, baselines)
        case model.BuiltIn(kind) if kind in MEMORY_TABLES:
            return memory_table(MEMORY_TABLES[kind], launch, baselines)
        case model.BuiltIn(kind) if kind.startswith("nvlink_"):
            return nvlink(kind, launch, baselines)
        case model.BuiltIn("numa_table"):
            return numa_table(launch)
    return []


def _is_breakdown(table: model.Table) -> bool:
    return all(ref.name.startswith("breakdown:") and is_percentage(ref.name) for ref in table.metrics)


def _table(
    refs: Sequence[MetricRef], launch: Launch, baselines: Baselines[Launch], ordering: model.Ordering | None = None
) -> Page:
    readings = ordered(read(launch, refs), ordering)
    return metric_list(readings, baselines.map(lambda baseline: read(baseline, refs)))


def _undrawn(item: model.Item, section: Section, launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return why an item is not drawn, and what there is of its metrics."""
    refs = [ref._replace(optional=True) for ref in _metrics_of(item, section)]
    listed = _table(refs, launch, baselines)
    if isinstance(item, model.BuiltIn) and item.kind in _FOREIGN_KINDS:
        if listed:
            return [note("ncutui cannot draw this item. These are its metrics."), *listed]
        return [note("ncutui cannot draw this item.")]
    if launch.kind != "kernel":
        reason = f"The report has no figures for this. ncu collects less for a {launch.kind}: try --replay-mode kernel."
        return [note(reason), *listed]
    return [_nothing_to_show(section, "its counters were not collected, or failed"), *listed]


def _metrics_of(item: model.Item, section: Section) -> Sequence[MetricRef]:
    match item:
        case model.Histogram():
            return [item.metric]
        case model.BuiltIn():
            return item.metrics or section.other_metrics
        case model.Table() | model.HotSpotTable() | model.BarChart():
            return item.metrics
    return []


def _nothing_to_show(section: Section, why: str) -> Prose:
    if not section.id:
        return note(section.description or "This section is empty.")
    return note(f"Nothing to show: {why}. Profile with ncu --section {section.id}, or --set full.")
