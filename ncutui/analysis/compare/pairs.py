"""Two runs side by side, kernel by kernel. It works on rows, so nothing is decoded again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..summary.rows import KernelRow, LaunchRow
from ..summary.summary import Summary
from .interval import margin_pct
from .pairing import pair_kernels, pair_shapes
from .timing import Timing, blend, median_launch, timing_of

NOISE_PCT = 1.0
"""Runs of the same program differ by about this much, so a smaller change is neither better nor worse."""

_MOST_NOISE_PCT = 5
"""Launches that differ by more than this do different work, which says nothing about noise."""

ChosenPairs = Mapping[str, str]
"""The user's own pairs: the full name before, by the full name after."""


@dataclass(frozen=True)
class TimeChange:
    old: Timing
    new: Timing

    @property
    def change_pct(self) -> float | None:
        """The change of the time per launch. Negative is faster."""
        if not self.old.time or not self.new.time or self.old.unit != self.new.unit:
            return None
        return 100 * (self.new.time - self.old.time) / self.old.time

    @cached_property
    def margin_pct(self) -> float | None:
        """Half the width of the change's 95% confidence interval, if both sides have repeated runs."""
        if self.change_pct is None:
            return None
        if any(len({report.rank for report in side.runs}) > 1 for side in (self.old, self.new)):
            return None  # How the ranks of one job differ says nothing of how its runs do.
        return margin_pct(self.old.runs.values(), self.new.runs.values())

    @property
    def interval_pct(self) -> tuple[float, float] | None:
        if self.change_pct is None or self.margin_pct is None:
            return None
        return max(-100, self.change_pct - self.margin_pct), self.change_pct + self.margin_pct

    @property
    def noise_pct(self) -> float:
        """The least change that counts: more than repeated runs differ or, without those, than its launches do."""
        if self.margin_pct is not None:
            return max(NOISE_PCT, self.margin_pct)
        spread = max(self.old.spread_pct or 0, self.new.spread_pct or 0)
        return max(NOISE_PCT, min(spread, _MOST_NOISE_PCT))

    @property
    def is_beyond_noise(self) -> bool:
        return abs(self.change_pct or 0) >= self.noise_pct

    @property
    def impact(self) -> float:
        """The time won or lost over all its launches."""
        per_launch = abs((self.new.time or 0) - (self.old.time or 0))
        return per_launch * (self.new.launches or self.old.launches)


@dataclass(frozen=True)
class Match(TimeChange):
    """Launches that do the same work. One side is empty for a shape that only the other run has."""

    before: Sequence[LaunchRow]
    after: Sequence[LaunchRow]

    @property
    def is_in_both(self) -> bool:
        return bool(self.before and self.after)


@dataclass(frozen=True)
class Pair(TimeChange):
    """One kernel in both runs, or in one of them."""

    kernel: str
    before: KernelRow | None
    """None for a new kernel."""
    after: KernelRow | None
    """None for one that vanished."""
    shapes: tuple[Match, ...] = ()

    @property
    def status(self) -> Literal["new", "vanished", "paired"]:
        if self.before is None:
            return "new"
        if self.after is None:
            return "vanished"
        return "paired"

    @property
    def typical(self) -> tuple[LaunchRow, LaunchRow]:
        """The median launch on either side of a paired kernel, at the shape whose time changed most."""
        shared = [match for match in self.shapes if match.is_in_both]
        match = max(shared, key=lambda match: match.impact)
        return median_launch(match.before), median_launch(match.after)


def pair_runs(before: Summary, after: Summary, chosen: ChosenPairs) -> list[Pair]:
    """Return the paired kernels by the time won or lost, then new ones, then those that vanished.

    Under a filter, a pair stays if either side is chosen, and the other then counts whole: a fix may change the very
    name or figure that it was chosen by.
    """
    whole = _ranked_pairs(before.all_kernels, after.all_kernels, chosen)
    if not (before.is_filtered or after.is_filtered):
        return whole
    pairs = []
    for pair in whole:
        old = pair.before and before.kernels_by_name.get(pair.before.full_name)
        new = pair.after and after.kernels_by_name.get(pair.after.full_name)
        if old or new:
            pairs.append(pair_of(old or pair.before, new or pair.after))
    return pairs


def with_lone_pair(before: Summary, after: Summary, chosen: ChosenPairs) -> ChosenPairs:
    """Return the chosen pairs or, if each run has just one kernel, the pair of those two, whatever their names."""
    if len(before.names) != 1 or len(after.names) != 1:
        return chosen
    return dict(zip(after.names, before.names, strict=True))


def _ranked_pairs(before: Sequence[KernelRow], after: Sequence[KernelRow], chosen: ChosenPairs) -> list[Pair]:
    partners = pair_kernels(before, after, chosen)
    paired = [pair_of(partners[kernel.full_name], kernel) for kernel in after if kernel.full_name in partners]
    paired.sort(key=lambda pair: (pair.change_pct is None, -pair.impact))
    new = [pair_of(None, kernel) for kernel in after if kernel.full_name not in partners]
    remaining = {kernel.full_name for kernel in partners.values()} | (chosen.keys() & partners.keys())
    vanished = [pair_of(kernel, None) for kernel in before if kernel.full_name not in remaining]
    return [*paired, *new, *vanished]


def pair_of(before: KernelRow | None, after: KernelRow | None) -> Pair:
    if before is None:
        assert after
        return Pair(Timing(), timing_of(after.rows), after.kernel, None, after)
    if after is None:
        return Pair(timing_of(before.rows), Timing(), before.kernel, before, None)
    shapes = [Match(timing_of(old), timing_of(new), old, new) for old, new in pair_shapes(before.rows, after.rows)]
    shared = [match for match in shapes if match.is_in_both]
    compared = [match for match in shared if match.change_pct is not None] or shared
    # Both sides take the later run's mix of shapes, or more of the small launches would pass for a gain.
    mix = [match.new.launches for match in compared]
    old = blend([match.old for match in compared], mix, [match.old for match in shapes])
    new = blend([match.new for match in compared], mix, [match.new for match in shapes])
    return Pair(old, new, after.kernel, before, after, tuple(shapes))
