"""Shared memory has 32 banks. Threads of a warp that want different words of one bank are served in turn."""

from collections.abc import Iterator

from ncutui.analysis.kernel.utilisation import CYCLES, ELAPSED, L1, L1_THROUGHPUT, sm_count
from ncutui.analysis.rule import Finding, FocusMetric, Gain, Relief, Subject, rule
from ncutui.model.finding import SHARED_WAVEFRONTS

FIRES_AT_PCT = 10
OPERATIONS = {"ld": "load", "st": "store"}
REQUESTS = {op: f"smsp__sass_inst_executed_op_shared_{op}.sum" for op in OPERATIONS}
WAVEFRONTS = {op: f"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{op}.sum" for op in OPERATIONS}
CONFLICTS = {op: f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{op}.sum" for op in OPERATIONS}
MATRIX_LOADS = "smsp__inst_executed_op_ldsm.sum"
DATA_PIPE = f"l1tex__data_pipe_lsu_wavefronts{ELAPSED}"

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
    optional=[MATRIX_LOADS, L1_THROUGHPUT, DATA_PIPE, SHARED_WAVEFRONTS.actual, SHARED_WAVEFRONTS.ideal],
    section="MemoryWorkloadAnalysis_Tables",
    ncu_option="--set full",
)
def bank_conflicts(subject: Subject) -> Iterator[Finding]:
    conflicts = {op: subject[name] for op, name in CONFLICTS.items()}
    for op, noun in OPERATIONS.items():
        wavefronts = subject[WAVEFRONTS[op]]
        requests = subject[REQUESTS[op]] + ((subject.get(MATRIX_LOADS) or 0) if op == "ld" else 0)
        if not requests or not wavefronts or (share := 100 * conflicts[op] / wavefronts) < FIRES_AT_PCT:
            continue
        l1, excess = subject.get(L1_THROUGHPUT), _excess(subject)
        focus = [FocusMetric(CONFLICTS[op], conflicts[op], "high", "Bring this down")]
        if l1 is not None:
            focus.append(FocusMetric(L1_THROUGHPUT, l1, "low", "The busier L1 is, the more the conflicts cost"))
        # One change of layout mends loads and stores alike, so the worse of the two stands for both.
        is_worse = conflicts[op] == max(conflicts.values())
        mended = sum(conflicts.values()) if is_worse else conflicts[op]
        yield subject.finding(
            f"Shared {noun} bank conflicts",
            f"Shared {noun}s have a {wavefronts / requests:.1f}-way bank conflict on average: {share:.1f}% of their "
            f"{wavefronts:,.0f} wavefronts are conflicts. {CONTENTION if excess == 0 else ADVICE}",
            gain=_gain(subject, mended if excess is None else min(mended, excess)),
            speedup_pct=share if l1 is None else share * l1 / 100,
            speedup_scope="local" if l1 is None else "global",
            focus_metrics=tuple(focus),
            tables=subject.worst_instructions(SHARED_WAVEFRONTS, "Wavefronts") if excess else (),
            excess=SHARED_WAVEFRONTS,
            hot_spots=SHARED_WAVEFRONTS.actual,
            same_as=(f"SharedMemoryConflicts:{noun.title()}", *(["UncoalescedSharedAccess"] if is_worse else [])),
        )


def _excess(subject: Subject) -> float | None:
    """The wavefronts that the instructions' addresses account for."""
    actual, ideal = subject.get(SHARED_WAVEFRONTS.actual), subject.get(SHARED_WAVEFRONTS.ideal)
    return None if actual is None or ideal is None else max(0, actual - ideal)


def _gain(subject: Subject, saved_wavefronts: float) -> Gain | None:
    if not saved_wavefronts:
        return Gain(0, "no instruction has a conflict to remove")
    # L1 serves one wavefront a cycle in each SM.
    cycles = (subject.get(CYCLES) or 0) * sm_count(subject.launch.metrics)
    served = max(cycles * (subject.get(DATA_PIPE) or 0) / 100, sum(subject[name] for name in WAVEFRONTS.values()))
    return subject.gain(Relief({L1: max(0, 1 - saved_wavefronts / served)}))
