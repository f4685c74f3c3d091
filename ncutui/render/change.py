"""How one figure changed, in a few cells."""

from rich.text import Text

from ..analysis.compare.pairs import NOISE_PCT
from ..metrics.bounds import is_impossible
from ..metrics.direction import Direction, better_direction
from ..model import Value
from ..model.metric import as_number
from ..model.units import unit_of
from . import style
from .numbers import UNKNOWN, brief
from .replay_errors import REPLAY_ERROR

BETTER = "✓"
WORSE = "✗"
_SMALLEST_SHOWN = 0.05
"""A smaller change would read as 0.0%."""
_SHOWN_AS_FACTOR = 10
_LARGEST_FACTOR = 1e15
_MOST_POINTS = 1000


def change_text(name: str, before: Value, after: Value, noise_pct: float = NOISE_PCT) -> Text:
    """Return how the metric of this name changed: `✓ -78.4%`, `✗ ×12.3`, `+4.0 pp`, `=`, or a dash if unknown.

    A change of less than `noise_pct` is not marked as better or worse, nor is one to or from an impossible value.
    """
    if isinstance(before, str) and isinstance(after, str):
        return style.muted("=") if before == after else Text("changed")
    old = as_number(before)
    new = as_number(after)
    if old is None or new is None:
        return style.muted(UNKNOWN)
    if is_impossible(name, old) or is_impossible(name, new):
        return style.muted(REPLAY_ERROR)
    if old == new:
        return style.muted("=")

    words, size = _describe(old, new, unit_of(name))
    if size < _SMALLEST_SHOWN:
        return style.muted("≈")
    if size < noise_pct:
        return style.muted(words)

    better = better_direction(name)
    moved = Direction.HIGHER if new > old else Direction.LOWER
    if better is Direction.NEITHER:
        return Text(words)
    if better is moved:
        return Text.assemble((f"{BETTER} {words}", style.GOOD))
    return Text.assemble((f"{WORSE} {words}", style.BAD))


def _describe(old: float, new: float, unit: str) -> tuple[str, float]:
    """Return the change in words, and its size in percent or percentage points."""
    difference = new - old
    if unit == "%" and abs(difference) < _MOST_POINTS:
        return f"{difference:+.1f} pp", abs(difference)
    if old == 0:
        return "from 0", 100
    if new == 0 and old > 0:
        return "-100%", 100
    if new == 0:
        return "to 0", 100
    if old < 0 or new < 0:  # A ratio would have the wrong sign.
        return f"{difference:+.3g}", 100 * abs(difference / old)

    factor = new / old
    if factor >= _LARGEST_FACTOR:
        return "from ≈0", 100 * factor
    if factor >= _SHOWN_AS_FACTOR:
        return f"×{brief(factor)}", 100 * (factor - 1)
    change_pct = 100 * difference / old
    return f"{max(change_pct, -99.9):+.1f}%", abs(change_pct)  # Only what is gone reads as -100%.
