"""The metrics that matter most, by subject and with readable labels."""

from dataclasses import replace

from ..model import DURATION, Launch, Metric, MetricRef, Metrics, Section
from ..model.units import unit_of
from .derived import ExtendedMetrics, with_derived

CATCH_ALL = "section0"
_ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
_ACTIVE = ".avg.pct_of_peak_sustained_active"
_LABELS = {
    "compute": {
        DURATION: "Duration",
        "gpc__cycles_elapsed.max": "Elapsed cycles",
        f"sm__throughput{_ELAPSED}": "Compute throughput",
        f"gpu__compute_memory_throughput{_ELAPSED}": "Memory throughput",
        f"l1tex__throughput{_ACTIVE}": "L1 throughput",
        f"lts__throughput{_ELAPSED}": "L2 throughput",
        f"gpu__dram_throughput{_ELAPSED}": "DRAM throughput",
        "launch__waves_per_multiprocessor": "Waves per SM",
    },
    "roofline": {
        "dram__bytes.sum": "DRAM traffic",
        "smsp__inst_executed.sum": "Warp instructions executed",
        "ncutui__instructions_per_byte": "Warp instructions per DRAM byte",
        "sm__sass_thread_inst_executed_op_integer_pred_on.sum.peak_sustained": "Peak integer instructions",
    },
    "memory": {
        "l1tex__t_sector_hit_rate.pct": "L1 hit rate",
        "lts__t_sector_hit_rate.pct": "L2 hit rate",
        "ncutui__l2_load_hit_rate": "L2 load hit rate",
        f"sm__memory_throughput{_ELAPSED}": "Memory pipes busy",
        **{f"smsp__sass_inst_executed_op_memory_{bits}b.sum": f"{bits}-bit accesses" for bits in (8, 16, 32, 64, 128)},
        **{
            name: f"{space.title()} {verb} {noun}"
            for space in ("global", "local")
            for op, verb in (("ld", "load"), ("st", "store"))
            for name, noun in (
                (f"l1tex__t_requests_pipe_lsu_mem_{space}_op_{op}.sum", "requests"),
                (f"l1tex__t_sectors_pipe_lsu_mem_{space}_op_{op}.sum", "sectors"),
                (f"ncutui__{space}_{verb}_sectors_per_request", "sectors per request"),
            )
        },
        "lts__t_requests_srcunit_tex_op_read.sum": "L2 load requests",
        "lts__t_sectors_srcunit_tex_op_read.sum": "L2 load sectors",
        "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum": "L2 load sectors that hit",
        "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum": "L2 load sectors that missed",
        "lts__t_requests_srcunit_tex_op_write.sum": "L2 store requests",
        "lts__t_sectors_srcunit_tex_op_write.sum": "L2 store sectors",
    },
    "occupancy": {
        "sm__maximum_warps_per_active_cycle_pct": "Theoretical occupancy",
        f"sm__warps_active{_ACTIVE}": "Achieved occupancy",
        "sm__maximum_warps_avg_per_active_cycle": "Theoretical warps per SM",
        "sm__warps_active.avg.per_cycle_active": "Achieved warps per SM",
        "launch__occupancy_limit_registers": "Blocks that registers allow",
        "launch__occupancy_limit_shared_mem": "Blocks that shared memory allows",
        "launch__occupancy_limit_warps": "Blocks that warp slots allow",
        "launch__occupancy_limit_blocks": "Blocks that block slots allow",
    },
    "instruction": {
        "smsp__inst_executed.sum": "Warp instructions executed",
        "smsp__inst_issued.sum": "Warp instructions issued",
        "smsp__inst_executed.avg": "Executed per scheduler",
        "smsp__inst_issued.avg": "Issued per scheduler",
    },
    "scheduler": {
        "smsp__warps_active.avg.peak_sustained": "Warp slots per scheduler",
        "smsp__maximum_warps_avg_per_active_cycle": "Theoretical warps per scheduler",
        "smsp__warps_active.avg.per_cycle_active": "Active warps per scheduler",
        "smsp__warps_eligible.avg.per_cycle_active": "Ready warps per scheduler",
        "smsp__issue_active.avg.per_cycle_active": "Warps issued per cycle",
        f"smsp__issue_active{_ACTIVE}": "Cycles with an issue",
        f"smsp__issue_inst0{_ACTIVE}": "Cycles without an issue",
    },
    "branch": {
        "smsp__inst_executed_op_branch.sum": "Branch instructions",
        "smsp__sass_average_branch_targets_threads_uniform.pct": "Branches that did not diverge",
    },
}
GROUPS = {
    group: Section(group, group.title(), tuple(MetricRef(name, label) for name, label in labels.items()))
    for group, labels in _LABELS.items()
}


def with_groups(launch: Launch) -> Launch:
    """The launch with derived metrics, and with the groups as sections if the profiler gave it none to speak of."""
    if isinstance(launch.metrics, ExtendedMetrics):
        return launch
    metrics, sections = with_derived(launch.metrics), launch.sections
    if all(section.id == CATCH_ALL for section in sections):
        groups = [group for group in GROUPS.values() if _was_measured(group, metrics)]
        metrics.added |= {ref.name: missing(ref) for group in groups for ref in group.header if ref.name not in metrics}
        sections = (*groups, *sections)
    return replace(launch, metrics=metrics, load_sections=lambda: sections)


def missing(ref: MetricRef) -> Metric:
    return Metric(ref.name, None, unit_of(ref.name))


def _was_measured(group: Section, metrics: Metrics) -> bool:
    """Every launch has a duration and launch attributes, so those alone make no group worth showing."""
    counters = (ref.name for ref in group.header if ref.name != DURATION and "maximum_warps" not in ref.name)
    return any(name in metrics for name in counters if not name.startswith("launch__"))
