"""A warp issues each instruction for all 32 lanes, however few of them have taken that branch."""

from collections.abc import Iterator

from ncutui.analysis.kernel.utilisation import COMPUTE_THROUGHPUT, LANE_PIPES, block_size, lanes_filled
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule

ACTIVE = "smsp__thread_inst_executed_per_inst_executed.ratio"
PREDICATED_ON = "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"
FIRES_BELOW_ACTIVE = 29
FIRES_BELOW_PREDICATED_ON = 24

BRANCH_ADVICE = (
    "Make branches and loop counts the same for a whole warp: sort or bin the work, or branch on threadIdx.x / 32."
)


@rule(
    "divergence",
    requires=[ACTIVE],
    optional=[PREDICATED_ON, COMPUTE_THROUGHPUT],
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
        focus_metrics=(FocusMetric(ACTIVE, active, "high", "Bring this up towards 32"),),
        hot_spots="smsp__branch_targets_threads_divergent",
        same_as=tuple(same_as),
    )
