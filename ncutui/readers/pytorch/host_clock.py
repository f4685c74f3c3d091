"""The host's time as it would pass without the profiler, and without waiting for the GPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model import Sync
from .host import Host
from .nesting import Floats
from .tables import Rows


class Burden(NamedTuple):
    """What a way of recording does to the host."""

    slowdown: float
    longest_dispatch_ns: float
    """From one operator to the next. A longer stretch is the program's own work, which the profiler does not slow."""


WITHOUT_STACKS = Burden(1.8, 150_000)
"""Recording an operator and its launch costs the host nearly as much as dispatching them."""
WITH_STACKS = Burden(2.3, 300_000)
"""Every call of a Python function is recorded too."""

_LONGEST_BETWEEN_LAUNCHES_NS = 500_000
"""A host that takes longer from one launch to the next computes with tensors of its own."""


class HostClock:
    def __init__(self, issued: Floats, host: Host, syncs: Sequence[Sync], overheads: Rows, burden: Burden) -> None:
        """`issued` has the times of the host's launches. The clock stops for each wait and each overhead."""
        waits = np.array([sync.start for sync in syncs]), np.array([sync.end for sync in syncs])
        pauses, operators, loading = map(_bounds, (overheads, host.operators.rows, host.loading))
        self._issued = np.unique(issued[np.isfinite(issued)])
        self._events = np.unique(np.concatenate([self._issued, *waits, *pauses, *operators, *loading]))

        stretches = np.diff(self._events, prepend=self._events[0])
        middles = self._events - stretches / 2
        stretches[_is_within(middles, *waits) | _is_within(middles, *pauses)] = 0
        unslowed = np.maximum(0, stretches - burden.longest_dispatch_ns)
        ticks = (stretches - unslowed) / burden.slowdown + unslowed

        # Running totals at each event.
        self._readings = np.cumsum(ticks)
        self._loading = np.cumsum(np.where(_is_within(middles, *loading), ticks, 0))
        self._own_work = np.cumsum(np.where(_is_within(middles, *operators), 0, unslowed))

    def at(self, times: Floats | Sequence[float]) -> Floats:
        """Return its readings at these times of the trace."""
        readings: Floats = np.interp(times, self._events, self._readings)
        return readings

    def loading_before(self, issued: Floats) -> Floats:
        """Return for each launch how long the host had loaded data since the one before it."""
        return self._since_previous(issued, self._loading)

    def was_dispatching(self, issued: Floats) -> NDArray[np.bool_]:
        """Return for each launch whether the host had done nothing else since the one before it."""
        other_work = self._since_previous(issued, self._own_work) + self.loading_before(issued)
        is_prompt = self._since_previous(issued, self._readings) < _LONGEST_BETWEEN_LAUNCHES_NS
        return np.where(other_work > 0, False, is_prompt)

    def _since_previous(self, issued: Floats, totals: Floats) -> Floats:
        previous = self._issued[np.maximum(0, np.searchsorted(self._issued, issued) - 1)]
        growth: Floats = np.interp(issued, self._events, totals) - np.interp(previous, self._events, totals)
        return growth


def _bounds(rows: Rows) -> tuple[Floats, Floats]:
    return rows["start"], rows["start"] + rows["duration"]


def _is_within(times: Floats, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
    """Return for each time whether any of the spans holds it."""
    return np.searchsorted(np.sort(starts), times) > np.searchsorted(np.sort(ends), times)
