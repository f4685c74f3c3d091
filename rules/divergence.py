"""A warp issues each instruction for all 32 lanes, however few of them have taken that branch."""

from collections.abc import Iterator

from ncutui.analysis.kernel.shape import block_size, lanes_filled
from ncutui.analysis.kernel.units import (
    LANE_PIPES,
)
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute
from ncutui.metrics.catalogue.compute import COMPUTE_THROUGHPUT
from ncutui.model import Kind

ACTIVE = compute.ACTIVE_THREADS
PREDICATED_ON = compute.PREDICATED_ON_THREADS
FIRES_BELOW_ACTIVE = 29
FIRES_BELOW_PREDICATED_ON = 24

BRANCH_ADVICE = (
    "Make branches and loop counts the same for a whole warp: sort or bin the work, or branch on threadIdx.x / 32."
)


@rule(
    "divergence",
    requires=[ACTIVE],
    optional=[PREDICATED_ON, COMPUTE_THROUGHPUT],
    kind=Kind.DIVERGENCE,
    section="WarpStateStats",
    ncu_option="--set full",
)
def divergence(subject: Subject) -> Iterator[Finding]:
    active = subject[ACTIVE]
    working = subject.get(PREDICATED_ON) or active
    if not active or (active >= FIRES_BELOW_ACTIVE and working >= FIRES_BELOW_PREDICATED_ON):
        return
    title, advice, same_as = "Divergent warps", BRANCH_ADVICE, ["ThreadDivergence"]
    if active / lanes_filled(subject.launch) >= FIRES_BELOW_ACTIVE > active:
        title = "Partly filled warps"
        advice = f"Blocks of {block_size(subject.launch)} threads leave lanes empty. Use a multiple of 32."
        same_as.append("LaunchConfiguration:Block Size")
    # A predicated instruction is issued whatever its condition, so only true branches can be saved.
    needed = min(1, active / 32)
    compute = subject.get(COMPUTE_THROUGHPUT)
    yield subject.finding(
        title,
        f"The average instruction does work for only {working:.1f} of a warp's 32 threads. {advice}",
        gain=subject.gain(Relief(dict.fromkeys(LANE_PIPES, needed), instructions=needed)),
        speedup_pct=(1 - working / 32) * (100 if compute is None else compute),
        speedup_scope="local" if compute is None else "global",
        focus_metrics=(FocusMetric(ACTIVE.name, active, "high", "Bring this up towards 32"),),
        hot_spots=code.DIVERGENT_BRANCHES.name,
        same_as=tuple(same_as),
    )
