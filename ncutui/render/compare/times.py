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


def time_change(times: TimeChange) -> Text:
    """Return the change, which is marked as better or worse only if it is beyond noise."""
    if times.change_pct is None:
        return Text(UNKNOWN, style.MUTED)
    if times.is_beyond_noise:
        return change_text(DURATION.name, times.old.time, times.new.time)
    unjudged = change_text("", times.old.time, times.new.time)
    return Text(unjudged.plain, style.MUTED)


def before_and_after(times: TimeChange) -> Text:
    """Return `296 µs → 64.0 µs  ✓ -78.4%`."""
    change = change_text(DURATION.name, times.old.time, times.new.time)
    return Text.assemble(f"{time_text(times.old)} → {time_text(times.new)}  ", change)
