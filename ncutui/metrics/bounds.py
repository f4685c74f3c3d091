"""Values that cannot be. ncu replays a kernel to count them all, and may divide one pass's count by another's."""

import re
from functools import lru_cache

from ..model import Value
from ..model.metric import as_number
from .chips import WARP_SIZE

_ROUNDING = 1.001
# A unit can outrun its sustained peak for a moment.
_BURST = 1.05

# The first pattern found in the name gives the most that a value can be. The least is 0.
_CEILINGS = (
    # One unit's count is set against the mean of all units' cycles, so it may be any share.
    (r"\.(min|max)\.", None),
    (r"hit_rate\.ratio$", _ROUNDING),
    (r"hit_rate(\.pct)?$|threads_uniform\.pct$", 100 * _ROUNDING),
    (r"\.pct_of_peak_\w+$|\.(avg|sum)\.pct$", 100 * _BURST),
    (r"thread_inst_executed\w*_per_inst_executed\.ratio$", WARP_SIZE * _ROUNDING),
)
_LEAST = -0.5
"""Some metrics are differences, which end a little below 0 where nothing happened."""


@lru_cache(maxsize=8192)
def ceiling(name: str) -> float | None:
    """Return the most that a metric can be, with room for rounding, or None if it has no bound."""
    for pattern, most in _CEILINGS:
        if re.search(pattern, name):
            return most
    return None


def is_impossible(name: str, value: Value) -> bool:
    """Return whether the value is past its metric's bounds, as a hit rate of 163% is."""
    most = ceiling(name)
    number = as_number(value)
    return most is not None and number is not None and not _LEAST <= number <= most
