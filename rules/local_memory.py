"""Spilled registers, and arrays indexed at run time, live in local memory: as far away as global memory."""

from collections.abc import Iterator

from ncutui.analysis.kernel.instructions import LOCAL_ACCESSES, remaining
from ncutui.analysis.kernel.spared_traffic import remaining_traffic
from ncutui.analysis.kernel.units import ALU, L1, LSU
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute, memory
from ncutui.metrics.catalogue.memory import GLOBAL, LOAD, LOCAL, SECTORS_PER_LINE, STORE

FIRES_AT = 0.02
"""Of L1's traffic, for arrays. Any spill is worth knowing of."""
FEWEST_LEFT = 0.25
LOADED = memory.L1_SECTORS[LOCAL, LOAD]
STORED = memory.L1_SECTORS[LOCAL, STORE]

SPILL_ADVICE = (
    "The compiler ran out of registers and spilled. Allow it more (__launch_bounds__, -maxrregcount), "
    "or keep fewer values alive at once, as by unrolling less."
)
ARRAY_ADVICE = (
    "An array that is indexed at run time cannot stay in registers: unroll the loops over it so that each index is "
    "a constant, or move it to shared memory."
)
EITHER_ADVICE = f"{ARRAY_ADVICE} If nvcc -Xptxas -v reports spills, allow more registers with __launch_bounds__."
TRITON_ADVICE = "A program's blocks do not fit in its registers. Use smaller block sizes, or a larger num_warps."


@rule(
    "local-memory",
    requires=[LOADED, STORED],
    kind=Kind.LOCAL_MEMORY,
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def local_memory(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    local = kernel.local_sectors
    if not local:
        return
    shared = (subject.get(memory.ALL_SHARED_WAVEFRONTS) or 0) * SECTORS_PER_LINE
    share = local / (local + shared + kernel.l1_sectors(GLOBAL, LOAD) + kernel.l1_sectors(GLOBAL, STORE))
    spills = subject.get(compute.SPILL_INSTRUCTIONS)
    if share < FIRES_AT and not spills:
        return
    yield subject.finding(
        "Register spills" if spills else "Local memory traffic",
        f"Local memory makes up {share:.1%} of the traffic through L1 ({local:,.0f} sectors). "
        + subject.advice(_cuda_advice(spills), TRITON_ADVICE),
        gain=subject.gain(_relief(subject, share, spills or 0), Doubt.ASSUMED),
        speedup_pct=100 * share * max(kernel.memory_utilisation.values(), default=1),
        speedup_scope="global" if kernel.memory_utilisation else "local",
        focus_metrics=(subject.focus(LOADED, "Bring this to 0"), subject.focus(STORED, "Bring this to 0")),
        hot_spots=code.LOCAL_SECTORS.name,
        opcodes=LOCAL_ACCESSES,
        same_as=("LocalMemoryUsage", "MemoryCacheAccessPattern:Local"),
    )


def _cuda_advice(spills: float | None) -> str:
    if spills is None:
        return EITHER_ADVICE
    return SPILL_ADVICE if spills else ARRAY_ADVICE


def _relief(subject: Subject, share: float, spills: float) -> Relief:
    global_loads = subject.get(memory.L1_REQUESTS[GLOBAL, LOAD]) or 0
    local_loads = subject.get(memory.L1_REQUESTS[LOCAL, LOAD]) or 0
    traffic = remaining_traffic(subject.kernel, {LOAD: subject[LOADED], STORE: subject[STORED]})
    # A spill goes by itself. An access to an array takes its address with it, as the index becomes a constant.
    accesses = max(spills, subject.kernel.mix.count(*LOCAL_ACCESSES))
    left = remaining(subject.get(compute.INSTRUCTIONS) or 0, 2 * accesses - spills, FEWEST_LEFT)
    return Relief(
        traffic | {L1: 1 - share, LSU: 1 - share, ALU: left},
        instructions=left,
        loads=remaining(global_loads + local_loads, local_loads),
    )
