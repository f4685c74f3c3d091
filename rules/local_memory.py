"""Spilled registers, and arrays indexed at run time, live in local memory: as far away as global memory."""

from collections.abc import Iterator

from ncutui.analysis.kernel.units import (
    L1,
    LSU,
)
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute, memory
from ncutui.metrics.catalogue.memory import GLOBAL, LOAD, LOCAL, STORE
from ncutui.model import Kind

from .traffic import SECTORS, SECTORS_PER_WAVEFRONT, SHARED_WAVEFRONTS, remaining_traffic, sectors

FIRES_AT = 0.02
GLOBAL_LOADS, LOCAL_LOADS = memory.L1_REQUESTS[GLOBAL, LOAD], memory.L1_REQUESTS[LOCAL, LOAD]
LOADED, STORED = SECTORS[LOCAL, LOAD], SECTORS[LOCAL, STORE]
SPILLS = compute.SPILL_INSTRUCTIONS
INSTRUCTIONS = compute.INSTRUCTIONS

SPILL_ADVICE = (
    "The compiler ran out of registers and spilled. Allow it more (__launch_bounds__, -maxrregcount), "
    "or keep fewer values alive at once, as by unrolling less."
)
ARRAY_ADVICE = (
    "An array that is indexed at run time cannot stay in registers: unroll the loops over it so that each index is "
    "a constant, or move it to shared memory."
)
EITHER_ADVICE = f"{ARRAY_ADVICE} If nvcc -Xptxas -v reports spills, allow more registers with __launch_bounds__."


@rule(
    "local-memory",
    requires=[LOADED, STORED],
    optional=[SPILLS, INSTRUCTIONS, GLOBAL_LOADS, LOCAL_LOADS, SHARED_WAVEFRONTS],
    kind=Kind.LOCAL_MEMORY,
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def local_memory(subject: Subject) -> Iterator[Finding]:
    local = subject[LOADED] + subject[STORED]
    if not local:
        return
    shared = (subject.get(SHARED_WAVEFRONTS) or 0) * SECTORS_PER_WAVEFRONT
    share = local / (local + shared + sectors(subject, GLOBAL, LOAD) + sectors(subject, GLOBAL, STORE))
    if share < FIRES_AT:
        return
    spills = subject.get(SPILLS)
    global_loads, local_loads = subject.get(GLOBAL_LOADS) or 0, subject.get(LOCAL_LOADS) or 0
    work = remaining_traffic(subject, {LOAD: subject[LOADED], STORE: subject[STORED]}, 1 - share)
    # Spill instructions simply go. Those for an array give way to others that pick among registers.
    relief = Relief(
        work | {L1: 1 - share, LSU: 1 - share},
        instructions=max(0, 1 - (spills or 0) / (subject.get(INSTRUCTIONS) or float("inf"))),
        loads=global_loads / (global_loads + local_loads) if local_loads else 1,
    )
    yield subject.finding(
        "Register spills" if spills else "Local memory traffic",
        f"Local memory makes up {share:.0%} of the traffic through L1 ({local:,.0f} sectors). "
        + (EITHER_ADVICE if spills is None else SPILL_ADVICE if spills else ARRAY_ADVICE),
        gain=subject.gain(relief),
        speedup_pct=100 * share * max(subject.memory_utilisation.values(), default=1),
        speedup_scope="global" if subject.memory_utilisation else "local",
        focus_metrics=tuple(
            FocusMetric(name.name, subject[name], "high", "Bring this to 0") for name in (LOADED, STORED)
        ),
        hot_spots=code.LOCAL_SECTORS.name,
        same_as=("LocalMemoryUsage", "MemoryCacheAccessPattern:Local"),
    )
