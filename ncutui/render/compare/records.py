"""The rows of `ncutui diff`. Their keys are public, so they may be added to but never changed."""

from collections.abc import Iterable, Iterator

from ...analysis.compare.pairs import Match, Pair
from ...analysis.summary.rows import KernelRow
from ...model.launch import Shape
from ..documents import Record

PAIR_KEYS = (
    "kernel",
    "status",
    "before_ns",
    "after_ns",
    "change_pct",
    "before_launches",
    "after_launches",
    "before_spread_pct",
    "after_spread_pct",
    "before_cycles",
    "after_cycles",
    "before_full_name",
    "after_full_name",
    "shapes",
    "change_low_pct",
    "change_high_pct",
    "beyond_noise",
)


def pair_records(pairs: Iterable[Pair]) -> Iterator[Record]:
    """Yield a record for each kernel of either run."""
    for pair in pairs:
        yield {
            "kernel": pair.kernel,
            "status": pair.status,
            **_figures(pair),
            "before_spread_pct": pair.old.spread_pct,
            "after_spread_pct": pair.new.spread_pct,
            "before_cycles": pair.old.cycles,
            "after_cycles": pair.new.cycles,
            "before_full_name": _full_name(pair.before),
            "after_full_name": _full_name(pair.after),
            "shapes": [_shape_record(match) for match in pair.shapes],
            **_certainty(pair),
        }


def _figures(timed: Pair | Match) -> dict[str, object]:
    return {
        "before_ns": timed.old.ns,
        "after_ns": timed.new.ns,
        "change_pct": timed.change_pct,
        "before_launches": timed.old.launches,
        "after_launches": timed.new.launches,
    }


def _certainty(timed: Pair | Match) -> dict[str, object]:
    low, high = timed.interval_pct or (None, None)
    is_beyond_noise = None if timed.change_pct is None else timed.is_beyond_noise
    return {"change_low_pct": low, "change_high_pct": high, "beyond_noise": is_beyond_noise}


def _full_name(kernel: KernelRow | None) -> str | None:
    return kernel.full_name if kernel else None


def _shape_record(match: Match) -> Record:
    return {
        "before_grid": _sole(row.grid for row in match.before),
        "before_block": _sole(row.block for row in match.before),
        "after_grid": _sole(row.grid for row in match.after),
        "after_block": _sole(row.block for row in match.after),
        **_figures(match),
        **_certainty(match),
    }


def _sole(shapes: Iterable[Shape | None]) -> Shape | None:
    """Return the shape that all share, or None where there is none or there are several."""
    different = set(shapes)
    return different.pop() if len(different) == 1 else None
