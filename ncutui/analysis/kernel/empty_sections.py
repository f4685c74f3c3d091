"""The sections that every full profile has, but that say nothing of most launches."""

from ...metrics.catalogue.topology import NVLINK_COUNT
from ...model import Launch, Section
from ...model.section import BuiltIn, Item, Roofline
from .roofline import charts, was_counted
from .topology import numa_rows


def is_empty(section: Section, launch: Launch) -> bool:
    """Return whether a section is of NVLinks, NUMA nodes or arithmetic that the launch does not have."""
    if section.id.startswith("Nvlink"):
        return launch.get(NVLINK_COUNT) == 0
    if section.header:
        return False
    if any(map(_is_numa_table, section.body)):
        return len(numa_rows(launch)) < 2  # One GPU's place is among the launch's facts.
    rooflines = [item for item in section.body if isinstance(item, Roofline)]
    return bool(rooflines) and all(_has_no_work(roofline, launch) for roofline in rooflines)


def _is_numa_table(item: Item) -> bool:
    return isinstance(item, BuiltIn) and item.kind == "numa_table"


def _has_no_work(roofline: Roofline, launch: Launch) -> bool:
    """Return whether its work was counted as zero. A counter that is missing or failed is worth a page."""
    points = [point for chart in charts(roofline, launch) for point in chart.points]
    return was_counted(roofline, launch) and all(point.achieved.work == 0 for point in points)
