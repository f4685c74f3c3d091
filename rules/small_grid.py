"""Blocks run in waves of as many as the GPU holds. Too few blocks, or a nearly empty last wave, leave it idle."""

from collections.abc import Iterator
from math import ceil

from ncutui.analysis.kernel.shape import block_count, sm_count
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule
from ncutui.metrics.catalogue.launch import (
    BLOCK_LIMITS,
    WAVES,
)
from ncutui.model import Kind

FIRES_BELOW = 0.8
"""Of the block slots, over all waves."""


@rule(
    "small-grid",
    requires=[WAVES],
    optional=BLOCK_LIMITS,
    kind=Kind.GRID,
    section="LaunchStats",
    ncu_option="--set basic",
    kernels_only=True,
)
def small_grid(subject: Subject) -> Iterator[Finding]:
    waves = _unrounded(subject, subject[WAVES])
    if waves <= 0 or (filled := waves / ceil(waves)) >= FIRES_BELOW:
        return
    count, sms = block_count(subject.launch), sm_count(subject.launch)
    if not count or not sms:
        return
    per_wave = max(1, round(count / waves / sms)) * sms
    if waves < 1:
        subject.share({"is_small": True})
        title, twin = "Small grid", "LaunchConfiguration:Small Grid"
        fact = f"uses only {count:,} of the {sms} SMs" if count < sms else f"fills only {waves:.0%} of the GPU"
        message = (
            f"The grid {fact}. Split the work into at least {per_wave:,} blocks, by giving each thread less of it. "
            "If there is too little work for that, batch several launches into one, or run them in parallel streams."
        )
    else:
        title, twin = "Tail wave", "LaunchConfiguration:Tail Effect"
        message = (
            f"The GPU holds {per_wave:,} of these blocks at once, so the last of {ceil(waves)} waves runs only "
            f"{count - int(waves) * per_wave:,}. Launch a multiple of {per_wave:,} blocks with a grid-stride loop, "
            "or many more and shorter ones."
        )
    yield subject.finding(
        title,
        message,
        gain=subject.gain(Relief(warps=1 / filled, evens_out=True)),
        speedup_pct=100 * (1 - (count / sms if count < sms else filled)),
        speedup_scope="global" if count < sms else "local",
        focus_metrics=(FocusMetric(WAVES.name, waves, "high", "Make this a whole number, or a large one"),),
        same_as=(twin,),
    )


def _unrounded(subject: Subject, waves: float) -> float:
    """An export has two decimals, so there the smallest grids make 0 waves."""
    if waves >= 0.1 or waves != round(waves, 2):
        return waves
    slots = min(filter(None, map(subject.get, BLOCK_LIMITS)), default=0) * sm_count(subject.launch)
    return block_count(subject.launch) / slots if slots else waves
