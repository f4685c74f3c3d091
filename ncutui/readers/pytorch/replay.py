"""A trace played again with the host at its own speed, to see where the GPU would idle without the profiler.

The host issues launches by its own clock, and stops at each wait until the GPUs have caught up.
A GPU runs each launch for its measured time, as soon as it is issued and the one before it is done.
"""

import heapq
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ...model import Gap, Replay, Sync
from .host import Host
from .host_clock import WITH_STACKS, WITHOUT_STACKS, HostClock
from .idle import blame_syncs, idle_from, lateness
from .nesting import Floats, Indices
from .tables import Rows
from .work import Work

_QUEUED_GAP_NS = 1000
"""What the GPU itself leaves between two launches."""
_WAKING_NS = 5000
"""What a wait costs the host even when there is nothing to wait for."""
_CLOCK_SKEW_NS = 10_000
"""By how much a trace's times for the host and for the GPU may disagree."""


class _Launch(NamedTuple):
    gpu: "_Gpu"
    id: int
    issued: float
    """In the trace."""
    ready: float
    """The same, by the host's clock."""
    delay: float
    """The GPU's own, before it starts."""
    busy: float
    """For how long it runs after all earlier launches have ended."""


def replay(
    work: Work, by_gpu: Sequence[Indices], host: Host, overheads: Rows, syncs: Sequence[Sync], *, has_stacks: bool
) -> Replay:
    """Return the replay of all GPUs. `by_gpu` has the launches of each, and is not empty."""
    burden = WITH_STACKS if has_stacks else WITHOUT_STACKS
    issued = np.where(np.isnan(work.issued), work.start, work.issued)
    syncs = _holding_the_host(syncs, work.issued)
    clock = HostClock(np.append(issued, host.first_step_start), host, syncs, overheads, burden)
    gpus = [_Gpu(launches, work, host, clock) for launches in by_gpu]
    waits = _play(gpus, syncs, clock)

    # Another GPU may idle for want of work, and filling its gaps would not shorten the step.
    busiest = max(gpus, key=lambda gpu: gpu.elapsed - sum([gap.duration for gap in gpu.gaps]))
    issued = np.nan_to_num(issued)
    loader_gaps, rest = _split_off_loading(busiest.gaps, issued, host, clock)
    gaps = list(blame_syncs(rest, waits))
    is_dispatch = clock.was_dispatching(issued) & ~work.is_in_graph
    return Replay(
        burden.slowdown,
        elapsed=max(gpu.elapsed for gpu in gpus),
        sync_gaps=[gap._replace(duration=min(gap.duration, gap.sync.duration)) for gap in gaps if gap.sync],
        dispatch_gaps=[gap for gap in gaps if not gap.sync and is_dispatch[gap.next_launch]],
        loader_gaps=loader_gaps,
        is_graphed=bool(np.nansum(work.duration[work.is_in_graph]) > np.nansum(work.duration) / 2),
    )


def _split_off_loading(
    gaps: Sequence[Gap], issued: Floats, host: Host, clock: HostClock
) -> tuple[list[Gap], list[Gap]]:
    """Return the parts of the gaps that fetching a batch explains, and what is left of them."""
    loading = clock.loading_before(issued)
    loaders = np.sort(host.loading, order="start")
    explained, rest = [], []
    for gap in gaps:
        part = min(gap.duration, loading.item(gap.next_launch))
        if part:
            name = loaders["name"][loaders["start"].searchsorted(issued[gap.next_launch]) - 1]
            explained.append(gap._replace(duration=part, host=host.names[int(name)]))
        if part < gap.duration:
            rest.append(gap._replace(start=gap.start + part, duration=gap.duration - part))
    return explained, rest


def _holding_the_host(syncs: Sequence[Sync], issued: Floats) -> list[Sync]:
    """Return the waits that kept launches from being issued, and of which it can be told what they waited for."""
    in_order = np.sort(issued[~np.isnan(issued)]).tolist()

    def is_on_another_thread(sync: Sync) -> bool:
        return bisect_left(in_order, sync.start + _WAKING_NS) < bisect_left(in_order, sync.end - _WAKING_NS)

    def is_for_a_past_event(sync: Sync) -> bool:
        return "Event" in sync.name and sync.duration <= 2 * _WAKING_NS

    return [sync for sync in syncs if not is_on_another_thread(sync) and not is_for_a_past_event(sync)]


def _play(gpus: Sequence["_Gpu"], syncs: Sequence[Sync], clock: HostClock) -> list[Sync]:
    """Run all launches, and return the waits with the times that they then have."""
    upcoming = deque(zip(syncs, clock.at([sync.start for sync in syncs]).tolist(), strict=True))
    waits = []
    waited = 0.0
    for launch in heapq.merge(*[gpu.launches() for gpu in gpus], key=attrgetter("issued")):
        while upcoming and upcoming[0][0].end <= launch.issued:
            sync, reading = upcoming.popleft()
            start = reading + waited
            end = max(start, *[gpu.caught_up(sync) for gpu in gpus]) + _WAKING_NS
            waits.append(sync._replace(start=start, duration=end - start))
            waited += end - start
        launch.gpu.run(launch, launch.ready + waited)
    return waits


class _Gpu:
    """One GPU during the replay. Its streams count as one queue, in which launches may overlap as they did."""

    def __init__(self, launches: Indices, work: Work, host: Host, clock: HostClock) -> None:
        self.gaps: list[Gap] = []
        self._ids = launches
        self._starts = work.start[launches]
        self._issued = work.issued[launches]
        self._traced_ends = np.maximum.accumulate(self._starts + work.duration[launches])
        self._clock = clock
        self._idle_from = idle_from(launches[0], work, host)
        self._began = 0.0
        self._ends: list[float] = []

    @property
    def elapsed(self) -> float:
        return self._ends[-1] - self._began

    def launches(self) -> Iterator[_Launch]:
        earlier_ends = np.append(self._starts[0], self._traced_ends[:-1])
        idle = np.maximum(0, self._starts - earlier_ends)
        was_late = lateness(self._issued, earlier_ends, idle)
        # Where its call was not recorded, a late launch was issued as it ran, and any other in good time.
        issued = np.where(np.isnan(self._issued), np.where(was_late, self._starts, -np.inf), self._issued)
        delays = np.where(was_late, np.minimum(idle, _QUEUED_GAP_NS), idle)
        columns = (self._ids, issued, self._clock.at(issued), delays, self._traced_ends - earlier_ends - idle)
        return (_Launch(self, *row) for row in zip(*(column.tolist() for column in columns), strict=True))

    def run(self, launch: _Launch, ready: float) -> None:
        if not self._ends:
            self._began = self._beginning(launch, ready)
        free = self._ends[-1] if self._ends else self._began
        start = free + launch.delay
        if ready > start:
            start = ready
            self.gaps.append(Gap(free, ready - free, launch.id, "launch"))
        self._ends.append(start + launch.busy)

    def caught_up(self, sync: Sync) -> float:
        """Return when it has run all that it had run when the wait returned in the trace."""
        done = min(int(self._traced_ends.searchsorted(sync.end + _CLOCK_SKEW_NS)), len(self._ends))
        return self._ends[done - 1] if done else 0

    def _beginning(self, first: _Launch, ready: float) -> float:
        """Return since when it was free for its first launch."""
        queued_for = self._idle_from - first.issued
        if 0 <= queued_for < np.inf:  # It stood behind earlier work, which keeps the host that far ahead.
            return ready + queued_for
        return float(self._clock.at([self._idle_from])[0])
