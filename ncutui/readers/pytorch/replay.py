"""A trace played again with the host at its own speed, to see where the GPU would idle without the profiler.

The host issues launches by its own clock, and stops at each wait until the GPU has caught up.
The GPU runs each launch for its measured time, as soon as it is issued and the one before it is done.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...model import Gap, Replay, Sync
from ...model.timeline import LONGEST_DISPATCH_NS
from .host import Host
from .idle import LONGEST_QUEUED_GAP_NS, blame_syncs, idle_from, lateness
from .nesting import Floats, Indices
from .tables import Rows
from .work import Work

SLOWDOWN = 1.8
"""Recording an operator and its launch costs the host nearly as much as dispatching them."""
SLOWDOWN_WITH_STACKS = 2.3
"""Every call of a Python function is recorded too."""

_QUEUED_GAP_NS = 1000
"""What the GPU itself leaves between two launches."""
_WAKING_NS = 5000
"""What a wait costs the host even when there is nothing to wait for."""


class _HostClock:
    """How long the host would have worked by each moment of the trace, not counting waits or the profiler's pauses."""

    def __init__(self, moments: Floats, syncs: Sequence[Sync], overheads: Rows, slowdown: float) -> None:
        starts = np.append([sync.start for sync in syncs], overheads["start"])
        ends = starts + np.append([sync.duration for sync in syncs], overheads["duration"])
        moments = np.concatenate([moments, starts, ends])
        self._moments = np.unique(moments[np.isfinite(moments)])

        lengths = np.diff(self._moments)
        middles = self._moments[1:] - lengths / 2
        is_paused = np.searchsorted(np.sort(starts), middles) > np.searchsorted(np.sort(ends), middles)
        dispatching = np.minimum(lengths, LONGEST_DISPATCH_NS)  # The profiler does not slow the rest, such as loading.
        worked = np.where(is_paused, 0, dispatching / slowdown + lengths - dispatching)
        self._worked = np.append(0, np.cumsum(worked))

    def at(self, times: Floats) -> Floats:
        worked: Floats = np.interp(times, self._moments, self._worked)
        return worked


class _Turn(NamedTuple):
    """One launch, as the GPU sees it."""

    launch: int
    issued: float
    """In the trace's time."""
    ready: float
    """By the host's clock."""
    delay: float
    """The GPU's own, before it starts."""
    busy: float
    """For how long it runs after all earlier launches have ended."""


class _Wait(NamedTuple):
    sync: Sync
    begun: float
    """By the host's clock."""
    awaited: int
    """How many launches were done when it returned."""


def replay(
    work: Work, devices: Indices, host: Host, overheads: Rows, syncs: Sequence[Sync], *, has_stacks: bool
) -> Replay:
    """Return the replay of all GPUs. `devices` has each launch's."""
    slowdown = SLOWDOWN_WITH_STACKS if has_stacks else SLOWDOWN
    is_replayed = ~np.isnan(work.start) & ~work.is_leftover
    moments = np.append(np.where(np.isnan(work.issued), work.start, work.issued), host.first_step_start)
    clock = _HostClock(moments, syncs, overheads, slowdown)
    elapsed = 0.0
    gaps: list[Gap] = []
    for device in np.unique(devices[is_replayed]):
        launches = np.flatnonzero(is_replayed & (devices == device))
        free_at = idle_from(launches[0], work, host)
        origin = min(free_at, moments[launches[0]])
        lead = free_at - origin  # The first launch was queued behind earlier work.
        ends = np.maximum.accumulate(work.start[launches] + work.duration[launches])
        gpu = _Gpu(float(clock.at(np.array(origin))) + lead, _waits(syncs, clock, origin, ends))
        for turn in _turns(launches, ends, work, clock):
            gpu.run(turn)
        elapsed += gpu.ends[-1] - gpu.ends[0]
        gaps += blame_syncs(gpu.gaps, gpu.syncs)
    return Replay(slowdown, elapsed, gaps)


def _turns(launches: Indices, ends: Floats, work: Work, clock: _HostClock) -> Iterator[_Turn]:
    starts = work.start[launches]
    earlier_ends = np.append(starts[0], ends[:-1])
    idle = np.maximum(0, starts - earlier_ends)
    was_late = lateness(work.issued[launches], earlier_ends, idle)
    # Where the call was not recorded, all that is known is that a late launch was issued just before it ran.
    issued = np.where(np.isnan(work.issued[launches]), np.where(was_late, starts, -np.inf), work.issued[launches])
    delays = np.where(was_late, np.minimum(idle, _QUEUED_GAP_NS), idle)
    columns = (launches, issued, clock.at(issued), delays, ends - earlier_ends - idle)
    return map(_Turn, *(column.tolist() for column in columns))


def _waits(syncs: Sequence[Sync], clock: _HostClock, origin: float, ends: Floats) -> list[_Wait]:
    # An event that had already passed may be from any time before, so it tells of no launch.
    telling = [
        sync for sync in syncs if sync.start >= origin and ("Event" not in sync.name or sync.duration > 2 * _WAKING_NS)
    ]
    begun = clock.at(np.array([sync.start for sync in telling]))
    # The two clocks of a trace differ by some microseconds.
    awaited = np.searchsorted(ends, [sync.end + LONGEST_QUEUED_GAP_NS for sync in telling])
    return list(map(_Wait, telling, begun.tolist(), awaited.tolist()))


class _Gpu:
    """One GPU during the replay, with the host that feeds it."""

    def __init__(self, origin: float, waits: list[_Wait]) -> None:
        self.ends = [origin]
        """When it had done no launch, one launch, two and so on."""
        self.gaps: list[Gap] = []
        self.syncs: list[Sync] = []
        self._upcoming = waits[::-1]
        self._waited = 0.0

    def run(self, turn: _Turn) -> None:
        while self._upcoming and self._upcoming[-1].sync.end <= turn.issued:
            self._hold_host(self._upcoming.pop())
        free = self.ends[-1]
        start = free + turn.delay
        if turn.ready + self._waited > start:
            start = turn.ready + self._waited
            self.gaps.append(Gap(free, start - free, turn.launch, "launch"))
        self.ends.append(start + turn.busy)

    def _hold_host(self, wait: _Wait) -> None:
        start = wait.begun + self._waited
        caught_up = self.ends[min(wait.awaited, len(self.ends) - 1)]
        duration = max(0, caught_up - start) + _WAKING_NS
        self.syncs.append(wait.sync._replace(start=start, duration=duration))
        self._waited += duration
