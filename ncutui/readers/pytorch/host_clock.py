"""The host's time as it would pass without the profiler, and without waiting for the GPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model import Sync
from .nesting import Floats
from .tables import Rows


class Burden(NamedTuple):
    """What a way of recording does to the host."""

    slowdown: float
    longest_glue_ns: float
    """Of the Python between two operators. A longer stretch is other work, which the profiler does not slow."""


WITHOUT_STACKS = Burden(1.8, 150_000)
"""Recording an operator and its launch costs the host nearly as much as dispatching them."""
WITH_STACKS = Burden(2.3, 300_000)
"""Every call of a Python function is recorded too."""

_LONGEST_DISPATCH_NS = 500_000
"""A host that takes longer from one launch to the next runs operators of its own, as when it loads data."""


class HostClock:
    def __init__(self, issued: Floats, operators: Rows, syncs: Sequence[Sync], overheads: Rows, burden: Burden) -> None:
        """`issued` has the times of the host's launches. The clock stops for each wait and each overhead."""
        starts = np.append([sync.start for sync in syncs], overheads["start"])
        ends = starts + np.append([sync.duration for sync in syncs], overheads["duration"])
        self._issued = np.unique(issued[np.isfinite(issued)])
        operator_ends = operators["start"] + operators["duration"]
        self._events = np.unique(np.concatenate([self._issued, starts, ends, operators["start"], operator_ends]))

        stretches = np.diff(self._events, prepend=self._events[0])
        middles = self._events - stretches / 2
        stretches[_is_within(middles, starts, ends)] = 0
        other_work = np.maximum(0, stretches - burden.longest_glue_ns)
        self._readings = np.cumsum((stretches - other_work) / burden.slowdown + other_work)
        is_in_operator = _is_within(middles, operators["start"], operator_ends)
        self._users_work = np.cumsum(np.where(is_in_operator, 0, other_work))

    def at(self, times: Floats | Sequence[float]) -> Floats:
        """Return its readings at these times of the trace."""
        readings: Floats = np.interp(times, self._events, self._readings)
        return readings

    def was_dispatching(self, issued: Floats) -> NDArray[np.bool_]:
        """Return for each launch whether the host had done nothing else since the one before it."""
        previous = self._issued[np.maximum(0, np.searchsorted(self._issued, issued) - 1)]
        before, after = (np.interp(times, self._events, self._users_work) for times in (previous, issued))
        is_prompt = self.at(issued) - self.at(previous) < _LONGEST_DISPATCH_NS
        is_dispatch: NDArray[np.bool_] = is_prompt & (before == after)
        return is_dispatch


def _is_within(times: Floats, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
    """Return for each time whether any of the spans holds it."""
    return np.searchsorted(np.sort(starts), times) > np.searchsorted(np.sort(ends), times)
