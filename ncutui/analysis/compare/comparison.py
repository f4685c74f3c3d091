"""The current run against its baselines. Every view and command that shows a change asks this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ..summary.rows import KernelRow, LaunchKey, LaunchRow, time_per_launch
from ..summary.summary import Summary
from .pairs import NOISE_PCT, ChosenPairs, Pair, TimeChange, pair_runs
from .run_settings import differing_settings
from .timing import Timing
from .totals import Totals, totals_of
from .trials import trial_warnings


class Outcome(NamedTuple):
    """How many of the paired kernels went each way."""

    faster: int
    slower: int
    unchanged: int
    untimed: int
    total: TimeChange | None
    """Their time together, at the later run's launch counts, if there are several to add up."""
    has_same_counts: bool


class RowChange(NamedTuple):
    """How the time per launch of one row of the overview compares."""

    status: Literal["compared", "new", "baseline"]
    before: float | None = None
    after: float | None = None
    noise_pct: float = NOISE_PCT
    """The least change that counts."""


@dataclass(frozen=True, eq=False)
class Diff:
    """The current run against one earlier run."""

    before: Summary
    after: Summary
    pairs: Sequence[Pair]

    @classmethod
    def of(cls, before: Summary, after: Summary, chosen: ChosenPairs) -> "Diff":
        return cls(before, after, pair_runs(before, after, chosen))

    def with_status(self, status: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.status == status]

    def differing_settings(self) -> list[str]:
        """Return a sentence for each thing besides the code that differs, and so may explain a change by itself."""
        return differing_settings(self.before.reports, self.after.reports, self.pairs)

    def warnings(self) -> list[str]:
        """Return a sentence for each reason to doubt that the times compare."""
        return [*self.differing_settings(), *trial_warnings(self.before, self.after)]

    @cached_property
    def totals(self) -> Totals:
        return totals_of(self.before, self.after)

    def outcome(self) -> Outcome:
        paired = self.with_status("paired")
        timed = [pair for pair in paired if pair.change_pct is not None]
        changes = [pair.change_pct or 0 for pair in timed if pair.is_beyond_noise]
        return Outcome(
            faster=sum(change < 0 for change in changes),
            slower=sum(change > 0 for change in changes),
            unchanged=len(timed) - len(changes),
            untimed=len(paired) - len(timed),
            total=_total_change(timed),
            has_same_counts=all(pair.old.launches == pair.new.launches for pair in timed),
        )

    @cached_property
    def pairs_by_name(self) -> dict[str, Pair]:
        """The pairs, by the full name of the current run's kernel."""
        return {pair.after.full_name: pair for pair in self.pairs if pair.after}

    @cached_property
    def counterparts(self) -> dict[LaunchKey, LaunchRow]:
        """The earlier launch for each current one: the nth at a shape for the nth, or the last if there were fewer."""
        counterparts: dict[LaunchKey, LaunchRow] = {}
        for pair in self.pairs:
            for match in pair.shapes:
                if match.before:
                    last = len(match.before) - 1
                    counterparts |= {row.key: match.before[min(index, last)] for index, row in enumerate(match.after)}
        return counterparts

    @cached_property
    def noise_by_launch(self) -> dict[LaunchKey, float]:
        """The least change that counts for each current launch, which is that of its shape."""
        noise: dict[LaunchKey, float] = {}
        for pair in self.pairs:
            for match in pair.shapes:
                noise |= dict.fromkeys([row.key for row in match.after], match.noise_pct)
        return noise


@dataclass(frozen=True, eq=False)
class Comparison:
    """It is false where there is nothing to compare with."""

    diffs: tuple[Diff, ...] = ()
    """One for each earlier run."""
    pinned: tuple[LaunchRow, ...] = ()
    """Launches of the current run that all others are compared with. They come before the earlier runs."""

    def __bool__(self) -> bool:
        return bool(self.diffs or self.pinned)

    @property
    def diff(self) -> Diff | None:
        """The diff from the first earlier run, for a view that has room for one."""
        return self.diffs[0] if self.diffs else None

    def counterparts(self, row: LaunchRow) -> list[LaunchRow | None]:
        """Return what each baseline has for a launch: None for a new kernel or shape, and for a pinned one itself."""
        of_pinned = [None if pinned.key == row.key else pinned for pinned in self.pinned]
        return of_pinned + [diff.counterparts.get(row.key) for diff in self.diffs]

    def counterpart(self, row: LaunchRow) -> LaunchRow | None:
        """Return what the first baseline has for a launch."""
        return next(iter(self.counterparts(row)), None)

    def noise_pct(self, row: LaunchRow) -> float:
        """Return the least change of a launch's time that counts, against the first baseline."""
        if self.pinned or not self.diff:
            return NOISE_PCT
        return self.diff.noise_by_launch.get(row.key, NOISE_PCT)

    def change_of(self, row: LaunchRow | KernelRow) -> RowChange:
        """Return how a launch or a kernel compares with the first baseline."""
        launch = row.most_promising if isinstance(row, KernelRow) else row
        if self.pinned:
            if self.pinned[0].key == launch.key:
                return RowChange("baseline")
        elif self.diff and (pair := self.diff.pairs_by_name.get(row.full_name)):
            if pair.status == "new":
                return RowChange("new")
            if isinstance(row, KernelRow):
                return RowChange("compared", pair.old.time, pair.new.time, pair.noise_pct)
        counterpart = self.counterpart(launch)
        before = time_per_launch(counterpart) if counterpart else None
        return RowChange("compared", before, time_per_launch(row), self.noise_pct(launch))


def _total_change(timed: Sequence[Pair]) -> TimeChange | None:
    units = {pair.new.unit for pair in timed}
    if len(timed) < 2 or len(units) > 1:
        return None
    (unit,) = units
    old = sum((pair.old.time or 0) * pair.new.launches for pair in timed)
    new = sum((pair.new.time or 0) * pair.new.launches for pair in timed)
    return TimeChange(Timing(1, old, unit), Timing(1, new, unit))
