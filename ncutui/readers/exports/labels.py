"""The sections and metrics that ncu's labels stand for.

A label that means different metrics in different versions (SM Busy, Issue Slots Busy) is left out.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...metrics.catalogue.scheduler import stall_cycles
from ...metrics.families import RAW_NAME

_ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
_ACTIVE = ".avg.pct_of_peak_sustained_active"
_ROOFLINE = "GPU Speed Of Light Hierarchical Roofline Chart"

SECTION_TITLES = {
    "SpeedOfLight": "GPU Speed Of Light Throughput",
    "SpeedOfLight_RooflineChart": "GPU Speed Of Light Roofline Chart",
    "SpeedOfLight_HierarchicalDoubleRooflineChart": f"{_ROOFLINE} (Double Precision)",
    "SpeedOfLight_HierarchicalHalfRooflineChart": f"{_ROOFLINE} (Half Precision)",
    "SpeedOfLight_HierarchicalSingleRooflineChart": f"{_ROOFLINE} (Single Precision)",
    "SpeedOfLight_HierarchicalTensorRooflineChart": f"{_ROOFLINE} (Tensor Core)",
    "PmSampling": "PM Sampling",
    "ComputeWorkloadAnalysis": "Compute Workload Analysis",
    "MemoryWorkloadAnalysis": "Memory Workload Analysis",
    "MemoryWorkloadAnalysis_Chart": "Memory Workload Analysis Chart",
    "MemoryWorkloadAnalysis_Tables": "Memory Workload Analysis Tables",
    "SchedulerStats": "Scheduler Statistics",
    "WarpStateStats": "Warp State Statistics",
    "InstructionStats": "Instruction Statistics",
    "Nvlink": "NVLink",
    "Nvlink_Topology": "NVLink Topology",
    "Nvlink_Tables": "NVLink Tables",
    "NumaAffinity": "NUMA Affinity",
    "LaunchStats": "Launch Statistics",
    "Occupancy": "Occupancy",
    "WorkloadDistribution": "GPU and Memory Workload Distribution",
    "SourceCounters": "Source Counters",
}
_SECTION_IDS = {title: key for key, title in SECTION_TITLES.items()} | {"GPU Speed Of Light": "SpeedOfLight"}

# By section. Where a metric has had several labels, `|` parts them, the present one first.
_METRICS = {
    "SpeedOfLight": {
        "Duration": "gpu__time_duration.sum",
        "Elapsed Cycles": "gpc__cycles_elapsed.max",
        "SM Active Cycles": "sm__cycles_active.avg",
        "SM Frequency": "gpc__cycles_elapsed.avg.per_second",
        "DRAM Frequency|Memory Frequency": "dram__cycles_elapsed.avg.per_second",
        "Compute (SM) Throughput|Compute (SM) [%]|SM [%]|SOL SM": f"sm__throughput{_ELAPSED}",
        "Memory Throughput|Memory [%]|SOL Memory": f"gpu__compute_memory_throughput{_ELAPSED}",
        "DRAM Throughput|SOL DRAM|SOL FB": f"gpu__dram_throughput{_ELAPSED}",
        "L1/TEX Cache Throughput|SOL L1/TEX Cache": f"l1tex__throughput{_ACTIVE}",
        "L2 Cache Throughput|SOL L2 Cache|SOL L2": f"lts__throughput{_ELAPSED}",
    },
    "PmSampling": {
        "Maximum Sampling Interval": "profiler__pmsampler_interval_time",
        "Maximum Buffer Size": "profiler__pmsampler_buffer_size_bytes",
        "# Pass Groups": "profiler__pmsampler_pass_groups",
    },
    "ComputeWorkloadAnalysis": {
        "Executed Ipc Elapsed": "sm__inst_executed.avg.per_cycle_elapsed",
        "Executed Ipc Active": "sm__inst_executed.avg.per_cycle_active",
        "Issued Ipc Active": "sm__inst_issued.avg.per_cycle_active",
    },
    "MemoryWorkloadAnalysis": {
        "Memory Throughput": "dram__bytes.sum.per_second",
        "Mem Busy": f"gpu__compute_memory_access_throughput{_ELAPSED}",
        "Max Bandwidth": f"gpu__compute_memory_request_throughput{_ELAPSED}",
        "Mem Pipes Busy": f"sm__memory_throughput{_ELAPSED}",
        "L1/TEX Hit Rate|L1 Hit Rate": "l1tex__t_sector_hit_rate.pct",
        "L2 Hit Rate": "lts__t_sector_hit_rate.pct",
        "L2 Persisting Size": "launch__persisting_l2_cache_size",
        "Local Memory Spilling Requests": "derived__local_spilling_requests",
        "Local Memory Spilling Request Overhead": "derived__local_spilling_requests_pct",
    },
    "SchedulerStats": {
        "Active Warps Per Scheduler": "smsp__warps_active.avg.per_cycle_active",
        "Eligible Warps Per Scheduler": "smsp__warps_eligible.avg.per_cycle_active",
        "Issued Warp Per Scheduler": "smsp__issue_active.avg.per_cycle_active",
        "One or More Eligible": f"smsp__issue_active{_ACTIVE}",
        "No Eligible": f"smsp__issue_inst0{_ACTIVE}",
    },
    "WarpStateStats": {
        "Warp Cycles Per Issued Instruction": "smsp__average_warp_latency_per_inst_issued.ratio",
        "Warp Cycles Per Executed Instruction": "smsp__average_warps_active_per_inst_executed.ratio",
        "Avg. Active Threads Per Warp": "smsp__thread_inst_executed_per_inst_executed.ratio",
        "Avg. Not Predicated Off Threads Per Warp": "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio",
    },
    "InstructionStats": {
        "Executed Instructions": "smsp__inst_executed.sum",
        "Issued Instructions": "smsp__inst_issued.sum",
        "Avg. Executed Instructions Per Scheduler": "smsp__inst_executed.avg",
        "Avg. Issued Instructions Per Scheduler": "smsp__inst_issued.avg",
    },
    "LaunchStats": {
        "Grid Size": "launch__grid_size",
        "Block Size": "launch__block_size",
        "Cluster Size": "launch__cluster_size",
        "Cluster Scheduling Policy": "launch__cluster_scheduling_policy",
        "Threads": "launch__thread_count",
        "Waves Per SM": "launch__waves_per_multiprocessor",
        "Registers Per Thread": "launch__registers_per_thread",
        "Static Shared Memory Per Block": "launch__shared_mem_per_block_static",
        "Dynamic Shared Memory Per Block": "launch__shared_mem_per_block_dynamic",
        "Driver Shared Memory Per Block": "launch__shared_mem_per_block_driver",
        "Shared Memory Configuration Size": "launch__shared_mem_config_size",
        "Function Cache Configuration": "launch__func_cache_config",
        "Stack Size": "launch__stack_size",
        "Uses Green Context": "launch__uses_green_context",
        "# SMs": "launch__sm_count",
        "# TPCs": "launch__tpc_count",
        "Enabled TPC IDs": "launch__tpc_enabled",
    },
    "Occupancy": {
        "Theoretical Occupancy": "sm__maximum_warps_per_active_cycle_pct",
        "Theoretical Active Warps per SM": "sm__maximum_warps_avg_per_active_cycle",
        "Achieved Occupancy": f"sm__warps_active{_ACTIVE}",
        "Achieved Active Warps Per SM": "sm__warps_active.avg.per_cycle_active",
        "Block Limit Registers": "launch__occupancy_limit_registers",
        "Block Limit Shared Mem": "launch__occupancy_limit_shared_mem",
        "Block Limit Warps": "launch__occupancy_limit_warps",
        "Block Limit SM": "launch__occupancy_limit_blocks",
        "Block Limit Barriers": "launch__occupancy_limit_barriers",
        "Cluster Occupancy": "launch__occupancy_cluster_pct",
        "Overall GPU Occupancy": "launch__occupancy_cluster_gpu_pct",
        "Max Active Clusters": "launch__cluster_max_active",
        "Max Cluster Size": "launch__cluster_max_potential_size",
    },
    "WorkloadDistribution": {
        "Average SM Active Cycles": "sm__cycles_active.avg",
        "Total SM Elapsed Cycles": "sm__cycles_elapsed.sum",
        "Average SMSP Active Cycles": "smsp__cycles_active.avg",
        "Total SMSP Elapsed Cycles": "smsp__cycles_elapsed.sum",
        "Average L1 Active Cycles": "l1tex__cycles_active.avg",
        "Total L1 Elapsed Cycles": "l1tex__cycles_elapsed.sum",
        "Average L2 Active Cycles": "lts__cycles_active.avg",
        "Total L2 Elapsed Cycles": "lts__cycles_elapsed.sum",
        "Average DRAM Active Cycles": "dram__cycles_active.avg",
        "Total DRAM Elapsed Cycles": "dram__cycles_elapsed.sum",
    },
    "SourceCounters": {
        "Branch Instructions": "smsp__inst_executed_op_branch.sum",
        "Branch Instructions Ratio": "derived__smsp__inst_executed_op_branch_pct",
        "Branch Efficiency": "smsp__sass_average_branch_targets_threads_uniform.pct",
        "Avg. Divergent Branches": "smsp__sass_branch_targets_threads_divergent.avg",
    },
}
_NAMES = {
    (section, label): name
    for section, metrics in _METRICS.items()
    for labels, name in metrics.items()
    for label in labels.split("|")
}
_PRESENT_LABELS = {
    (section, name): labels.split("|")[0] for section, metrics in _METRICS.items() for labels, name in metrics.items()
}
_SECTIONS_BY_LABEL = {label: section for section, label in reversed(_NAMES)}
_RAW_NAME = re.compile(RAW_NAME)
_NAME = re.compile(r"[A-Za-z0-9.:]*_[\w.:]*")
_STALL = re.compile(r"Stall (.+)|Selected")
_NOT_A_WORD = re.compile(r"[\W_]+")


class Identity(NamedTuple):
    """Which metric a printed label stands for."""

    name: str
    label: str
    is_ncu_name: bool = True
    """Whether ncu knows it by that name. If not, the name is made up from where the label stands."""


@lru_cache(maxsize=1024)
def section_id(title: str) -> str:
    """Return the ID of the section with this title. For one that we do not know, the title stands in."""
    return _SECTION_IDS.get(title, title)


def section_of(label: str, unit: str) -> str:
    """Return the ID of the section that a label belongs to, or an empty string if it is not known."""
    if label == "Memory Throughput" and "byte" in unit:
        return "MemoryWorkloadAnalysis"
    return _SECTIONS_BY_LABEL.get(label, "")


@lru_cache(maxsize=8192)
def is_known(label: str) -> bool:
    """Return whether this is one of ncu's labels or names for a metric."""
    return label in _SECTIONS_BY_LABEL or (len(label) < 200 and bool(_RAW_NAME.fullmatch(label)))


