"""One launch beside its baseline: how their times and their limits compare."""

from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...model import Launch
from ..engine.assessment import Assessment
from .metric_changes import per_launch
from .pairs import TimeChange
from .timing import Timing


def launch_times(before: Launch, after: Launch) -> TimeChange:
    """Return each one's time per launch, in cycles if the later was timed only in those."""
    quantity = DURATION
    unit = "ns"
    if PROTON_CYCLES.is_in(after.metrics) and not DURATION.is_in(after.metrics):
        quantity = PROTON_CYCLES
        unit = "cycle"
    old = Timing(before.count, per_launch(before, quantity), unit)
    new = Timing(after.count, per_launch(after, quantity), unit)
    return TimeChange(old, new)


def has_other_limit(before: Assessment, after: Assessment) -> bool:
    """Return whether both have a verdict, and these differ in more than their figures."""
    old = _without_figures(before.verdict)
    new = _without_figures(after.verdict)
    return bool(old and new) and old != new


def _without_figures(verdict: str) -> str:
    return verdict.partition(" (")[0]
