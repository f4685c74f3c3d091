"""Memory is kept busy by many bytes in flight. Narrow loads, one at a time, bring too few and cost instructions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ncutui.analysis.kernel import instructions as opcodes
from ncutui.analysis.kernel.excess import LOAD, STORE
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import GLOBAL_LOADS, GLOBAL_STORES, remaining
from ncutui.analysis.kernel.units import ALU, BLOCK_LAUNCH, FP32, L1, LSU
from ncutui.analysis.rule import Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute
from ncutui.metrics.catalogue.launch import WAVES

WIDEST_BYTES = 16
WORTH_WIDENING = 1.5
ENOUGH_IN_FLIGHT = 64
"""Bytes for each thread. With that many, even a half-filled SM covers its share of DRAM's latency."""
ADDRESS_INSTRUCTIONS = 3
"""For each access, at most: its index, its address, and its share of the loop."""
FEW_LOADS = 4
"""A thread with no more has no loop, so wider loads mean fewer threads."""
MOSTLY_WASTED = 0.4

TRITON_ADVICE = (
    "Use a larger block for each program, or fewer num_warps, so that each thread gets 16 contiguous bytes. Sizes and "
    "strides must be known multiples of 16: see tl.multiple_of."
)


class _Remark(NamedTuple):
    title: str
    fact: str
    advice: str
    opcodes: tuple[str, ...]
    hot_spots: str = code.CAUSED_STALLS


@rule(
    "vectorize",
    requires=[compute.INSTRUCTIONS_BY_VARIANT, code.IDEAL_GLOBAL_SECTORS],
    kind=Kind.VECTORIZE,
    section="MemoryWorkloadAnalysis",
    ncu_option="--set full",
    kernels_only=True,
)
def vectorize(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    mix = kernel.mix
    accesses = mix.count(*GLOBAL_LOADS, *GLOBAL_STORES)
    sectors = kernel.global_accesses
    if not accesses or not sectors or kernel.is_warp_specialised:
        return
    # A contiguous access that is merely misaligned wastes one sector, which is half of all for a warp of bytes.
    tolerated = max(MOSTLY_WASTED * sectors.actual(LOAD, STORE), accesses)
    if sectors.excessive(LOAD, STORE) > tolerated and not kernel.stages_tiles:
        return  # Scattered accesses cannot be joined.
    width = mix.bytes_per_lane(*GLOBAL_LOADS, *GLOBAL_STORES) / accesses
    widening = max(1, WIDEST_BYTES / width)
    in_flight = mix.bytes_per_lane(*GLOBAL_LOADS) / kernel.load_trips if kernel.load_trips else ENOUGH_IN_FLIGHT
    more_in_flight = _more_in_flight(subject, widening, in_flight)
    if widening >= WORTH_WIDENING:
        remark = _narrow_accesses(kernel)
    elif more_in_flight > 1:
        remark = _one_load_at_a_time(in_flight)
    else:
        return
    yield subject.finding(
        remark.title,
        f"{remark.fact}. {subject.advice(remark.advice, TRITON_ADVICE)}",
        gain=subject.gain(_relief(kernel, widening, more_in_flight)),
        hot_spots=remark.hot_spots,
        opcodes=remark.opcodes,
    )


def _narrow_accesses(kernel: KernelFacts) -> _Remark:
    advice = "Let each thread take 16 contiguous bytes at once, as a float4 or uint4."
    load_width = _commonest_width(kernel, GLOBAL_LOADS)
    if load_width < WIDEST_BYTES:
        fact = f"Most loads move {_bytes(load_width)} for each thread"
        return _Remark("Narrow loads and stores", fact, advice, (*GLOBAL_LOADS, *GLOBAL_STORES))
    fact = f"Most stores move {_bytes(_commonest_width(kernel, GLOBAL_STORES))} for each thread"
    if kernel.uses_tensor_cores:
        advice = "Gather the results in shared memory, and write them out 16 contiguous bytes a thread."
    return _Remark("Narrow stores", fact, advice, GLOBAL_STORES, code.EXECUTED.name)


def _one_load_at_a_time(in_flight: float) -> _Remark:
    return _Remark(
        "Too few bytes in flight",
        f"Threads wait for each load before the next, and have about {_bytes(round(in_flight))} in flight",
        "Let each thread load several items before it uses the first: unroll its loop, or give it more items.",
        GLOBAL_LOADS,
    )


def _commonest_width(kernel: KernelFacts, accesses: Sequence[str]) -> int:
    counts = kernel.mix.by_width(*accesses)
    return max(counts, key=counts.__getitem__, default=WIDEST_BYTES)


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count} bytes"


def _more_in_flight(subject: Subject, widening: float, in_flight: float) -> float:
    """Return the factor by which the bytes in flight would grow."""
    kernel = subject.kernel
    if kernel.stages_tiles:  # The tile sets them.
        return 1
    factor = min(max(2, widening), ENOUGH_IN_FLIGHT / max(1, in_flight))
    if kernel.per_warp(*GLOBAL_LOADS) <= FEW_LOADS:  # Fewer threads must still fill the GPU.
        factor = min(factor, subject.get(WAVES) or factor)
    return max(1, factor)


def _relief(kernel: KernelFacts, widening: float, more_in_flight: float) -> Relief:
    mix = kernel.mix
    accesses = mix.count(*GLOBAL_LOADS, *GLOBAL_STORES)
    spared = 1 - 1 / widening
    overhead = accesses + min(ADDRESS_INSTRUCTIONS * accesses, mix.count(*opcodes.ADDRESSING))
    work = {}
    if kernel.per_warp(*GLOBAL_LOADS) <= FEW_LOADS:
        work[BLOCK_LAUNCH] = 1 / widening
        overhead += mix.count(*opcodes.PROLOGUE)
        if _is_reduction(kernel):  # All that follows the loads is done once for each thread, too.
            return Relief(work | dict.fromkeys((L1, LSU, ALU, FP32), 1 / widening), 1 / widening, 1 / more_in_flight)
    left = remaining(mix.total, overhead * spared)
    # L1 serves 128 bytes a cycle, so only accesses below 4 bytes a thread waste its time.
    needed_cycles = mix.bytes_per_lane(*GLOBAL_LOADS, *GLOBAL_STORES) / 4
    work[L1] = remaining(kernel.l1_cycles, accesses - needed_cycles)
    work[LSU] = remaining(mix.count(*opcodes.LOAD_STORE), accesses * spared)
    work[ALU] = left
    return Relief(work, left, loads=1 / more_in_flight)


def _is_reduction(kernel: KernelFacts) -> bool:
    """Return whether threads combine their few loads with each other, and hardly any writes a result."""
    mix = kernel.mix
    combines = mix.count(*opcodes.SHUFFLES) > 0 or kernel.has_barrier_tree
    return combines and 4 * mix.count(*GLOBAL_STORES, *opcodes.GLOBAL_ATOMICS) <= mix.count(*GLOBAL_LOADS)
