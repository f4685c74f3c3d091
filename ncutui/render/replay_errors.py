"""How a value that cannot be is shown: as it was stored, with its cause beside it."""

from ..metrics.bounds import is_impossible
from ..model import Value
from .numbers import scaled

REPLAY_ERROR = "replay error"
EXPLANATION = (
    f"A {REPLAY_ERROR} is a value that cannot be: ncu took its parts from replay passes in which the kernel ran "
    "differently. Its change says nothing."
)


def scaled_metric(name: str, value: Value, unit: str) -> tuple[str, str]:
    """Return a metric's digits and its unit, which is followed by the cause if the value cannot be."""
    digits, scaled_unit = scaled(value, unit)
    if is_impossible(name, value):
        return digits, f"{scaled_unit} ({REPLAY_ERROR})".lstrip()
    return digits, scaled_unit
