"""Two runs side by side, kernel by kernel. It works on rows, so nothing is decoded again.

Every time here is per launch, so that profiling more launches does not look like getting slower.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...model import Report
from ..summary.rows import KernelRow, LaunchRow
from .pairing import pair_kernels, pair_shapes

CYCLES = "proton__cycles.sum"

Runs = tuple[Sequence[KernelRow], Sequence[KernelRow]]
"""The kernels before and after."""


class Timing(NamedTuple):
    launches: int = 0
    time: float | None = None
    """The mean over the launches that have one."""
    unit: str = "ns"
    """`cycle` in an instrumented Proton profile."""
    spread_pct: float | None = None
    """The standard deviation between launches of one shape, if there are several."""
    untimed: int = 0

    @property
    def ns(self) -> float | None:
        return self.time if self.unit == "ns" else None


class Spread(NamedTuple):
    before_pct: float | None
    after_pct: float | None


class Match(NamedTuple):
    """Launches that do the same work. One side is empty for a shape that only the other run has."""

    before: Sequence[LaunchRow]
    after: Sequence[LaunchRow]
    old: Timing
    new: Timing

    @property
    def change_pct(self) -> float | None:
        return _change_pct(self.old, self.new)


@dataclass(frozen=True)
class Pair:
    kernel: str
    before: KernelRow | None
    """None for a new kernel."""
    after: KernelRow | None
    """None for one that vanished."""
    old: Timing
    new: Timing
    shapes: tuple[Match, ...] = ()

    @property
    def status(self) -> str:
        return "new" if self.before is None else "vanished" if self.after is None else "paired"

    @property
    def before_ns(self) -> float | None:
        return self.old.ns

    @property
    def after_ns(self) -> float | None:
        return self.new.ns

    @property
    def change_pct(self) -> float | None:
        """Negative is faster."""
        return _change_pct(self.old, self.new)

    @property
    def spread(self) -> Spread:
        return Spread(self.old.spread_pct, self.new.spread_pct)

    @property
    def impact(self) -> float:
        """The time won or lost over all its launches."""
        return abs((self.new.time or 0) - (self.old.time or 0)) * (self.new.launches or self.old.launches)

    @property
    def typical(self) -> tuple[LaunchRow, LaunchRow]:
        """The median launch on either side of a paired kernel, at the shape whose time changed most."""
        match = max(
            (match for match in self.shapes if match.before and match.after),
            key=lambda match: abs((match.new.time or 0) - (match.old.time or 0)) * match.new.launches,
        )
        return _median(match.before), _median(match.after)

    @cached_property
    def counterparts(self) -> dict[tuple[Report, int], LaunchRow]:
        """The nth launch at a shape goes with the nth before, or the last if there were fewer."""
        return {
            (row.report, row.id): match.before[min(index, len(match.before) - 1)]
            for match in self.shapes
            if match.before
            for index, row in enumerate(match.after)
        }


def compare(before: Sequence[KernelRow], after: Sequence[KernelRow], chosen: Mapping[str, str] = {}) -> list[Pair]:
    """Paired kernels by the time won or lost, then new ones, then those that vanished.

    `chosen` holds the user's own pairs: the full name before, by the full name after.
    """
    partners = pair_kernels(before, after, chosen)
    kept = {kernel.full_name for kernel in (*partners.values(), *after)}
    paired = [_pair(partners[kernel.full_name], kernel) for kernel in after if kernel.full_name in partners]
    return [
        *sorted(paired, key=lambda pair: (pair.change_pct is None, -pair.impact)),
        *(Pair(new.kernel, None, new, Timing(), _timing(new.rows)) for new in after if new.full_name not in partners),
        *(Pair(old.kernel, old, None, _timing(old.rows), Timing()) for old in before if old.full_name not in kept),
    ]


def compare_selected(whole: Runs, selected: Runs, chosen: Mapping[str, str]) -> list[Pair]:
    """A pair stays if either side is selected: a fix may change the very name or figure that it was selected by."""
    old_parts, new_parts = ({kernel.full_name: kernel for kernel in side} for side in selected)
    pairs = []
    for pair in compare(*whole, chosen):
        old = [old_parts.get(pair.before.full_name, pair.before)] if pair.before else []
        new = [new_parts.get(pair.after.full_name, pair.after)] if pair.after else []
        if (old and old[0].full_name in old_parts) or (new and new[0].full_name in new_parts):
            pairs += compare(old, new, {new[0].full_name: old[0].full_name} if old and new else {})
    return pairs


def counterpart(row: LaunchRow, pairs: Iterable[Pair]) -> LaunchRow | None:
    """The baseline launch to show beside this one. There is none for a new kernel, or at a new shape."""
    pair = next((pair for pair in pairs if pair.after and pair.after.full_name == row.full_name), None)
    return pair.counterparts.get((row.report, row.id)) if pair else None


def _pair(before: KernelRow, after: KernelRow) -> Pair:
    shapes = tuple(Match(old, new, _timing(old), _timing(new)) for old, new in pair_shapes(before.rows, after.rows))
    shared = [match for match in shapes if match.before and match.after]
    shared = [match for match in shared if match.change_pct is not None] or shared
    # Both sides take the later run's mix of shapes, or more of the small launches would pass for a gain.
    mix = [match.new.launches for match in shared]
    old = _blend([match.old for match in shared], mix, [match.old for match in shapes])
    new = _blend([match.new for match in shared], mix, [match.new for match in shapes])
    return Pair(after.kernel, before, after, old, new, shapes)


def _blend(parts: Sequence[Timing], mix: Sequence[int], everything: Sequence[Timing]) -> Timing:
    if len(everything) == 1:
        return everything[0]
    times = [(part.time, weight) for part, weight in zip(parts, mix, strict=True)]
    spreads = [(part.spread_pct, (part.time or 0) * part.launches) for part in parts]
    launches, untimed = sum(part.launches for part in everything), sum(part.untimed for part in everything)
    return Timing(launches, _weighted_mean(times), parts[0].unit, _weighted_mean(spreads), untimed)


def _timing(rows: Sequence[LaunchRow]) -> Timing:
    if not rows:
        return Timing()
    unit = rows[0].report.time_unit
    totals = [_total(row) if row.report.time_unit == unit else None for row in rows]
    timed = [(total, row.launches) for total, row in zip(totals, rows, strict=True) if total and row.launches]
    launches, known = sum([row.launches for row in rows]), sum([count for _, count in timed])
    if not timed:
        return Timing(launches, None, unit, None, launches)
    mean = math.fsum([total for total, _ in timed]) / known
    spread = None
    if len(timed) == known > 1:  # A row that adds up several launches hides how they differ.
        spread = 100 * math.hypot(*[total / mean - 1 for total, _ in timed]) / math.sqrt(known - 1)
    return Timing(launches, mean, unit, spread, launches - known)


def _total(row: LaunchRow) -> float | None:
    # Only profiles that are held in memory count cycles, so this reads no file.
    total = row.report.launch(row.id).metrics.number(CYCLES) if row.report.time_unit == "cycle" else row.duration_ns
    return total if total and total > 0 else None


def _median(rows: Sequence[LaunchRow]) -> LaunchRow:
    timed = [row for row in rows if _total(row)] or rows
    return sorted(timed, key=lambda row: (_total(row) or 0) / max(row.launches, 1))[(len(timed) - 1) // 2]


def _weighted_mean(values: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in values if value is not None and weight]
    return math.fsum(value * weight for value, weight in known) / sum(weight for _, weight in known) if known else None


def _change_pct(old: Timing, new: Timing) -> float | None:
    return 100 * (new.time - old.time) / old.time if old.time and new.time and old.unit == new.unit else None
