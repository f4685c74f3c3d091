"""When the host waited for the GPU, when the GPU waited for the host, and why."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...model import Gap, Sync
from .host import Host
from .nesting import NONE, Floats, Indices, pick
from .tables import Rows
from .work import Work

_WAITS = re.compile(r"(cuda|cu|hip)(\w*Synchronize|Memcpy(2D|3D|[HD]to[HD]|WithStream)?|Free)(_v\d+|_pt\w+)*$")
_BLOCKING_COPY = "Device -> Pageable"
"""Even cudaMemcpyAsync returns only once such a copy is done, so that is where `cpu()` and `tolist()` wait."""
_LONGEST_QUEUED_GAP_NS = 10_000
"""A launch that is in the queue follows the one before it within a few microseconds."""
_SAMPLES = (np.arange(5) + 0.5) / 5
"""Where in a gap the host is looked at."""


def find_syncs(calls: Rows, host: Host, work: Work) -> list[Sync]:
    """Return the waits of the threads that launch work. Others, such as NCCL's watchdog, hold nothing up."""
    is_wait = np.array([bool(_WAITS.match(name)) for name in host.names], dtype=bool)
    is_blocking = np.array([_BLOCKING_COPY in setup.name for setup in work.setups], dtype=bool)
    copies = work.correlation[is_blocking[work.setup] & (work.correlation >= 0)]
    does_wait = is_wait[calls["name"].astype(int)] | np.isin(calls["correlation"], copies)
    waits = calls[does_wait & np.isin(calls["thread"], work.thread)]
    waits = waits[np.argsort(waits["start"], kind="stable")]
    moments = waits["start"] + waits["duration"] / 2
    operators = host.operators.innermost(waits["thread"], moments).tolist()
    callers = host.callers_at(waits["thread"], moments).tolist()
    syncs = []
    for (start, duration, _, name, _), operator, caller in zip(waits.tolist(), operators, callers, strict=True):
        call = host.call(operator)
        frame = call.frame if call else host.callers[caller].frame
        syncs.append(Sync(host.names[int(name)], start, duration, call, frame))
    return syncs


def find_gaps(work: Work, by_gpu: Sequence[Indices], host: Host, overheads: Rows, syncs: Sequence[Sync]) -> list[Gap]:
    """Return the gaps of all GPUs, in order. `by_gpu` has each one's launches."""
    gaps: list[Gap] = []
    for launches in by_gpu:
        gaps += blame_syncs(_gaps_between(launches, work, host, overheads), syncs)
    return sorted(gaps, key=lambda gap: gap.start)


def launches_by_gpu(work: Work, devices: Indices) -> list[Indices]:
    """Return each GPU's launches, without those that were not timed or are left over from before the steps."""
    counts = ~np.isnan(work.start) & ~work.is_leftover
    return [np.flatnonzero(counts & (devices == device)) for device in np.unique(devices[counts])]


def _gaps_between(launches: Indices, work: Work, host: Host, overheads: Rows) -> Iterator[Gap]:
    ends = work.start[launches] + work.duration[launches]
    busy_until = np.maximum.accumulate(np.append(idle_from(launches[0], work, host), ends[:-1]))
    is_gap = work.start[launches] > busy_until
    following = launches[is_gap]
    starts = busy_until[is_gap]
    durations = work.start[following] - starts

    is_late = lateness(work.issued[following], starts, durations)
    is_profilers = _overhead_before(starts + durations, overheads) - _overhead_before(starts, overheads) > durations / 2
    activities, labels = _main_activities(host, work.thread[following], starts, durations)
    columns = (starts, durations, following, is_late, is_profilers, activities)
    for start, duration, launch, late, profilers, activity in zip(*(each.tolist() for each in columns), strict=True):
        if not late:
            yield Gap(start, duration, launch, "queue")
        else:
            yield Gap(start, duration, launch, "profiler" if profilers else "launch", labels[activity])


def lateness(issued: Floats, idle_since: Floats, idle_for: Floats) -> NDArray[np.bool_]:
    """Return for each launch whether the GPU had run out of work before the host issued it."""
    # Not every launch's call is recorded: older versions miss the driver's, through which Triton launches.
    return np.where(np.isnan(issued), idle_for > _LONGEST_QUEUED_GAP_NS, issued > idle_since)


def idle_from(first: int, work: Work, host: Host) -> float:
    """Return since when the GPU had waited for its first launch, as while the first step's data is loaded."""
    # A launch that was long in the queue waited behind work from before the trace.
    was_awaited = work.issued[first] - host.first_step_start > abs(work.start[first] - work.issued[first])
    return host.first_step_start if was_awaited else float(work.start[first])


def _overhead_before(times: Floats, overheads: Rows) -> Floats:
    """Return how long the profiler had been busy with itself by each time."""
    in_order = overheads[np.argsort(overheads["start"])]
    latest = np.searchsorted(in_order["start"], times, side="right") - 1
    still_to_come = np.maximum(0, pick(in_order["start"] + in_order["duration"], latest, NONE) - times)
    spent: Floats = pick(np.cumsum(in_order["duration"]), latest, 0) - still_to_come
    return spent


def _main_activities(host: Host, threads: Floats, starts: Floats, durations: Floats) -> tuple[Indices, list[str]]:
    """Return what the host was most often found doing in each gap."""
    times = starts[:, None] + durations[:, None] * _SAMPLES
    found, labels = host.activities(np.repeat(threads, len(_SAMPLES)), times.ravel())
    samples = found.reshape(times.shape)
    votes = (samples[:, :, None] == samples[:, None, :]).sum(axis=2)
    return samples[np.arange(len(samples)), votes.argmax(axis=1)], labels


def blame_syncs(gaps: Iterable[Gap], syncs: Sequence[Sync]) -> Iterator[Gap]:
    """Yield the gaps, with `sync` as the cause of those that the host would have covered had it not waited.

    A wait sets the host back by its own length. So it explains the late launches that follow, up to that much.
    """
    upcoming = list(reversed(syncs))
    blamed = None
    lost_lead = 0.0
    for gap in gaps:
        while upcoming and upcoming[-1].end <= gap.start + gap.duration:
            sync = upcoming.pop()
            # Of waits in a row, the first empties the queue and the others return at once.
            if not blamed or sync.duration > min(lost_lead, blamed.duration / 10):
                blamed = sync
            lost_lead += sync.duration
        if gap.cause == "launch" and lost_lead >= gap.duration / 2:
            yield gap._replace(cause="sync", sync=blamed)
        else:
            yield gap
        if gap.cause != "queue":
            lost_lead = max(0, lost_lead - gap.duration)
