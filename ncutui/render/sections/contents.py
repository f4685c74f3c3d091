"""What a section's page holds: its header table, then each item of its body."""

from collections.abc import Mapping, Sequence

from ...model import Instruction, Launch, MetricRef, Section
from ...model import section as model
from ..page import Heading, Page, Prose
from .bars import bar_chart, histogram
from .curves import line_charts
from .hot_spots import hot_spots
from .memory_chart import memory_chart
from .memory_tables import MEMORY_TABLES
from .readings import ordered, read
from .roofline import roofline
from .tables import by_kernel, metric_list, note, suffix_table
from .timeline import timeline
from .topology import numa_table, nvlink


def section_page(
    launch: Launch, section: Section, baseline: Launch | None = None, instructions: Mapping[int, Instruction] = {}
) -> Page:
    """Without the section's own heading. `instructions` lets hot spots show their line and SASS."""
    page = _table(section.header, launch, baseline) + by_kernel(launch, section.header)
    curves = [item for item in section.body if isinstance(item, model.LineChart)]
    for item in section.body:
        if isinstance(item, model.LineChart):
            page += line_charts(curves, launch, baseline) if item is curves[0] else []
            continue
        blocks = _item(item, launch, baseline, instructions) or _undrawn(item, section, launch, baseline)
        apart = bool(page) and not isinstance(item, model.Timeline)
        page += [Heading(item.label), *blocks] if item.label else [Prose("")] * apart + blocks
    return page or _table(section.other_metrics, launch, baseline) or [_nothing(section)]


def _item(item: model.Item, launch: Launch, baseline: Launch | None, instructions: Mapping[int, Instruction]) -> Page:
    """Empty if there is nothing to draw it from."""
    match item:
        case model.Table(label, metrics, ordering) if _is_breakdown(item):
            return bar_chart(model.BarChart(label, metrics, model.Axis(high=100), ordering), launch, baseline)
        case model.Table(_, metrics, ordering):
            return _table(metrics, launch, baseline, ordering)
        case model.SuffixTable():
            return suffix_table(item, launch, baseline)
        case model.HotSpotTable():
            return hot_spots(item, launch, baseline, instructions)
        case model.BarChart():
            return bar_chart(item, launch, baseline)
        case model.Histogram():
            return histogram(item, launch, baseline)
        case model.Roofline():
            return roofline(item, launch, baseline)
        case model.Timeline():
            return timeline(item, launch, baseline)
        case model.BuiltIn("memory_chart"):
            return memory_chart(launch, baseline)
        case model.BuiltIn(kind) if kind in MEMORY_TABLES:
            return MEMORY_TABLES[kind].page(launch, baseline)
        case model.BuiltIn(kind) if kind.startswith("nvlink_"):
            return nvlink(kind, launch, baseline)
        case model.BuiltIn("numa_table"):
            return numa_table(launch)
    return []


def _is_breakdown(table: model.Table) -> bool:
    return all(ref.name.startswith("breakdown:") and ".pct" in ref.name for ref in table.metrics)


def _table(
    refs: Sequence[MetricRef], launch: Launch, baseline: Launch | None, ordering: model.Ordering | None = None
) -> Page:
    return metric_list(ordered(read(launch, refs), ordering), read(baseline, refs) if baseline else None)


def _undrawn(item: model.Item, section: Section, launch: Launch, baseline: Launch | None) -> Page:
    """Says why an item is not drawn, and lists what there is of its metrics."""
    refs = [item.metric] if isinstance(item, model.Histogram) else getattr(item, "metrics", ())
    foreign = isinstance(item, model.BuiltIn) and item.kind in ("unknown", "graphics")
    named = refs or (section.other_metrics if isinstance(item, model.BuiltIn) else ())
    listed = _table([ref._replace(optional=True) for ref in named], launch, baseline)
    if foreign:
        return [note("ncutui cannot draw this item." + " These are its metrics." * bool(listed)), *listed]
    return [_nothing(section, launch), *listed]


def _nothing(section: Section, launch: Launch | None = None) -> Prose:
    if launch and launch.kind != "kernel":
        return note(
            f"The report has no figures for this. ncu collects less for a {launch.kind}: try --replay-mode kernel."
        )
    if not section.id:
        return note(section.description or "This section is empty.")
    why = "its counters were not collected, or failed" if launch else "it defines no metrics for this GPU"
    return note(f"Nothing to show: {why}. Profile with ncu --section {section.id}, or --set full.")
