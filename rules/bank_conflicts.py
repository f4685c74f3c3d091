"""Shared memory has 32 banks. Threads of a warp that want different words of one bank are served in turn."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import LOAD, STORE
from ncutui.analysis.kernel.instructions import SHARED_LOADS, SHARED_STORES, remaining
from ncutui.analysis.kernel.prospects import no_gain
from ncutui.analysis.kernel.units import L1
from ncutui.analysis.rule import Doubt, Finding, Gain, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, memory
from ncutui.metrics.catalogue.memory import BANK_CONFLICTS, SHARED_ACCESS_WAVEFRONTS, SHARED_INSTRUCTIONS

FIRES_AT_PCT = 10
BANKS = 32
OPCODES = {LOAD: SHARED_LOADS, STORE: (*SHARED_STORES, "LDGSTS")}

CUDA_ADVICE = (
    "Make neighbouring threads use different banks: pad each row by one element (by 16 bytes for vector or matrix "
    "loads), swizzle the index, or give them neighbouring words in place of a stride."
)
TRITON_ADVICE = "Triton lays out shared memory itself: try other block sizes or num_warps, or avoid a transposition."
CONTENTION = (
    "No instruction shows excessive wavefronts, though. This counter also counts unrelated contention in L1, "
    "so leave the layout as it is, and look at the other traffic through L1."
)


@rule(
    "bank-conflicts",
    requires=[*BANK_CONFLICTS.values(), *SHARED_ACCESS_WAVEFRONTS.values(), *SHARED_INSTRUCTIONS.values()],
    kind=Kind.BANK_CONFLICTS,
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def bank_conflicts(subject: Subject) -> Iterator[Finding]:
    excess = {access: _excess(subject, access) for access in (LOAD, STORE)}
    worse = max(excess, key=lambda access: (excess[access], subject[BANK_CONFLICTS[access]]))
    for access in (LOAD, STORE):
        wavefronts = subject[SHARED_ACCESS_WAVEFRONTS[access]]
        share = 100 * subject[BANK_CONFLICTS[access]] / wavefronts if wavefronts else 0
        if share >= FIRES_AT_PCT and _instructions(subject, access):
            # One change of layout mends loads and stores alike, so the worse of the two stands for both.
            mended = sum(excess.values()) if access == worse else excess[access]
            yield _finding(subject, access, share, mended, is_worse=access == worse)


def _finding(subject: Subject, access: str, share: float, mended: float, *, is_worse: bool) -> Finding:
    wavefronts = subject[SHARED_ACCESS_WAVEFRONTS[access]]
    own_excess = _excess(subject, access)
    fact = f"{share:.1f}% of the {wavefronts:,.0f} wavefronts of shared {access}s are conflicts"
    if own_excess:
        message = f"{fact}, {_ways(subject, access):.1f}-way on average. {subject.advice(CUDA_ADVICE, TRITON_ADVICE)}"
    else:
        message = f"{fact}. {CONTENTION}"
    l1 = subject.get(memory.L1_THROUGHPUT_WHILE_ACTIVE)
    focus = [subject.focus(BANK_CONFLICTS[access], "Bring this down")]
    if l1 is not None:
        hint = "The busier L1 is, the more the conflicts cost"
        focus.append(subject.focus(memory.L1_THROUGHPUT_WHILE_ACTIVE, hint, "low"))
    twins = [f"SharedMemoryConflicts:{access.title()}"]
    if is_worse:
        twins.append("UncoalescedSharedAccess")
    accesses = subject.kernel.shared_accesses
    return subject.finding(
        f"Shared {access} bank conflicts",
        message,
        gain=_gain(subject, mended),
        speedup_pct=share if l1 is None else share * l1 / 100,
        speedup_scope="local" if l1 is None else "global",
        focus_metrics=tuple(focus),
        tables=accesses.worst("Wavefronts", access) if accesses else (),
        excess=code.SHARED_EXCESS,
        hot_spots=code.SHARED_WAVEFRONTS.name,
        opcodes=OPCODES[access],
        same_as=tuple(twins),
    )


def _ways(subject: Subject, access: str) -> float:
    """Return the wavefronts that accesses take for each that they need. A wide access needs several."""
    accesses = subject.kernel.shared_accesses
    if accesses and accesses.needed(access):
        return min(BANKS, accesses.actual(access) / accesses.needed(access))
    wavefronts = subject[SHARED_ACCESS_WAVEFRONTS[access]]
    needed = max(wavefronts - subject[BANK_CONFLICTS[access]], _instructions(subject, access))
    return min(BANKS, wavefronts / needed)


def _instructions(subject: Subject, access: str) -> float:
    count = subject[SHARED_INSTRUCTIONS[access]]
    if access == LOAD:
        count += subject.get(memory.MATRIX_LOADS) or 0
    return count


def _excess(subject: Subject, access: str) -> float:
    """Return the conflicts that the instructions' own addresses account for, or all of them if that is unknown."""
    conflicts = subject[BANK_CONFLICTS[access]]
    accesses = subject.kernel.shared_accesses
    if accesses is None:
        return conflicts
    return min(conflicts, accesses.excessive(access))


def _gain(subject: Subject, spared_wavefronts: float) -> Gain | None:
    if not spared_wavefronts:
        return no_gain("no instruction has a conflict to remove")
    served = max(subject.kernel.l1_cycles, sum(map(subject.__getitem__, SHARED_ACCESS_WAVEFRONTS.values())))
    return subject.gain(Relief({L1: remaining(served, spared_wavefronts)}), Doubt.MEASURED)
