"""The host's time as it would pass without the profiler, and without waiting for the GPU."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...model import Sync
from .nesting import Floats
from .tables import Rows

_LONGEST_DISPATCH_NS = 500_000
"""Dispatching an operator takes tens of microseconds. A host that takes longer does other work, like loading data."""


class HostClock:
    def __init__(self, issued: Floats, syncs: Sequence[Sync], overheads: Rows, slowdown: float) -> None:
        """`issued` has the times of the host's launches. The clock stops for each wait and each overhead."""
        starts = np.append([sync.start for sync in syncs], overheads["start"])
        ends = starts + np.append([sync.duration for sync in syncs], overheads["duration"])
        events = np.concatenate([issued, starts, ends])
        self._events = np.unique(events[np.isfinite(events)])

        self._stretches = np.diff(self._events, prepend=self._events[0])
        middles = self._events - self._stretches / 2
        is_stopped = np.searchsorted(np.sort(starts), middles) > np.searchsorted(np.sort(ends), middles)
        dispatching = np.minimum(self._stretches, _LONGEST_DISPATCH_NS)
        other_work = self._stretches - dispatching  # The profiler does not slow it.
        self._readings = np.cumsum(np.where(is_stopped, 0, dispatching / slowdown + other_work))

    def at(self, times: Floats | Sequence[float]) -> Floats:
        """Return its readings at these times of the trace."""
        readings: Floats = np.interp(times, self._events, self._readings)
        return readings

    def was_dispatching(self, issued: Floats) -> NDArray[np.bool_]:
        """Return for each launch whether the host had done nothing else since the launch or wait before it."""
        return self._stretches[np.searchsorted(self._events, issued)] < _LONGEST_DISPATCH_NS
