"""Why a comparison should fail a CI job."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..summary.metric_columns import MetricColumns
from ..summary.query import Query
from .budgets import broken_budgets, incomplete_reports
from .comparison import Diff
from .pairs import Pair, TimeChange
from .totals import runs_that_ended_early

# Sums of floats may put a change of exactly the limit a hair to either side of it.
_ROUNDING = 1e-9
_MOST_BLAMED = 3
_WORTH_BLAMING = 0.1
"""The part of the time that was lost which a kernel must have, to be named as a cause."""


class Gate(NamedTuple):
    """The limits that a change must keep."""

    kernel_pct: float | None = None
    total_pct: float | None = None
    ignore_below_ns: float = 0
    """A smaller change of the time per launch fails no kernel."""
    budgets: Sequence[Query] = ()

    @property
    def limits_time(self) -> bool:
        return self.kernel_pct is not None or self.total_pct is not None

    @property
    def is_set(self) -> bool:
        return self.limits_time or bool(self.budgets)


class Failure(NamedTuple):
    reason: str
    causes: tuple[Pair, ...] = ()
    """The kernels that lost the time."""


def gate_failures(diff: Diff, gate: Gate, columns: MetricColumns) -> list[Failure]:
    """Return each limit that is broken, and whatever keeps us from knowing."""
    failures: list[Failure] = []
    if gate.limits_time:
        failures += map(Failure, incomplete_reports(diff.before) + incomplete_reports(diff.after))
    if gate.total_pct is not None:
        failures += _total_failures(diff, gate.total_pct)
    if gate.kernel_pct is not None:
        failures += _kernel_failures(diff, gate.kernel_pct, gate.ignore_below_ns)
    failures += map(Failure, broken_budgets(diff.after, gate.budgets, columns))
    return list({failure.reason: failure for failure in failures}.values())


def _total_failures(diff: Diff, limit_pct: float) -> Iterator[Failure]:
    totals = diff.totals
    ended_early = [*runs_that_ended_early(diff.before), *runs_that_ended_early(diff.after)]
    if not totals.old.launches or not totals.new.launches:
        side = "after" if totals.old.launches else "before"
        yield Failure(f"no launch is selected {side}, so the total time was not compared")
    elif sides := _untimed_sides(totals):
        yield Failure(f"the total time is unknown, as a launch has no duration {sides}")
    elif ended_early:
        yield Failure(f"the total time is unknown, as {ended_early[0]}")
    elif totals.change_pct is None:
        yield Failure("the total times are in different units, and cannot be compared")
    elif _exceeds(totals, limit_pct):
        causes = _causes_of_growth(diff)
        reason = f"the total time grew by {totals.change_pct:.2f}%{_interval(totals)}"
        if causes:
            reason += f", most of all in {causes[0].kernel}"
        yield Failure(f"{reason}; the limit is {limit_pct:g}%", causes)


def _causes_of_growth(diff: Diff) -> tuple[Pair, ...]:
    """Return the few kernels that added most to the total, whether by being slower, more frequent or new."""
    added_by = diff.totals.added_by
    grown = sorted((pair for pair in diff.pairs if added_by(pair) > 0), key=added_by, reverse=True)
    lost = sum(map(added_by, grown))
    return tuple(pair for pair in grown[:_MOST_BLAMED] if added_by(pair) >= _WORTH_BLAMING * lost)


def _kernel_failures(diff: Diff, limit_pct: float, ignore_below_ns: float) -> Iterator[Failure]:
    if not diff.with_status("paired"):
        yield Failure(
            "no kernel is in both reports, so nothing was compared; --pair OLD=NEW pairs two of different names"
        )
    for pair in diff.pairs:
        if doubt := _doubt(pair):
            yield Failure(doubt)
        if regression := _regression(pair, limit_pct, ignore_below_ns):
            yield Failure(f"{regression}; the limit is {limit_pct:g}%", (pair,))


def _doubt(pair: Pair) -> str:
    """Return why a kernel's times cannot be trusted, if they cannot."""
    if sides := _untimed_sides(pair):
        return f"{pair.kernel} has a launch of unknown duration {sides}"
    if pair.status == "paired" and pair.change_pct is None:
        return f"{pair.kernel} has no times that can be compared"
    return ""


def _regression(pair: Pair, limit_pct: float, ignore_below_ns: float) -> str:
    """Return how a kernel got too slow, if it did. A loss at one shape counts, though a gain at another hides it."""

    def is_too_slow(timed: TimeChange) -> bool:
        return _exceeds(timed, limit_pct) and not _is_smaller(timed, ignore_below_ns)

    if is_too_slow(pair):
        return f"{pair.kernel} is {pair.change_pct:.2f}% slower{_interval(pair)}"
    too_slow = list(filter(is_too_slow, pair.shapes))
    if not too_slow:
        return ""
    worst = max(too_slow, key=lambda match: match.change_pct or 0)
    shape = f"grid {worst.after[0].grid}, block {worst.after[0].block}"
    return f"{pair.kernel} is {worst.change_pct:.2f}% slower{_interval(worst)} at {shape}"


def _exceeds(timed: TimeChange, limit_pct: float) -> bool:
    return timed.change_pct is not None and timed.change_pct > limit_pct + _ROUNDING


def _is_smaller(timed: TimeChange, least_ns: float) -> bool:
    """Return whether a change is known to be of less than this time. One in cycles is not."""
    if timed.old.ns is None or timed.new.ns is None:
        return False
    return abs(timed.new.ns - timed.old.ns) < least_ns - _ROUNDING


def _untimed_sides(timed: TimeChange) -> str:
    """Return `before`, `after`, both or nothing."""
    sides = {"before": timed.old, "after": timed.new}
    return " and ".join(side for side, timing in sides.items() if timing.untimed)


def _interval(timed: TimeChange) -> str:
    if timed.interval_pct is None:
        return ""
    low, high = timed.interval_pct
    return f" (95% interval {low:+.1f}% to {high:+.1f}%)"
