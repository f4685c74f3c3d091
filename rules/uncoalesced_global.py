"""Memory moves in 32-byte sectors. A warp whose threads touch scattered addresses moves far more than it uses."""

from collections.abc import Iterator

from ncutui.analysis.kernel.excess import LOAD, STORE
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
FRAGMENT_ADVICE = (
    "A fragment that goes straight to or from global memory uses only a part of each sector. Copy whole rows of a "
    "tile through shared memory, padded so that the fragments meet no bank conflicts there."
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
    if total <= ideal:
        return
    spared = _excess_by_access(subject, total, ideal)
    if sum(spared.values()) <= (1 - MOSTLY_ATOMICS) * (total - ideal):  # The data picks the addresses of atomics.
        return
    share = 100 * (total - ideal) / total
    message = f"{share:.1f}% of the {total:,.0f} sectors that global accesses ask for are excessive. "
    moves_fragments = subject.kernel.uses_tensor_cores and not subject.kernel.stages_tiles
    message += subject.advice(FRAGMENT_ADVICE if moves_fragments else CUDA_ADVICE, TRITON_ADVICE)
    doubt = Doubt.MEASURED
    if unmeasured := unmeasured_traffic(subject.kernel):
        message += f" The gain leaves out {' and '.join(unmeasured)}, whose traffic ncu --set full would measure."
        doubt = Doubt.GUESSED
    l2_active = _l2_active(subject)
    yield subject.finding(
        "Uncoalesced global access",
        message,
        gain=subject.gain(_relief(subject, spared, total, ideal), doubt),
        speedup_pct=share if l2_active is None else share * l2_active,
        speedup_scope="local" if l2_active is None else "global",
        focus_metrics=(subject.focus(code.GLOBAL_SECTORS, f"Bring this down towards {ideal:,.0f}"),),
        tables=accesses.worst("Sectors", LOAD, STORE) if accesses else (),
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


def _excess_by_access(subject: Subject, total: float, ideal: float) -> dict[str, float]:
    """Return the excessive sectors of loads and of stores. What is left over belongs to atomics."""
    kernel = subject.kernel
    if accesses := kernel.global_accesses:
        return {access: accesses.excessive(access) for access in (LOAD, STORE)}
    if subject.get(memory.L1_SECTORS[GLOBAL, LOAD]) is None:
        return {LOAD: total - ideal, STORE: 0}

    # With only totals, take it that the larger stream wastes, down to an equal share of what is needed.
    sectors = {access: kernel.l1_sectors(GLOBAL, access) for access in (LOAD, STORE)}
    atomics = max(0, total - sum(sectors.values()))
    excess = max(0, total - ideal - atomics)
    smaller, larger = sorted(sectors, key=sectors.__getitem__)
    of_smaller = max(0, sectors[smaller] - ideal / 2)
    of_smaller = min(of_smaller, excess / 2)
    return {smaller: of_smaller, larger: excess - of_smaller}


def _relief(subject: Subject, spared: dict[str, float], total: float, ideal: float) -> Relief:
    kernel = subject.kernel
    excess = sum(spared.values())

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
