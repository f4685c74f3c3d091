"""Why a comparison should fail a CI job."""

from collections.abc import Iterator, Sequence

from ...model import Report
from .pairs import Match, Pair

# Sums of floats may put a change of exactly the limit a hair above it.
_ROUNDING_PCT = 1e-9


def gate_failures(reports: Sequence[Report], pairs: Sequence[Pair], limit_pct: float) -> Iterator[str]:
    """A sentence for each kernel that got slower than the limit, and for whatever keeps us from knowing."""
    yield from dict.fromkeys(f"{report.name} is incomplete" for report in reports if report.incomplete)
    if not any(pair.status == "paired" for pair in pairs):
        yield "no kernel is in both reports, so nothing was compared; --pair OLD=NEW pairs two of different names"
    for pair in pairs:
        if pair.old.untimed or pair.new.untimed:
            sides = [side for side, timing in (("before", pair.old), ("after", pair.new)) if timing.untimed]
            yield f"{pair.kernel} has a launch of unknown duration {' and '.join(sides)}"
        elif pair.status == "paired" and pair.change_pct is None:
            yield f"{pair.kernel} has no times that can be compared"
        # A loss at one shape counts, though a gain at another hides it in the kernel's mean.
        timed: list[Pair | Match] = [pair, *sorted(pair.shapes, key=lambda match: -(match.change_pct or 0))]
        for part in timed:
            if part.change_pct is not None and part.change_pct > limit_pct + _ROUNDING_PCT:
                where = f" at grid {part.after[0].grid}, block {part.after[0].block}" if isinstance(part, Match) else ""
                yield f"{pair.kernel} is {part.change_pct:.2f}% slower{where}; the limit is {limit_pct:g}%"
                break
