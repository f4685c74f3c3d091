"""Warps hide each other's waits. Registers, shared memory or the block size may cap how many an SM holds."""

from collections.abc import Iterator

from ncutui.analysis.kernel.occupancy import REGISTERS, Block, Sm, register_budget
from ncutui.analysis.kernel.prospects import no_gain
from ncutui.analysis.kernel.residency import BLOCK_SIZE, GOOD_BLOCK_SIZE, Residency, residency_of
from ncutui.analysis.kernel.shape import block_count, block_size, lanes_filled, sm_count
from ncutui.analysis.kernel.units import BLOCK_LAUNCH, LANE_PIPES, in_words
from ncutui.analysis.kernel.utilisation import busiest
from ncutui.analysis.rule import Doubt, Finding, Gain, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue.launch import BLOCK_LIMITS, REGISTERS_PER_THREAD, THEORETICAL_OCCUPANCY

FIRES_BELOW_PCT = 70
ENOUGH_WARPS = 0.75
"""With a unit this busy, the little that more warps could gain is less than spills may cost."""
TWINS = ("TheoreticalOccupancy", "Occupancy")


@rule(
    "occupancy",
    requires=[THEORETICAL_OCCUPANCY, *BLOCK_LIMITS, REGISTERS_PER_THREAD],
    parents=["small-grid"],
    kind=Kind.OCCUPANCY,
    section="Occupancy",
    ncu_option="--set basic",
    kernels_only=True,
)
def occupancy(subject: Subject) -> Iterator[Finding]:
    theoretical = subject[THEORETICAL_OCCUPANCY]
    if not 0 < theoretical < FIRES_BELOW_PCT:
        return
    if subject.kernel.uses_tensor_cores or subject.kernel.is_register_tiled:
        yield _by_design(subject, theoretical)
        return
    if subject.parent("small-grid").get("is_small"):  # It does not fill the slots that there are.
        return
    residency = residency_of(subject.launch)
    if residency is None or residency.possible <= residency.blocks:
        return
    if REGISTERS in residency.limiters and max(subject.kernel.utilisation.values(), default=0) >= ENOUGH_WARPS:
        yield _enough_warps(subject, theoretical)
        return
    reached = theoretical * residency.possible / residency.blocks
    blocks = "1 block" if residency.blocks == 1 else f"{residency.blocks} blocks"
    yield subject.finding(
        f"Occupancy limited by {' and '.join(residency.limiters)}",
        f"An SM holds {blocks} at a time, which fills {theoretical:.0f}% of its warp slots. "
        f"{_advice(subject, residency)} That gives {reached:.0f}%.",
        gain=_gain(subject, residency),
        speedup_pct=100 * (1 - residency.blocks / residency.possible),
        speedup_scope="local",
        focus_metrics=(subject.focus(THEORETICAL_OCCUPANCY, f"Bring this up to {reached:.0f}"),),
        same_as=TWINS,
    )


def _by_design(subject: Subject, theoretical: float) -> Finding:
    return subject.finding(
        "Low occupancy, by design",
        f"Warps fill only {theoretical:.0f}% of an SM's slots, but each keeps a large tile of results in registers and "
        "has plenty of independent work. Fewer registers would mean smaller tiles or spills, and a slower kernel.",
        gain=no_gain("the kernel trades warps for larger tiles on purpose"),
        same_as=TWINS,
    )


def _enough_warps(subject: Subject, theoretical: float) -> Finding:
    utilisation = subject.kernel.utilisation
    unit = busiest(utilisation)
    return subject.finding(
        "Low occupancy, but enough",
        f"Registers limit warps to {theoretical:.0f}% of an SM's slots, yet they keep {in_words(unit)} "
        f"{utilisation[unit]:.0%} busy. More warps would queue there, and fewer registers would add work.",
        gain=no_gain("the warps that it has keep a unit busy"),
        same_as=TWINS,
    )


def _advice(subject: Subject, residency: Residency) -> str:
    launch = subject.launch
    if residency.limiters == [BLOCK_SIZE]:
        return subject.advice(
            f"Use blocks of {GOOD_BLOCK_SIZE} threads, not {block_size(launch)}.",
            f"Use num_warps={GOOD_BLOCK_SIZE // 32}, with block sizes to match.",
        )
    budgets = [_budget(subject, limiter, residency) for limiter in residency.limiters]
    return f"To fit {residency.possible:.0f}, use at most {' and '.join(budgets)}."


def _budget(subject: Subject, limiter: str, residency: Residency) -> str:
    blocks = int(residency.possible)
    block = Block.of(subject.launch)
    if limiter == REGISTERS:
        allowed = register_budget(block, blocks)
        how = subject.advice("__launch_bounds__ sets it, but watch for spills", "use smaller blocks or more num_warps")
        return f"{allowed} registers a thread (now {subject[REGISTERS_PER_THREAD]:.0f}; {how})"
    allowed = Sm.of(subject.launch).shared_memory_budget(blocks)
    if allowed >= block.shared_memory:
        return "the shared memory that it has now, with cudaFuncAttributePreferredSharedMemoryCarveout raised"
    how = subject.advice("", "; use fewer num_stages or smaller blocks")
    return f"{allowed:,} bytes of shared memory a block (now {block.shared_memory:,}{how})"


def _gain(subject: Subject, residency: Residency) -> Gain | None:
    launch = subject.launch
    available = block_count(launch) / (sm_count(launch) or 1)
    more_warps = max(1, min(residency.possible, available) / residency.blocks)
    if REGISTERS in residency.limiters:  # Fewer registers cost spills or recomputation.
        return subject.gain(Relief(warps=more_warps), Doubt.GUESSED)
    if residency.limiters != [BLOCK_SIZE]:
        return subject.gain(Relief(warps=more_warps), Doubt.MEASURED)
    filled = lanes_filled(launch)
    work = dict.fromkeys(LANE_PIPES, filled) | {BLOCK_LAUNCH: block_size(launch) / GOOD_BLOCK_SIZE}
    return subject.gain(Relief(work, instructions=filled, loads=filled, warps=more_warps), Doubt.MEASURED)
