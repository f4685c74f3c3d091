"""Why a comparison should fail a CI job."""

from collections.abc import Iterator

from .comparison import Diff
from .pairs import Pair, TimeChange

# Sums of floats may put a change of exactly the limit a hair above it.
_ROUNDING_PCT = 1e-9


def gate_failures(diff: Diff, limit_pct: float) -> Iterator[str]:
    """Yield a sentence for each kernel that got slower than the limit, and for whatever keeps us from knowing."""
    reports = (*diff.before.reports, *diff.after.reports)
    yield from dict.fromkeys(f"{report.name} is incomplete" for report in reports if report.incomplete)
    if not diff.with_status("paired"):
        yield "no kernel is in both reports, so nothing was compared; --pair OLD=NEW pairs two of different names"
    for pair in diff.pairs:
        yield from filter(None, [_doubt(pair), _regression(pair, limit_pct)])


def _doubt(pair: Pair) -> str:
    """Return why a kernel's times cannot be trusted, if they cannot."""
    untimed_sides = [side for side, timing in (("before", pair.old), ("after", pair.new)) if timing.untimed]
    if untimed_sides:
        return f"{pair.kernel} has a launch of unknown duration {' and '.join(untimed_sides)}"
    if pair.status == "paired" and pair.change_pct is None:
        return f"{pair.kernel} has no times that can be compared"
    return ""


def _regression(pair: Pair, limit_pct: float) -> str:
    """Return how a kernel got too slow, if it did. A loss at one shape counts, though a gain at another hides it."""
    limit = f"the limit is {limit_pct:g}%"
    if _exceeds(pair, limit_pct):
        return f"{pair.kernel} is {pair.change_pct:.2f}% slower; {limit}"
    too_slow = [match for match in pair.shapes if _exceeds(match, limit_pct)]
    if not too_slow:
        return ""
    worst = max(too_slow, key=lambda match: match.change_pct or 0)
    launch = worst.after[0]
    return f"{pair.kernel} is {worst.change_pct:.2f}% slower at grid {launch.grid}, block {launch.block}; {limit}"


def _exceeds(timed: TimeChange, limit_pct: float) -> bool:
    return timed.change_pct is not None and timed.change_pct > limit_pct + _ROUNDING_PCT
