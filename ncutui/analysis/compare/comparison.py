"""The current run against its baselines. Every view and command that shows a change asks this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..summary.rows import KernelRow, LaunchKey, LaunchRow, time_per_launch
from ..summary.summary import Summary
from .baselines import Baselines, letter
from .pairs import NOISE_PCT, ChosenPairs, Pair, TimeChange, pair_runs
from .run_settings import differing_settings
from .steps import Trail, trail_through_launches, trails_through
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
    """One for each earlier run, the oldest first."""
    pinned: tuple[LaunchRow, ...] = ()
    """Launches of the current run that were marked as baselines, in that order. They follow the earlier runs."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The current run's short names."""
    chosen: ChosenPairs = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.diffs or self.pinned)

    @property
    def diff(self) -> Diff | None:
        """The diff from the last of the earlier runs, for a view that has room for one."""
        return self.diffs[-1] if self.diffs else None

    @cached_property
    def letters(self) -> dict[LaunchKey, str]:
        """The letter of each pinned launch."""
        return {row.key: letter(index) for index, row in enumerate(self.pinned, len(self.diffs))}

    def baselines(self, row: LaunchRow) -> Baselines[LaunchRow]:
        """Return what each earlier run has for a launch, unless its kernel or shape is new, and the pinned launches."""
        in_runs = {letter(index): diff.counterparts.get(row.key) for index, diff in enumerate(self.diffs)}
        others = {self.letters[pinned.key]: pinned for pinned in self.pinned if pinned.key != row.key}
        by_letter = {each: launch for each, launch in in_runs.items() if launch} | others
        previous = self.counterpart(row)
        previous_letter = next((each for each, launch in reversed(by_letter.items()) if launch is previous), "")
        return Baselines(by_letter, previous_letter, self.letters.get(row.key, ""))

    def counterpart(self, row: LaunchRow) -> LaunchRow | None:
        """Return the step before a launch: the launch pinned before it or last, or else that of an earlier run."""
        if not self.pinned:
            diff = self._diff_of(row)
            return diff.counterparts.get(row.key) if diff else None
        return self._pinned_before.get(row.key, self.pinned[-1])

    def _diff_of(self, row: LaunchRow | KernelRow) -> Diff | None:
        """Return the diff from the last run that had a row's kernel, as its steps go, or else from the last run."""
        for diff in reversed(self.diffs):
            if (pair := diff.pairs_by_name.get(row.full_name)) and pair.before:
                return diff
        return self.diff

    @cached_property
    def _pinned_before(self) -> dict[LaunchKey, LaunchRow | None]:
        return {row.key: before for before, row in zip((None, *self.pinned), self.pinned, strict=False)}

    def kernel_name(self, row: LaunchRow) -> str:
        """Return the short name of a launch's kernel, whichever run it is from."""
        runs = [diff.before for diff in self.diffs if row.report in diff.before.reports]
        names = runs[0].names if runs else self.names
        return names.get(row.full_name, row.full_name)

    @property
    def has_steps(self) -> bool:
        return len(self.pinned) > 1 or len(self.diffs) > 1

    @cached_property
    def trails(self) -> list[Trail]:
        """The steps through the pinned launches, or if there are not several, each kernel's through the runs."""
        if len(self.pinned) > 1:
            return [trail_through_launches(self.pinned, self.names, len(self.diffs))]
        if not self.diff:
            return []
        return trails_through(self.runs, self.chosen)

    @property
    def runs(self) -> list[Summary]:
        """The earlier runs and then the current one, if there are any earlier."""
        return [diff.before for diff in self.diffs] + [diff.after for diff in self.diffs[-1:]]

    def noise_pct(self, row: LaunchRow) -> float:
        """Return the least change of a launch's time that counts, against its counterpart."""
        diff = self._diff_of(row)
        if self.pinned or not diff:
            return NOISE_PCT
        return diff.noise_by_launch.get(row.key, NOISE_PCT)

    def change_of(self, row: LaunchRow | KernelRow) -> RowChange:
        """Return how a launch or a kernel compares with its counterpart."""
        launch = row.most_promising if isinstance(row, KernelRow) else row
        if self.pinned:
            if self.pinned[0].key == launch.key:
                return RowChange("baseline")
        elif (diff := self._diff_of(row)) and (pair := diff.pairs_by_name.get(row.full_name)):
            if pair.status == "new":
                return RowChange("new")
            if isinstance(row, KernelRow):
                return RowChange("compared", pair.old.time, pair.new.time, pair.noise_pct)
        counterpart = self.counterpart(launch)
        before = time_per_launch(counterpart) if counterpart else None
        # A marked launch stands for its kernel, as it does among the steps.
        after = time_per_launch(launch if launch.key in self.letters else row)
        return RowChange("compared", before, after, self.noise_pct(launch))


def _total_change(timed: Sequence[Pair]) -> TimeChange | None:
    units = {pair.new.unit for pair in timed}
    if len(timed) < 2 or len(units) > 1:
        return None
    (unit,) = units
    old = sum((pair.old.time or 0) * pair.new.launches for pair in timed)
    new = sum((pair.new.time or 0) * pair.new.launches for pair in timed)
    return TimeChange(Timing(1, old, unit), Timing(1, new, unit))
