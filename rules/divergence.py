"""A warp issues each instruction for all 32 lanes, however few of them have taken that branch."""

from collections.abc import Iterator

from ncutui.analysis.kernel.shape import block_size, lanes_filled
from ncutui.analysis.kernel.units import LANE_PIPES
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue.code import DIVERGENT_BRANCHES
from ncutui.metrics.catalogue.compute import ACTIVE_THREADS, COMPUTE_THROUGHPUT, PREDICATED_ON_THREADS
from ncutui.metrics.chips import WARP_SIZE

FIRES_BELOW_ACTIVE = 29
FIRES_BELOW_PREDICATED_ON = 24

CUDA_ADVICE = (
    "Make branches and loop counts the same for a whole warp: sort or bin the work, or branch on threadIdx.x / 32."
)
TRITON_ADVICE = "Choose block sizes that leave few elements masked off, or a num_warps that a block can fill."


@rule("divergence", requires=[ACTIVE_THREADS], kind=Kind.DIVERGENCE, section="WarpStateStats", ncu_option="--set full")
def divergence(subject: Subject) -> Iterator[Finding]:
    active = subject[ACTIVE_THREADS]
    working = subject.get(PREDICATED_ON_THREADS) or active
    if not active or (active >= FIRES_BELOW_ACTIVE and working >= FIRES_BELOW_PREDICATED_ON):
        return
    if subject.kernel.is_warp_specialised:  # One thread issues the copies for all.
        return
    title = "Divergent warps"
    advice = subject.advice(CUDA_ADVICE, TRITON_ADVICE)
    twins = ["ThreadDivergence"]
    if active / lanes_filled(subject.launch) >= FIRES_BELOW_ACTIVE > active:
        title = "Partly filled warps"
        advice = f"A block size of {block_size(subject.launch)} leaves lanes empty. Use a multiple of 32."
        twins.append("LaunchConfiguration:Block Size")
    # A predicated instruction is issued whatever its condition, so only true branches can be saved.
    needed = min(1, active / WARP_SIZE)
    relief = Relief(dict.fromkeys(LANE_PIPES, needed), instructions=needed)
    compute = subject.get(COMPUTE_THROUGHPUT)
    yield subject.finding(
        title,
        f"The average instruction does work for only {working:.1f} of a warp's 32 threads. {advice}",
        gain=subject.gain(relief, Doubt.ASSUMED),
        speedup_pct=(1 - working / WARP_SIZE) * (100 if compute is None else compute),
        speedup_scope="local" if compute is None else "global",
        focus_metrics=(subject.focus(ACTIVE_THREADS, "Bring this up towards 32"),),
        hot_spots=DIVERGENT_BRANCHES.name,
        same_as=tuple(twins),
    )
