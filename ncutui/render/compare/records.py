"""The rows of `ncutui diff`. Their keys are public, so they may be added to but never changed."""

from collections.abc import Iterable, Iterator

from ...analysis.compare.pairs import Match, Pair
from ..documents import Record

PAIR_KEYS = (
    *("kernel", "status", "before_ns", "after_ns", "change_pct", "before_launches", "after_launches"),
    *("before_spread_pct", "after_spread_pct", "before_cycles", "after_cycles"),
    *("before_full_name", "after_full_name", "shapes"),
)


def pair_records(pairs: Iterable[Pair]) -> Iterator[Record]:
    for pair in pairs:
        yield {
            "kernel": pair.kernel,
            "status": pair.status,
            **_figures(pair),
            "before_spread_pct": pair.old.spread_pct,
            "after_spread_pct": pair.new.spread_pct,
            "before_cycles": pair.old.cycles,
            "after_cycles": pair.new.cycles,
            "before_full_name": pair.before and pair.before.full_name,
            "after_full_name": pair.after and pair.after.full_name,
            "shapes": [_shape(match) | _figures(match) for match in pair.shapes],
        }


def _figures(timed: Pair | Match) -> dict[str, object]:
    return {
        "before_ns": timed.old.ns,
        "after_ns": timed.new.ns,
        "change_pct": timed.change_pct,
        "before_launches": timed.old.launches,
        "after_launches": timed.new.launches,
    }


def _shape(match: Match) -> dict[str, object]:
    """A grid or block is null where that side has none, or several."""
    shapes = {
        f"{side}_{part}": {getattr(row, part) for row in rows}
        for side, rows in (("before", match.before), ("after", match.after))
        for part in ("grid", "block")
    }
    return {key: found.pop() if len(found) == 1 else None for key, found in shapes.items()}
