"""Blocks run in waves of as many as the GPU holds. Too few blocks, or a nearly empty last wave, leave it idle."""

from collections.abc import Iterator
from math import ceil

from ncutui.analysis.kernel.gain import sm_balance
from ncutui.analysis.kernel.shape import block_count, sm_count
from ncutui.analysis.rule import Doubt, Finding, Gain, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue.launch import BLOCK_LIMITS, WAVES

FIRES_BELOW = 0.8
"""Of the block slots, over all waves."""

TOO_LITTLE_WORK = (
    "If there is too little work for that, batch several launches into one, or run them in parallel streams."
)


@rule(
    "small-grid", requires=[WAVES], kind=Kind.GRID, section="LaunchStats", ncu_option="--set basic", kernels_only=True
)
def small_grid(subject: Subject) -> Iterator[Finding]:
    waves = _unrounded_waves(subject)
    if waves <= 0:
        return
    filled = waves / ceil(waves)
    blocks = block_count(subject.launch)
    sms = sm_count(subject.launch)
    if filled >= FIRES_BELOW or not blocks or not sms:
        return
    per_wave = max(1, round(blocks / waves / sms)) * sms
    if waves < 1:
        subject.share({"is_small": True})
        title, twin = "Small grid", "LaunchConfiguration:Small Grid"
        message = _small_grid_message(subject, blocks, sms, waves, per_wave)
    else:
        title, twin = "Tail wave", "LaunchConfiguration:Tail Effect"
        message = _tail_message(subject, blocks, waves, per_wave)
    has_idle_sms = blocks < sms
    yield subject.finding(
        title,
        message,
        gain=_gain(subject, waves, filled),
        speedup_pct=100 * (1 - (blocks / sms if has_idle_sms else filled)),
        speedup_scope="global" if has_idle_sms else "local",
        focus_metrics=(subject.focus(WAVES, "Make this a whole number, or a large one"),),
        same_as=(twin,),
    )


def _small_grid_message(subject: Subject, blocks: int, sms: int, waves: float, per_wave: int) -> str:
    fact = f"fills only {waves:.0%} of the GPU"
    if blocks < sms:
        fact = f"uses only {blocks:,} of the {sms} SMs"
        if per_wave > sms and not _has_large_tiles(subject):
            fact += f", and each SM could hold {per_wave // sms} of its blocks"
    if _has_large_tiles(subject):
        advice = f"Choose a tile shape that gives a multiple of {sms} blocks, or split the sum among blocks."
    else:
        advice = subject.advice(
            f"Split the work into at least {per_wave:,} blocks, with more threads that each do less of it.",
            f"Launch at least {per_wave:,} programs, with smaller block sizes or a loop split among them.",
        )
    return f"The grid {fact}. {advice} {TOO_LITTLE_WORK}"


def _tail_message(subject: Subject, blocks: int, waves: float, per_wave: int) -> str:
    last_wave = blocks - int(waves) * per_wave
    advice = subject.advice(
        f"Launch a multiple of {per_wave:,} blocks with a grid-stride loop, or many more and shorter ones.",
        f"Choose block sizes that give a multiple of {per_wave:,} programs, or many more.",
    )
    return (
        f"The GPU holds {per_wave:,} of these blocks at once, so the last of {ceil(waves)} waves runs only "
        f"{last_wave:,}. {advice}"
    )


def _has_large_tiles(subject: Subject) -> bool:
    return subject.kernel.uses_tensor_cores or subject.kernel.is_register_tiled


def _gain(subject: Subject, waves: float, filled: float) -> Gain | None:
    if _has_large_tiles(subject):
        # One such block keeps an SM busy, and more of them would be smaller. So only idle SMs count.
        rounds = block_count(subject.launch) / sm_count(subject.launch)
        filled = max(filled, rounds / ceil(rounds))
        return subject.gain(Relief(warps=1 / filled, evens_out=True), Doubt.GUESSED)
    if waves > 1:  # Blocks end at different times, so the last wave costs no more than the SMs were seen to idle.
        filled = max(filled, sm_balance(subject.launch))
    return subject.gain(Relief(warps=1 / filled, evens_out=True), Doubt.MEASURED)


def _unrounded_waves(subject: Subject) -> float:
    """Return the waves. An export has two decimals, so there the smallest grids make 0."""
    waves = subject[WAVES]
    if waves >= 0.1 or waves != round(waves, 2):
        return waves
    limits = [limit for limit in map(subject.get, BLOCK_LIMITS) if limit]
    slots = min(limits, default=0) * sm_count(subject.launch)
    return block_count(subject.launch) / slots if slots else waves