def known_headers() -> Iterator[tuple[str, str, str]]:
    """Yield the section, name and label of each metric that has a place in a header."""
    for (section, name), label in _PRESENT_LABELS.items():
        yield section, name, label


def identify(section: str, table: str, printed: str) -> Identity:
    """Return the metric that is printed so in this section and table: by its name, its label, or both."""
    if _NAME.fullmatch(printed):
        return Identity(printed, _PRESENT_LABELS.get((section, printed), printed))

    label, _, bracketed = printed.rpartition(" (")
    if label and bracketed.endswith(")") and _NAME.fullmatch(bracketed[:-1]):  # --print-metric-name label-name
        return Identity(bracketed[:-1], label)

    stall = _STALL.fullmatch(printed)
    if stall and table.startswith("Warp State (All"):
        reason = _snake_case(stall[1] or printed)
        return Identity(stall_cycles(reason).name, printed)

    if not table and (section, printed) in _NAMES:
        return Identity(_NAMES[section, printed], printed)

    prefix = _snake_case(SECTION_TITLES.get(section, section)) or "printed"
    rest = _snake_case(f"{table} {printed}")
    return Identity(f"{prefix}__{rest}", printed, is_ncu_name=False)


def _snake_case(text: str) -> str:
    words = text.replace("%", " pct ").lower()
    return _NOT_A_WORD.sub("_", words).strip("_")
