"""Memory moves in 32-byte sectors. A warp whose threads touch scattered addresses moves far more than it uses."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import ATOMIC, LOAD, STORE, Accesses
from ncutui.analysis.kernel.instructions import GLOBAL_LOADS, GLOBAL_STORES
from ncutui.analysis.kernel.spared_traffic import l2_lookup_surcharge, remaining_traffic, unmeasured_traffic
from ncutui.analysis.kernel.units import L1, L2
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, memory
from ncutui.metrics.catalogue.memory import GLOBAL, SECTORS_PER_LINE

CUDA_ADVICE = (
    "Make neighbouring threads touch neighbouring addresses: index the innermost dimension by threadIdx.x, keep each "
    "field in an array of its own, or stage the data through shared memory."
)
TRITON_ADVICE = (
    "Make a block's last axis run along contiguous memory, and long enough to fill a sector: load a 2D block and "
    "transpose it with tl.trans if need be."
)
MOSTLY_ATOMICS = 0.9


@rule(
    "uncoalesced-global",
    requires=[code.GLOBAL_SECTORS, code.IDEAL_GLOBAL_SECTORS],
    kind=Kind.COALESCING,
    section="SourceCounters",
    ncu_option="--set full",
    kernels_only=True,
)
def uncoalesced_global(subject: Subject) -> Iterator[Finding]:
    total = subject[code.GLOBAL_SECTORS]
    ideal = subject[code.IDEAL_GLOBAL_SECTORS]
    accesses = subject.kernel.global_accesses
    if total <= ideal or accesses is None:
        return
    if accesses.excessive(ATOMIC) >= MOSTLY_ATOMICS * (total - ideal):  # The data picks their addresses.
        return
    share = 100 * (total - ideal) / total
    message = f"{share:.1f}% of the {total:,.0f} sectors that global accesses ask for are excessive. "
    message += subject.advice(CUDA_ADVICE, TRITON_ADVICE)
    doubt = Doubt.MEASURED
    if unmeasured := unmeasured_traffic(subject.kernel):
        message += f" The gain leaves out {' and '.join(unmeasured)}, whose traffic ncu --set full would measure."
        doubt = Doubt.GUESSED
    l2_active = _l2_active(subject)
    yield subject.finding(
        "Uncoalesced global access",
        message,
        gain=subject.gain(_relief(subject, accesses, total, ideal), doubt),
        speedup_pct=share if l2_active is None else share * l2_active,
        speedup_scope="local" if l2_active is None else "global",
        focus_metrics=(subject.focus(code.GLOBAL_SECTORS, f"Bring this down towards {ideal:,.0f}"),),
        tables=accesses.worst("Sectors", LOAD, STORE),
        excess=code.GLOBAL_EXCESS,
        opcodes=(*GLOBAL_LOADS, *GLOBAL_STORES),
        hot_spots=code.GLOBAL_SECTORS.name,
        same_as=("UncoalescedGlobalAccess", "MemoryCacheAccessPattern:Global"),
    )


def _l2_active(subject: Subject) -> float | None:
    active = subject.get(memory.L2_ACTIVE_CYCLES)
    elapsed = subject.get(memory.L2_ELAPSED_CYCLES)
    if active is None or not elapsed:
        return None
    return active / elapsed


def _relief(subject: Subject, accesses: Accesses, total: float, ideal: float) -> Relief:
    kernel = subject.kernel
    spared = {access: accesses.excessive(access) for access in (LOAD, STORE)}
    excess = sum(spared.values()) if accesses.all else total - ideal

    # L1 takes a cycle for each 128-byte line that a request touches, and at least one. Few excessive sectors
    # cannot account for many lines, however.
    lines = subject.get(code.GLOBAL_LINES) or total / SECTORS_PER_LINE
    requests = sum(subject.get(memory.L1_REQUESTS[GLOBAL, access]) or 0 for access in (LOAD, STORE))
    fewest_lines = max(requests, ideal / SECTORS_PER_LINE, lines - 2 * excess)
    others = (subject.get(memory.ALL_SHARED_WAVEFRONTS) or 0) + kernel.local_sectors / SECTORS_PER_LINE
    l1 = min(1, (fewest_lines + others) / (lines + others))
    work = remaining_traffic(kernel, spared) | {L1: l1}
    if excess > ideal:
        work[L2] /= l2_lookup_surcharge(kernel)
    return Relief(work)
