"""Memory moves in 32-byte sectors. A warp whose threads read scattered addresses moves far more than it uses."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import worst_instructions
from ncutui.analysis.kernel.units import (
    L1,
)
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule
from ncutui.metrics.catalogue import code, memory
from ncutui.metrics.catalogue.memory import GLOBAL, LOAD, LOCAL, STORE
from ncutui.model import Kind

from .traffic import SECTORS_PER_WAVEFRONT, SHARED_WAVEFRONTS, remaining_traffic, sectors

L2_ACTIVE, L2_ELAPSED = memory.L2_ACTIVE_CYCLES, memory.L2_ELAPSED_CYCLES
LINES = code.GLOBAL_LINES
USED_BYTES = memory.USED_BYTES_PER_SECTOR
REQUESTS = [memory.L1_REQUESTS[GLOBAL, op] for op in (LOAD, STORE)]


@rule(
    "uncoalesced-global",
    requires=[code.GLOBAL_EXCESS.actual, code.GLOBAL_EXCESS.ideal],
    optional=[L2_ACTIVE, L2_ELAPSED, LINES, *USED_BYTES.values(), *REQUESTS],
    kind=Kind.COALESCING,
    section="SourceCounters",
    ncu_option="--set full",
    kernels_only=True,
)
def uncoalesced_global(subject: Subject) -> Iterator[Finding]:
    total, ideal = subject[code.GLOBAL_EXCESS.actual], subject[code.GLOBAL_EXCESS.ideal]
    if total <= ideal:
        return
    share = 100 * (total - ideal) / total
    active, elapsed = subject.get(L2_ACTIVE), subject.get(L2_ELAPSED)
    l2_active = active / elapsed if active is not None and elapsed else None
    yield subject.finding(
        "Uncoalesced global access",
        f"{share:.1f}% of the {total:,.0f} sectors that global accesses ask for are excessive. Make neighbouring "
        "threads touch neighbouring addresses: index the innermost dimension by threadIdx.x, keep each field in an "
        "array of its own, or stage the data through shared memory.",
        gain=subject.gain(_relief(subject, total, ideal)),
        speedup_pct=share if l2_active is None else share * l2_active,
        speedup_scope="local" if l2_active is None else "global",
        focus_metrics=(FocusMetric(code.GLOBAL_EXCESS.actual, total, "high", f"Bring this down towards {ideal:,.0f}"),),
        tables=worst_instructions(subject.launch, code.GLOBAL_EXCESS, "Sectors"),
        excess=code.GLOBAL_EXCESS,
        hot_spots=code.GLOBAL_EXCESS.actual,
        same_as=("UncoalescedGlobalAccess", "MemoryCacheAccessPattern:Global"),
    )


def _relief(subject: Subject, total: float, ideal: float) -> Relief:
    # The excess is split between loads and stores by the bytes that each leaves unused.
    unused = {
        op: sectors(subject, GLOBAL, op) * (1 - (subject.get(name) or 32) / 32) for op, name in USED_BYTES.items()
    }
    avoidable = min(1, (total - ideal) / max(1, sum(unused.values())))
    work = remaining_traffic(subject, {op: count * avoidable for op, count in unused.items()}, ideal / total)

    # L1 takes a cycle for each 128-byte line that a request touches, and at least one. Few excessive sectors
    # cannot account for many lines, however.
    lines = subject.get(LINES) or total / SECTORS_PER_WAVEFRONT
    requests = sum(subject.get(name) or 0 for name in REQUESTS)
    fewest = max(requests, ideal / SECTORS_PER_WAVEFRONT, lines - 2 * (total - ideal))
    local = (sectors(subject, LOCAL, LOAD) + sectors(subject, LOCAL, STORE)) / SECTORS_PER_WAVEFRONT
    other = (subject.get(SHARED_WAVEFRONTS) or 0) + local
    return Relief(work | {L1: min(1, (fewest + other) / (lines + other))})
