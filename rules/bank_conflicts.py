"""Shared memory has 32 banks. Threads of a warp that want different words of one bank are served in turn."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import worst_instructions
from ncutui.analysis.kernel.shape import sm_count
from ncutui.analysis.kernel.units import (
    L1,
)
from ncutui.analysis.rule import Finding, FocusMetric, Gain, Relief, Subject, rule
from ncutui.metrics.catalogue import code, memory, timing
from ncutui.metrics.catalogue.memory import LOAD, STORE
from ncutui.model import Kind

FIRES_AT_PCT = 10
REQUESTS = memory.SHARED_INSTRUCTIONS
WAVEFRONTS = memory.SHARED_ACCESS_WAVEFRONTS
CONFLICTS = memory.BANK_CONFLICTS
L1_THROUGHPUT = memory.L1_THROUGHPUT_WHILE_ACTIVE
MATRIX_LOADS = memory.MATRIX_LOADS
DATA_PIPE = memory.L1_DATA_THROUGHPUT

ADVICE = (
    "Pad each row of the array by one element, or swizzle the index, so that neighbouring threads use different banks."
)
CONTENTION = (
    "No instruction shows excessive wavefronts, though. This counter also counts unrelated contention in L1, "
    "so leave the layout as it is, and look at the other traffic through L1."
)


@rule(
    "bank-conflicts",
    requires=[*CONFLICTS.values(), *WAVEFRONTS.values(), *REQUESTS.values()],
    optional=[MATRIX_LOADS, L1_THROUGHPUT, DATA_PIPE, code.SHARED_EXCESS.actual, code.SHARED_EXCESS.ideal],
    kind=Kind.BANK_CONFLICTS,
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def bank_conflicts(subject: Subject) -> Iterator[Finding]:
    conflicts = {op: subject[name] for op, name in CONFLICTS.items()}
    for op in (LOAD, STORE):
        wavefronts = subject[WAVEFRONTS[op]]
        requests = subject[REQUESTS[op]] + ((subject.get(MATRIX_LOADS) or 0) if op == LOAD else 0)
        if not requests or not wavefronts or (share := 100 * conflicts[op] / wavefronts) < FIRES_AT_PCT:
            continue
        l1, excess = subject.get(L1_THROUGHPUT), _excess(subject)
        focus = [FocusMetric(CONFLICTS[op].name, conflicts[op], "high", "Bring this down")]
        if l1 is not None:
            focus.append(FocusMetric(L1_THROUGHPUT.name, l1, "low", "The busier L1 is, the more the conflicts cost"))
        # One change of layout mends loads and stores alike, so the worse of the two stands for both.
        is_worse = conflicts[op] == max(conflicts.values())
        mended = sum(conflicts.values()) if is_worse else conflicts[op]
        yield subject.finding(
            f"Shared {op} bank conflicts",
            f"Shared {op}s have a {wavefronts / requests:.1f}-way bank conflict on average: {share:.1f}% of their "
            f"{wavefronts:,.0f} wavefronts are conflicts. {CONTENTION if excess == 0 else ADVICE}",
            gain=_gain(subject, mended if excess is None else min(mended, excess)),
            speedup_pct=share if l1 is None else share * l1 / 100,
            speedup_scope="local" if l1 is None else "global",
            focus_metrics=tuple(focus),
            tables=worst_instructions(subject.launch, code.SHARED_EXCESS, "Wavefronts") if excess else (),
            excess=code.SHARED_EXCESS,
            hot_spots=code.SHARED_EXCESS.actual,
            same_as=(f"SharedMemoryConflicts:{op.title()}", *(["UncoalescedSharedAccess"] if is_worse else [])),
        )


def _excess(subject: Subject) -> float | None:
    """The wavefronts that the instructions' addresses account for."""
    actual, ideal = subject.get(code.SHARED_EXCESS.actual), subject.get(code.SHARED_EXCESS.ideal)
    return None if actual is None or ideal is None else max(0, actual - ideal)


def _gain(subject: Subject, saved_wavefronts: float) -> Gain | None:
    if not saved_wavefronts:
        return Gain(0, "no instruction has a conflict to remove")
    # L1 serves one wavefront a cycle in each SM.
    cycles = (subject.get(timing.ELAPSED_CYCLES) or 0) * sm_count(subject.launch)
    served = max(cycles * (subject.get(DATA_PIPE) or 0) / 100, sum(subject[name] for name in WAVEFRONTS.values()))
    return subject.gain(Relief({L1: max(0, 1 - saved_wavefronts / served)}))
