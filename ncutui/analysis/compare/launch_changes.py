"""What changed between two launches besides their time: metrics, findings and the opcode mix."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...model import DURATION, Launch, Severity
from ..engine.assessment import Assessment, Problem
from ..kernel.stalls import explain_stall
from ..kernel.utilisation import COMPUTE_THROUGHPUT, MEMORY_THROUGHPUT
from .pairs import CYCLES

OPCODES = "sass__inst_executed_per_opcode"
_INSTRUCTIONS = "smsp__inst_executed.sum"
_L2_SECTORS = "lts__t_sectors.sum"
_WARP_LATENCY = "smsp__average_warp_latency_per_inst_issued.ratio"
_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts.sum"
_SAMPLES = "smsp__pcsamp_sample_count"
_STALL = re.compile(r"smsp__average_warps_issue_stalled_(?!(not_)?selected)\w+_per_issue_active\.ratio")
_SAMPLED_STALL = re.compile(r"smsp__pcsamp_warps_issue_stalled_(?!(not_)?selected)\w+(?<!_not_issued)")
_UNTELLING = re.compile(
    r"^(device|profiler|nvlink|numa)__|__cycles_elapsed|_(id|launch_count)$|^launch__(function_pcs|\w+_dim_)"
)
_PERCENT_SCALE = 100
_NOTABLE = 0.05

# Metrics that explain a change, each with what it is small against: ten times the bank conflicts mean nothing while
# they are few beside the accesses. Of the other thousand or so, most restate these.
_TELLING: dict[str, tuple[str, str | float]] = {
    "derived__memory_l2_theoretical_sectors_global_excessive": ("Excessive L2 sectors", _L2_SECTORS),
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum": ("Shared memory bank conflicts", _WAVEFRONTS),
    "memory_l2_theoretical_sectors_local": ("Local memory sectors", _L2_SECTORS),
    "launch__grid_size": ("Blocks in the grid", 0),
    "launch__block_size": ("Threads per block", 0),
    "launch__registers_per_thread": ("Registers per thread", 128),
    "launch__shared_mem_per_block_static": ("Static shared memory per block", 32768),
    "launch__shared_mem_per_block_dynamic": ("Dynamic shared memory per block", 32768),
    _INSTRUCTIONS: ("Instructions executed", 0),
    "smsp__thread_inst_executed_per_inst_executed.ratio": ("Active threads per warp", 32),
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum": ("Global load requests", _WAVEFRONTS),
    _L2_SECTORS: ("L2 sectors", 0),
    "dram__bytes_read.sum": ("DRAM bytes read", 1 << 22),
    "dram__bytes_write.sum": ("DRAM bytes written", "dram__bytes_read.sum"),
    COMPUTE_THROUGHPUT: ("Compute throughput", _PERCENT_SCALE),
    MEMORY_THROUGHPUT: ("Memory throughput", _PERCENT_SCALE),
    "l1tex__throughput.avg.pct_of_peak_sustained_active": ("L1 throughput", _PERCENT_SCALE),
    "lts__throughput.avg.pct_of_peak_sustained_elapsed": ("L2 throughput", _PERCENT_SCALE),
    "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": ("DRAM throughput", _PERCENT_SCALE),
    "l1tex__t_sector_hit_rate.pct": ("L1 hit rate", _PERCENT_SCALE),
    "lts__t_sector_hit_rate.pct": ("L2 hit rate", _PERCENT_SCALE),
    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active": ("FP64 pipe busy", _PERCENT_SCALE),
    "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active": ("Tensor pipe busy", _PERCENT_SCALE),
    "smsp__issue_active.avg.pct_of_peak_sustained_active": ("Issue slots used", _PERCENT_SCALE),
    "sm__maximum_warps_per_active_cycle_pct": ("Theoretical occupancy", _PERCENT_SCALE),
    "sm__warps_active.avg.pct_of_peak_sustained_active": ("Achieved occupancy", _PERCENT_SCALE),
}


class Moved(NamedTuple):
    name: str
    label: str
    unit: str
    before: float
    after: float
    weight: float
    """From 0 to 1: the change beside the larger value, or beside what the metric is small against."""


def per_launch(launch: Launch, name: str) -> float | None:
    """A metric of one launch, where a profiler may have added up several."""
    value = launch.metrics.number(name)
    is_total = launch.count > 1 and (name.endswith(".sum") or name.startswith("smsp__pcsamp"))
    return value / launch.count if is_total and value is not None else value


def moved_metrics(before: Launch, after: Launch) -> list[Moved]:
    """Those that changed notably, the most first."""
    moved = []
    for name, label, against in _candidates(before, after):
        old, new = per_launch(before, name), per_launch(after, name)
        if old is not None and new is not None and old != new:
            scales = [
                per_launch(side, against) or 0 if isinstance(against, str) else against for side in (before, after)
            ]
            weight = abs(new - old) / max(abs(old), abs(new), *scales)
            moved.append(Moved(name, label, after.metrics[name].unit, old, new, weight))
    return sorted((metric for metric in moved if metric.weight >= _NOTABLE), key=lambda metric: -metric.weight)


def changed_problems(before: Assessment, after: Assessment) -> tuple[list[Problem], list[Problem]]:
    """Those that went away and those that appeared, as far as both profiles could have shown them."""
    return _only_in(before, after), _only_in(after, before)


def executed_opcodes(launch: Launch) -> Mapping[str, float]:
    return {str(opcode): count for opcode, count in launch.metrics.instances(OPCODES).numbers().items()}


def _candidates(before: Launch, after: Launch) -> Iterator[tuple[str, str, str | float]]:
    shared = [name for name in after.metrics if name in before.metrics and name not in (DURATION, CYCLES)]
    yield from ((name, *_TELLING[name]) for name in _TELLING if name in shared)
    is_counted = _WARP_LATENCY in shared
    stall, total, noun = (_STALL, _WARP_LATENCY, "cycles") if is_counted else (_SAMPLED_STALL, _SAMPLES, "samples")
    for name in filter(stall.fullmatch, shared):
        yield name, f"Stall {noun}: {explain_stall(name).cause}", total
    if COMPUTE_THROUGHPUT not in shared:  # The user chose the metrics, or another profiler did.
        for name in shared:
            if name not in _TELLING and not _UNTELLING.search(name) and not stall.fullmatch(name):
                yield name, name, _PERCENT_SCALE if after.metrics[name].unit == "%" else 0


def _only_in(one: Assessment, other: Assessment) -> list[Problem]:
    """A finding is no news if the other profile lacks the metrics or the stored findings that would show it."""
    present = {(found.rule, found.title) for found in other.findings if found.severity >= Severity.OPTIMIZATION}
    skipped = {rule.rule for rule in other.skipped}
    sections = {section.id for section in other.launch.sections} if other.launch.findings else set()

    def is_news(problem: Problem) -> bool:
        lead = problem.lead
        if lead.severity < Severity.OPTIMIZATION or problem.is_capture_note:
            return False
        if lead.origin == "report":
            could_show = lead.section in sections if lead.section else bool(other.launch.findings)
        else:
            could_show = lead.rule not in skipped
        return could_show and (lead.rule, lead.title) not in present

    return [problem for problem in one.problems() if is_news(problem)]
