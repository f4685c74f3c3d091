"""Atomics to one address are served one after another, in L2 for global memory and in the SM for shared memory."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import ATOMIC, LOAD, STORE
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import BARRIERS, GLOBAL_ATOMICS, SHARED_ATOMICS, remaining
from ncutui.analysis.kernel.units import ALU, ATOMICS, DRAM, L1, L2, LSU
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, memory

FIRES_AT_PCT = 10
"""Of the peak of the busiest L2 slice's atomic unit."""
FEWEST_UPDATES = 4
"""Of each sector. With fewer, there is nothing to combine."""
UPDATES_LEFT = 2
"""Of each sector, once they are combined."""
CHANCE_CONFLICTS = 3.5
"""32 random addresses meet in the 32 banks about this deep, which no change removes."""
COMBINED = 0.8
"""The share of the tries that combining within a warp spares."""
FEWEST_LEFT = 0.05
ATOMICS_SHARE_OF_L2 = 0.65
"""A slice that only serves atomics has its atomic unit this busy beside its tag stage."""
RETRY_INSTRUCTIONS = 4
"""A shared atomic that the hardware lacks, as on floats, is a loop: load, compute, compare and swap, branch."""

CUDA_ADVICE = (
    "Combine first: sum in registers and across the warp with shuffles, or keep a private copy in shared memory, and "
    "let each block add its result once."
)
FEWER_BLOCKS_ADVICE = (
    "Each block seems to combine its updates already. Launch fewer blocks, a few for each SM, and let each loop over "
    "more data before it adds its result."
)
TRITON_ADVICE = "Combine first: reduce a block with tl.sum or tl.histogram, or loop over more data, then add once."
SHARED_ADVICE = (
    "Combine within the warp first, with shuffles or __reduce_add_sync, or give each warp a copy of its own to add to."
)


@rule(
    "atomics",
    requires=[memory.BUSIEST_L2_ATOMICS],
    kind=Kind.ATOMICS,
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def atomics(subject: Subject) -> Iterator[Finding]:
    if subject[memory.BUSIEST_L2_ATOMICS] >= FIRES_AT_PCT:
        yield from _global_contention(subject)
    if subject.kernel.mix.count(*SHARED_ATOMICS):
        yield from _shared_contention(subject)


def _global_contention(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    busy = subject[memory.BUSIEST_L2_ATOMICS]
    message = f"Atomics keep the busiest slice of L2 {busy:.0f}% busy"
    accesses = kernel.global_accesses
    distinct = _distinct_sectors(subject)
    doubt = Doubt.ASSUMED
    if accesses is None or distinct is None:
        relief = _guessed_relief(kernel, busy / 100)
        doubt = Doubt.GUESSED
    else:
        sectors = accesses.actual(ATOMIC)
        updates = sectors / max(1, distinct)
        if updates < FEWEST_UPDATES:
            return
        message += ", and update the same addresses again and again"
        others = accesses.actual(LOAD, STORE)
        relief = _counted_relief(kernel, sectors, others, updates)
    advice = FEWER_BLOCKS_ADVICE if _combines_in_blocks(kernel) else CUDA_ADVICE
    yield subject.finding(
        "Contended global atomics",
        f"{message}. {subject.advice(advice, TRITON_ADVICE)}",
        gain=subject.gain(relief, doubt),
        focus_metrics=(subject.focus(memory.BUSIEST_L2_ATOMICS, "Bring this down"),),
        hot_spots=code.GLOBAL_SECTORS.name,
        opcodes=GLOBAL_ATOMICS,
        same_as=("UncoalescedGlobalAccess",),
    )


def _combines_in_blocks(kernel: KernelFacts) -> bool:
    """Return whether a block's warps meet at a barrier, and then each adds once at most."""
    return kernel.mix.count(*BARRIERS) > 0 and kernel.per_warp(*GLOBAL_ATOMICS) <= 1


def _distinct_sectors(subject: Subject) -> float | None:
    """Return how many sectors atomics update, if that is known. Each misses once in a cold L2."""
    misses = [subject.get(quantity) for quantity in memory.L2_ATOMIC_MISSES.values()]
    if misses.count(None) == len(misses) or not subject.has_cold_caches:
        return None
    return sum(count or 0 for count in misses)


def _counted_relief(kernel: KernelFacts, sectors: float, others: float, updates: float) -> Relief:
    """L2 is left with the traffic to DRAM, and with the atomics that could not be combined."""
    left = UPDATES_LEFT / updates
    l2 = kernel.utilisation.get(L2, 0)
    l2_after = kernel.utilisation.get(DRAM, 0) + l2 * left
    return Relief(
        {
            ATOMICS: left,
            L2: min(1, l2_after / l2) if l2 else 1,
            L1: remaining(sectors + others, sectors * (1 - left), 0.3),
        }
    )


def _guessed_relief(kernel: KernelFacts, busy: float) -> Relief:
    l2 = kernel.utilisation.get(L2, 0)
    least = min(1, kernel.utilisation.get(DRAM, 0) / l2) if l2 else 1
    return Relief({ATOMICS: 0.1, L2: remaining(l2, busy / ATOMICS_SHARE_OF_L2, least), L1: 0.5})


def _shared_contention(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    accesses = kernel.shared_accesses
    mix = kernel.mix
    count = mix.count(*SHARED_ATOMICS)
    retried = mix.count_with("ATOMS", "CAST")
    wavefronts = accesses.actual(ATOMIC) if accesses else 0
    if not retried and wavefronts <= 1.25 * CHANCE_CONFLICTS * count:
        return
    spared_retries = COMBINED * retried
    spared = max(0, wavefronts - CHANCE_CONFLICTS * count) + 2 * spared_retries  # Each try loads, then swaps.
    left = remaining(mix.total, spared_retries * RETRY_INSTRUCTIONS, FEWEST_LEFT)
    fact = f"Each shared atomic takes {wavefronts / count:.1f} turns on average"
    if retried:
        fact = "Shared atomics of this type are a loop, which goes round again whenever two threads meet"
    yield subject.finding(
        "Contended shared atomics",
        f"{fact}. {subject.advice(SHARED_ADVICE, TRITON_ADVICE)}",
        gain=subject.gain(Relief({L1: remaining(kernel.l1_cycles, spared, FEWEST_LEFT), LSU: left, ALU: left}, left)),
        hot_spots=code.SHARED_WAVEFRONTS.name,
        opcodes=SHARED_ATOMICS,
    )
