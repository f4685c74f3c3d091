"""How one figure changed, in a few cells."""

from rich.text import Text

from ..analysis.compare.pairs import NOISE_PCT
from ..metrics.direction import better_direction
from ..model import Value
from ..model.metric import as_number
from ..model.units import unit_of
from . import style
from .numbers import UNKNOWN, brief

BETTER, WORSE = "✓", "✗"
_SHOWN_AS_FACTOR = 10


def change_text(name: str, before: Value, after: Value) -> Text:
    """`✓ -78.4%`, `✗ ×12.3`, `+4.0 pp` for a percentage, `=`, or a dash where either side is unknown."""
    if isinstance(before, str) and isinstance(after, str):
        return Text.assemble(("=", style.MUTED) if before == after else "changed")
    old, new = as_number(before), as_number(after)
    if old is None or new is None or old == new:
        return Text.assemble((UNKNOWN if old is None or new is None else "=", style.MUTED))
    words, size = _describe(old, new, unit_of(name))
    if size < NOISE_PCT:
        return Text.assemble((words if size >= 0.05 else "≈", style.MUTED))
    return judged(words, better_direction(name) * (1 if new > old else -1))


def judged(words: str, merit: float) -> Text:
    """Marked as better where `merit` is positive, and as worse where it is negative."""
    if not merit:
        return Text(words)
    return Text.assemble((f"{BETTER} {words}", style.GOOD) if merit > 0 else (f"{WORSE} {words}", style.BAD))


def _describe(old: float, new: float, unit: str) -> tuple[str, float]:
    """The change in words, and its size in percent or percentage points."""
    if unit == "%" and abs(new - old) < 1000:
        return f"{new - old:+.1f} pp", abs(new - old)
    if not old:
        return "from 0", 100
    if not new:
        return "-100%" if old > 0 else "to 0", 100
    if old < 0 or new < 0:  # A ratio would have the wrong sign.
        return f"{new - old:+.3g}", 100 * abs((new - old) / old)
    factor = new / old
    if factor >= _SHOWN_AS_FACTOR:
        return f"×{brief(factor)}" if factor < 1e15 else "from ≈0", 100
    return f"{max(100 * (factor - 1), -99.9):+.1f}%", 100 * abs(factor - 1)
