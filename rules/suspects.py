"""A report without opcode counts says how busy each unit was, but not why.

Some patterns of busy and idle units still tell, and ncu's default set has no more than those.
"""

from collections.abc import Iterator

from ncutui.analysis.kernel.shape import block_count, sm_count
from ncutui.analysis.kernel.units import ALU, ATOMICS, BLOCK_LAUNCH, DRAM, FP32, FP64, ISSUE, L1, L2, LSU
from ncutui.analysis.kernel.verdict import BOUND
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue.code import IDEAL_GLOBAL_SECTORS
from ncutui.metrics.catalogue.launch import ACHIEVED_OCCUPANCY, DYNAMIC_SHARED_MEMORY, STATIC_SHARED_MEMORY

WIDEST_ACCESS_CYCLES = 4
"""What L1 takes for a warp's access of 16 bytes a thread. More means that addresses collide or scatter."""
L2_PER_DRAM = 1.5
"""L2 is up to this much busier than DRAM when it only passes DRAM's traffic on."""
NOTABLE = 0.1
SETTLE = "ncu --set full would settle it, and name the line."


@rule("suspects", section="SpeedOfLight", kernels_only=True)
def suspects(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    busy = kernel.utilisation
    if kernel.mix or not busy.keys() >= {LSU, ISSUE, L1, DRAM}:
        return
    if kernel.uses_tensor_cores or busy.get(ATOMICS, 0) >= NOTABLE:
        return
    is_l1_wasted = busy[L1] >= BOUND and busy[L1] > WIDEST_ACCESS_CYCLES * busy[LSU]
    l2 = busy.get(L2, 0)
    is_l2_wasted = l2 >= BOUND and l2 > 2 * L2_PER_DRAM * busy[DRAM] and busy[LSU] < NOTABLE
    if is_l1_wasted or is_l2_wasted:
        if l2 and subject.get(IDEAL_GLOBAL_SECTORS) is None:  # Or the rules that count the waste have spoken.
            yield _scattered(subject)
    elif busy[LSU] >= BOUND:
        yield from _reloading(subject)
    elif busy[DRAM] >= NOTABLE and max(busy[L1], l2, busy[ISSUE]) < BOUND:
        yield from _waiting(subject)


def _scattered(subject: Subject) -> Finding:
    busy = subject.kernel.utilisation
    work = {L1: min(1, 2 * busy[LSU] / busy[L1]), L2: min(1, max(0.15, L2_PER_DRAM * busy[DRAM] / busy[L2]))}
    fact = f"L1 is {busy[L1]:.0%} busy and L2 {busy[L2]:.0%}, though few loads and stores are issued."
    uses_shared_memory = subject.get(STATIC_SHARED_MEMORY) or subject.get(DYNAMIC_SHARED_MEMORY)
    if uses_shared_memory and busy[L2] < BOUND:
        title, kind = "Probably bank conflicts", Kind.BANK_CONFLICTS
        advice = (
            "Look for a shared array that is read by column, and pad its rows. Scattered global accesses look the same."
        )
    else:
        title, kind = "Probably uncoalesced access", Kind.COALESCING
        advice = (
            "Look for an access whose neighbouring threads touch distant addresses, or for an array in local memory."
        )
    return subject.finding(title, f"{fact} {advice} {SETTLE}", gain=subject.gain(Relief(work)), kind=kind)


def _reloading(subject: Subject) -> Iterator[Finding]:
    busy = subject.kernel.utilisation
    arithmetic = max(busy.get(FP32, 0), busy.get(FP64, 0))
    if subject.kernel.is_register_tiled or arithmetic < busy.get(ALU, 0) or busy[DRAM] > busy[LSU] / 2:
        return
    yield subject.finding(
        "Probably data loaded again and again",
        f"Loads and stores keep their pipe {busy[LSU]:.0%} busy, but DRAM only {busy[DRAM]:.0%}. Give each thread "
        f"several results, so that a value in a register serves them all. The gain assumes 2 × 2 of them. {SETTLE}",
        gain=subject.gain(Relief({L1: 0.5, LSU: 0.5}, instructions=0.7, loads=0.5), Doubt.GUESSED),
        kind=Kind.REUSE,
    )


def _waiting(subject: Subject) -> Iterator[Finding]:
    busy = subject.kernel.utilisation
    is_full = (subject.get(ACHIEVED_OCCUPANCY) or 0) >= 100 * BOUND
    if is_full and block_count(subject.launch) >= sm_count(subject.launch):
        fact = "The SMs are full of warps"
    elif busy.get(BLOCK_LAUNCH, 0) >= BOUND:
        fact = "Blocks end nearly as fast as the GPU can start them"
    else:
        return
    yield subject.finding(
        "Probably too few bytes in flight",
        f"{fact}, yet DRAM is only {busy[DRAM]:.0%} busy and no cache is near its peak. "
        f"Let each thread move 16 bytes at once, or load several items before it uses the first. {SETTLE}",
        gain=subject.gain(Relief({BLOCK_LAUNCH: 0.25, LSU: 0.5}, instructions=0.7, loads=0.25), Doubt.GUESSED),
        kind=Kind.VECTORIZE,
    )
