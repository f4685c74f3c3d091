"""Warps hide each other's waits. Registers, shared memory or the block size may cap how many an SM holds."""

from collections.abc import Iterator
from math import ceil

from ncutui.analysis.kernel.shape import block_count, block_size, lanes_filled, sm_count
from ncutui.analysis.kernel.units import (
    BLOCK_LAUNCH,
    LANE_PIPES,
    TENSOR,
)
from ncutui.analysis.rule import Finding, FocusMetric, Gain, Relief, Subject, rule
from ncutui.metrics.catalogue import device
from ncutui.metrics.catalogue.launch import (
    ACHIEVED_WARPS,
    BLOCKS_BY_BLOCK_SLOTS,
    BLOCKS_BY_REGISTERS,
    BLOCKS_BY_SHARED_MEMORY,
    DRIVER_SHARED_MEMORY,
    DYNAMIC_SHARED_MEMORY,
    REGISTERS_PER_THREAD,
    SHARED_MEMORY_CARVEOUT,
    STATIC_SHARED_MEMORY,
    THEORETICAL_OCCUPANCY,
)
from ncutui.model import Kind

THEORETICAL = THEORETICAL_OCCUPANCY
WARP_SLOTS = device.WARP_SLOTS
LIMITS = {
    "registers": BLOCKS_BY_REGISTERS,
    "shared memory": BLOCKS_BY_SHARED_MEMORY,
    "block size": BLOCKS_BY_BLOCK_SLOTS,
}
FIRES_BELOW_PCT = 70
GOOD_BLOCK_SIZE = 256
REGISTERS_PER_SM = 65536
TENSOR_KERNEL = 0.05
"""The tensor pipe's load from which a kernel counts as built around it."""


@rule(
    "occupancy",
    requires=[THEORETICAL],
    optional=[*LIMITS.values(), ACHIEVED_WARPS],
    parents=["small-grid"],
    kind=Kind.OCCUPANCY,
    section="Occupancy",
    ncu_option="--set basic",
    kernels_only=True,
)
def occupancy(subject: Subject) -> Iterator[Finding]:
    theoretical = subject[THEORETICAL]
    # A grid that does not fill the slots that there are would not use more.
    if not 0 < theoretical < FIRES_BELOW_PCT or subject.parent("small-grid").get("is_small"):
        return
    launch, limits = subject.launch, {limiter: subject[name] for limiter, name in LIMITS.items()}
    block_warps = ceil(block_size(launch) / 32)
    if not block_warps:
        return
    slots = subject.get(WARP_SLOTS) or block_warps * min(limits.values()) * 100 / theoretical
    resident, most = max(1, round(theoretical / 100 * slots / block_warps)), int(slots // block_warps)
    limiters = [limiter for limiter, limit in limits.items() if limit <= resident]
    if resident >= most or "block size" in limiters:
        limiters, wanted = ["block size"], min(slots, _warps_that_registers_allow(subject)) / block_warps
        advice = f"Use blocks of {GOOD_BLOCK_SIZE} threads, not {block_size(launch)}."
    elif limiters:
        # A kernel seldom fits in less than half of its registers without spilling.
        others = [limit for limiter, limit in limits.items() if limiter not in limiters]
        wanted = min(most, *others, 2 * resident if "registers" in limiters else most)
        needs = [_budget(subject, limiter, int(wanted), block_warps) for limiter in limiters]
        advice = f"To fit {wanted:.0f}, use at most {' and '.join(needs)}."
    else:
        return  # Barriers or clusters are the limit, which ncu's own finding names.
    if wanted <= resident:
        return
    reached = 100 * wanted * block_warps / slots
    yield subject.finding(
        f"Occupancy limited by {' and '.join(limiters)}",
        f"An SM holds {resident} block{'s' * (resident > 1)} at a time, which fills {theoretical:.0f}% of its warp "
        f"slots. {advice} That gives {reached:.0f}%.",
        gain=_gain(subject, resident, wanted, resizes=limiters == ["block size"]),
        speedup_pct=100 * (1 - resident / wanted),
        speedup_scope="local",
        focus_metrics=(FocusMetric(THEORETICAL.name, theoretical, "high", f"Bring this up to {reached:.0f}"),),
        same_as=("TheoreticalOccupancy", "Occupancy"),
    )


def _warps_that_registers_allow(subject: Subject) -> float:
    """In blocks of the good size."""
    per_thread = max(1, ceil(subject[REGISTERS_PER_THREAD] / 8)) * 8
    return REGISTERS_PER_SM // (per_thread * GOOD_BLOCK_SIZE) * GOOD_BLOCK_SIZE / 32


def _budget(subject: Subject, limiter: str, wanted: int, block_warps: int) -> str:
    """Registers are handed out 8 a thread at a time, to each of an SM's 4 schedulers; shared memory in 256 bytes."""
    if limiter == "registers":
        per_scheduler = REGISTERS_PER_SM / 4
        allowed = per_scheduler / ceil(wanted * block_warps / 4) / 32 // 8 * 8
        now = subject[REGISTERS_PER_THREAD]
        return f"{allowed:.0f} registers a thread (now {now:.0f}; __launch_bounds__ sets it, but watch for spills)"
    now = subject[STATIC_SHARED_MEMORY] + subject[DYNAMIC_SHARED_MEMORY]
    capacity = subject.get(device.SHARED_MEMORY_PER_SM)
    reserved = subject.get(DRIVER_SHARED_MEMORY) or 0
    allowed = (capacity or subject[SHARED_MEMORY_CARVEOUT]) / wanted // 256 * 256 - reserved
    if allowed >= now:
        return "the shared memory that it has now, with cudaFuncAttributePreferredSharedMemoryCarveout raised"
    return f"{allowed:,.0f} bytes of shared memory a block (now {now:,.0f})"


def _gain(subject: Subject, resident: float, wanted: float, resizes: bool) -> Gain | None:
    launch = subject.launch
    if subject.utilisation.get(TENSOR, 0) > TENSOR_KERNEL:
        return Gain(0, "tensor-core kernels trade warps for larger tiles on purpose")
    available = block_count(launch) / (sm_count(launch) or 1)
    more_warps = max(1, min(wanted, available) / resident)
    if not resizes:
        return subject.gain(Relief(warps=more_warps))
    filled = lanes_filled(launch)
    work = dict.fromkeys(LANE_PIPES, filled) | {BLOCK_LAUNCH: block_size(launch) / GOOD_BLOCK_SIZE}
    return subject.gain(Relief(work, instructions=filled, loads=filled, warps=more_warps))
