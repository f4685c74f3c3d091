"""The metrics that matter most, by subject."""

from dataclasses import replace

from ..model import Launch, Metric, MetricRef, Metrics, Section
from ..model.units import unit_of
from .catalogue import compute, memory, scheduler, timing
from .catalogue import launch as occupancy
from .catalogue.memory import LOAD, STORE
from .derived import ExtendedMetrics, with_derived
from .families import is_counter

CATCH_ALL = "section0"
"""The section in which ncu lists the metrics that were asked for by name."""

_L1_ACCESSES = [
    table[access]
    for access in memory.L1_REQUESTS
    for table in (memory.L1_REQUESTS, memory.L1_SECTORS, memory.SECTORS_PER_REQUEST)
]
_MEMBERS = {
    "compute": (
        timing.DURATION,
        timing.ELAPSED_CYCLES,
        compute.COMPUTE_THROUGHPUT,
        memory.MEMORY_THROUGHPUT,
        memory.L1_THROUGHPUT_WHILE_ACTIVE,
        memory.L2_THROUGHPUT,
        memory.DRAM_THROUGHPUT,
        occupancy.WAVES,
    ),
    "roofline": (
        memory.DRAM_BYTES,
        compute.INSTRUCTIONS,
        memory.INSTRUCTIONS_PER_BYTE,
        compute.PEAK_INTEGER_INSTRUCTIONS,
    ),
    "memory": (
        memory.L1_HIT_RATE,
        memory.L2_HIT_RATE,
        memory.L2_LOAD_HIT_RATE,
        compute.MEMORY_PIPES_THROUGHPUT,
        *memory.ACCESSES_BY_BITS.values(),
        *_L1_ACCESSES,
        memory.L2_REQUESTS[LOAD],
        memory.L2_SECTORS[LOAD],
        memory.L2_LOAD_HITS,
        memory.L2_LOAD_MISSES,
        memory.L2_REQUESTS[STORE],
        memory.L2_SECTORS[STORE],
    ),
    "occupancy": (
        occupancy.THEORETICAL_OCCUPANCY,
        occupancy.ACHIEVED_OCCUPANCY,
        occupancy.THEORETICAL_WARPS,
        occupancy.ACHIEVED_WARPS,
        occupancy.BLOCKS_BY_REGISTERS,
        occupancy.BLOCKS_BY_SHARED_MEMORY,
        occupancy.BLOCKS_BY_WARP_SLOTS,
        occupancy.BLOCKS_BY_BLOCK_SLOTS,
    ),
    "instruction": (
        compute.INSTRUCTIONS,
        compute.INSTRUCTIONS_ISSUED,
        compute.INSTRUCTIONS_PER_SCHEDULER,
        compute.ISSUED_PER_SCHEDULER,
    ),
    "scheduler": (
        scheduler.SCHEDULER_WARP_SLOTS,
        scheduler.SCHEDULER_THEORETICAL_WARPS,
        scheduler.SCHEDULER_ACTIVE_WARPS,
        scheduler.SCHEDULER_READY_WARPS,
        scheduler.WARPS_ISSUED_PER_CYCLE,
        scheduler.CYCLES_WITH_ISSUE,
        scheduler.CYCLES_WITHOUT_ISSUE,
    ),
    "branch": (
        compute.BRANCHES,
        compute.UNIFORM_BRANCHES,
    ),
}

GROUPS = {
    group: Section(group, group.title(), tuple(MetricRef(member.name, member.label) for member in members))
    for group, members in _MEMBERS.items()
}


def with_groups(launch: Launch) -> Launch:
    """Return the launch with derived metrics, and with the groups as its sections if it has none to speak of."""
    if isinstance(launch.metrics, ExtendedMetrics):
        return launch
    metrics = with_derived(launch.metrics)
    sections = launch.sections
    if all(section.id == CATCH_ALL for section in sections):
        groups = [group for group in GROUPS.values() if _was_measured(group, metrics)]
        absent = [ref for group in groups for ref in group.header if ref.name not in metrics]
        metrics.added |= {ref.name: missing(ref) for ref in absent}
        sections = (*groups, *sections)
    return replace(launch, metrics=metrics, load_sections=lambda: sections)


def missing(ref: MetricRef) -> Metric:
    """Return a stand-in, without a value, for a metric that was not collected."""
    return Metric(ref.name, None, unit_of(ref.name))


def _was_measured(group: Section, metrics: Metrics) -> bool:
    """Return whether any of a group's counters was collected. Every launch has a duration."""
    names = [ref.name for ref in group.header if ref.name != timing.DURATION.name]
    return any(name in metrics for name in names if is_counter(name))
