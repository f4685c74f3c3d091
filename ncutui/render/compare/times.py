"""Times in a comparison, which are nanoseconds or, in an instrumented Proton profile, cycles."""

from rich.text import Text

from ...analysis.compare.pairs import TimeChange
from ...analysis.compare.timing import Timing
from ...metrics.catalogue.timing import DURATION
from .. import style
from ..change import change_text
from ..numbers import UNKNOWN, brief, duration


def time_text(timing: Timing) -> str:
    """Return `296 µs` or `1.20K cycles`."""
    if timing.time is None or timing.unit == "ns":
        return duration(timing.time)
    return f"{brief(timing.time)} cycles"


def time_change(times: TimeChange, noise_pct: float | None = None) -> Text:
    """Return the change, marked as better or worse only if it is beyond noise: its own, unless another is given."""
    if times.change_pct is None:
        return Text(UNKNOWN, style.MUTED)
    return change_text(DURATION.name, times.old.time, times.new.time, noise_pct or times.noise_pct)


def before_and_after(times: TimeChange, noise_pct: float | None = None) -> Text:
    """Return `296 µs → 64.0 µs  ✓ -78.4%`."""
    return Text.assemble(f"{time_text(times.old)} → {time_text(times.new)}  ", time_change(times, noise_pct))


def interval_text(times: TimeChange) -> str:
    """Return `+8.9 to +10.4%`, or nothing without repeated runs."""
    if times.interval_pct is None:
        return ""
    low, high = times.interval_pct
    return f"{low:+.1f} to {high:+.1f}%"
