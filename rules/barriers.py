"""At a barrier every warp waits for the block's slowest."""

from collections.abc import Iterator

from ncutui.analysis.kernel import instructions as opcodes
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import BARRIERS, remaining
from ncutui.analysis.kernel.units import ALU, L1, LSU
from ncutui.analysis.rule import Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute
from ncutui.metrics.catalogue.scheduler import stall_cycles

FIRES_AT = 0.25
"""Of a warp's time, where there is no tree."""
ROUNDS_KEPT = 0.2
"""Shuffles do five halvings without a barrier, so of a block's eight to ten rounds about two are left."""
ROUND_INSTRUCTIONS = 9
"""Two loads, an add, a store and the barrier, with the index, the test and the loop."""
SHUFFLE_INSTRUCTIONS = 2
EVENED_OUT = 0.4
MOST_REDUCTIONS = 4
"""A kernel that reduces only after its loops needs no more barriers, and takes a few shuffles for each."""

TREE_ADVICE = (
    "Combine within each warp by shuffles, which need no barrier: __shfl_down_sync to reduce, __shfl_up_sync to scan. "
    "Go through shared memory only once, for the warps' results."
)
LOOP_ADVICE = "Let each thread keep its own partial result through the loop, and combine them once after it."
UNEVEN_ADVICE = "Spread the work before the barrier over all warps, or use smaller blocks, so that fewer wait for one."
TRITON_ADVICE = (
    "A reduction across warps takes barriers: accumulate element-wise and reduce once after the loop, or use fewer "
    "num_warps."
)


@rule(
    "barriers",
    requires=[stall_cycles("barrier"), compute.INSTRUCTIONS_BY_VARIANT],
    kind=Kind.BARRIERS,
    section="WarpStateStats",
    ncu_option="--set full",
    kernels_only=True,
)
def barriers(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    if not kernel.mix.count(*BARRIERS) or kernel.is_warp_specialised:
        return
    share = kernel.stall_share("barrier")
    if kernel.has_barrier_tree:
        title, advice, relief = "A tree of barriers", TREE_ADVICE, _without_tree(kernel)
    elif _reduces_in_a_loop(kernel):
        title, advice, relief = "A reduction in each turn of a loop", LOOP_ADVICE, _reducing_once(kernel)
    elif share >= FIRES_AT:
        title, advice, relief = "Warps wait at barriers", UNEVEN_ADVICE, Relief(barriers=EVENED_OUT)
    else:
        return
    count = kernel.per_warp(*BARRIERS)
    passed = "1 barrier" if count < 1.5 else f"{count:,.0f} barriers"
    yield subject.finding(
        title,
        f"Each warp passes {passed}, and spends {share:.0%} of its time waiting there. "
        + subject.advice(advice, TRITON_ADVICE),
        gain=subject.gain(relief),
        focus_metrics=(subject.focus(stall_cycles("barrier"), "Bring this down"),),
        hot_spots=code.EXECUTED.name,
        opcodes=BARRIERS,
        same_as=("CPIStall:Barrier", "CPIStallBarrier"),
    )


def _without_tree(kernel: KernelFacts) -> Relief:
    mix = kernel.mix
    rounds = mix.count(*BARRIERS) * (1 - ROUNDS_KEPT)
    left = remaining(mix.total, rounds * (ROUND_INSTRUCTIONS - SHUFFLE_INSTRUCTIONS), at_least=0.3)
    shared = min(mix.count("LDS", "STS") * (1 - ROUNDS_KEPT), 3 * rounds)
    accesses = remaining(mix.count(*opcodes.LOAD_STORE), shared - 0.7 * rounds)
    return Relief({L1: accesses, LSU: accesses, ALU: left}, left, barriers=ROUNDS_KEPT)


def _reduces_in_a_loop(kernel: KernelFacts) -> bool:
    mix = kernel.mix
    is_repeated = kernel.per_warp(*BARRIERS) > 2 * MOST_REDUCTIONS
    return is_repeated and mix.count(*opcodes.SHUFFLES) >= 2 * mix.count(*BARRIERS) and not kernel.uses_tensor_cores


def _reducing_once(kernel: KernelFacts) -> Relief:
    mix = kernel.mix
    kept = MOST_REDUCTIONS / kernel.per_warp(*BARRIERS)
    shuffles = mix.count(*opcodes.SHUFFLES) * (1 - kept)
    exchanges = min(mix.count("LDS", "STS"), 2 * mix.count(*BARRIERS)) * (1 - kept)
    left = remaining(mix.total, SHUFFLE_INSTRUCTIONS * (shuffles + exchanges), at_least=0.3)
    accesses = remaining(mix.count(*opcodes.LOAD_STORE), shuffles + exchanges)
    return Relief(
        {L1: remaining(kernel.l1_cycles, shuffles + exchanges), LSU: accesses, ALU: left}, left, barriers=kept
    )
