"""PM sampling: each metric's values over the time of a launch."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ...metrics.catalogue.capture import SAMPLED_BY_REPLAY, replay_end, replay_start, without_sampling_prefix
from ...model import Launch, MetricRef, Value
from ...model.section import Timeline
from .readings import expand


class Series(NamedTuple):
    """One metric's samples. Each lasts from its time until the next, and times count from the start of the launch."""

    group: str
    ref: MetricRef
    unit: str
    times: list[int]
    values: list[float]
    end: float

    @property
    def mean(self) -> float:
        return sum(self.values) / len(self.values)

    @property
    def peak(self) -> float:
        return max(self.values)

    def between(self, start: float, stop: float) -> float | None:
        """Return the mean of the samples that overlap this time, or None if there is none."""
        first = _sample_at(self.times, start)
        values = self.values[first : bisect_left(self.times, stop)]
        if not values or start >= self.end:
            return None
        return sum(values) / len(values)


def sampled_series(timeline: Timeline, launch: Launch) -> list[Series]:
    """Return a series for each of the timeline's metrics that has samples."""
    replays = _replay_of_each_metric(launch)
    found = []
    for row in timeline.rows:
        for ref in expand(launch, row.metrics):
            replay = replays.get(without_sampling_prefix(ref.name), 0)
            if series := _series(launch, row.group, ref, replay):
                found.append(series)
    return found


def _replay_of_each_metric(launch: Launch) -> dict[str, Value]:
    replays = {}
    for replay, names in zip(*SAMPLED_BY_REPLAY.instances(launch.metrics), strict=True):
        for name in str(names).split(","):
            replays[without_sampling_prefix(name)] = replay
    return replays


def _series(launch: Launch, group: str, ref: MetricRef, replay: Value) -> Series | None:
    name = ref.name if ref.name in launch.metrics else without_sampling_prefix(ref.name)
    samples = launch.metrics.instances(name).numbers()
    times = sorted([time for time in samples if isinstance(time, int)])
    if _starts_without_timestamp(times):
        del times[0]
    if not times:
        return None
    start, end = _recorded_span(launch, replay, times) or _sampled_span(times)
    times = times[_sample_at(times, start) : bisect_right(times, end)]
    values = [samples[time] * ref.multiplier for time in times]
    since_start = [time - start for time in times]
    return Series(group, ref, launch.metrics[name].unit, since_start, values, end - start)


def _sample_at(times: Sequence[int], time: float) -> int:
    """Return the index of the sample that lasts over this time, or of the first if none has begun."""
    return max(0, bisect_right(times, time) - 1)


def _starts_without_timestamp(times: Sequence[int]) -> bool:
    """Return whether the first sample is at time 0, and far from all the others."""
    if len(times) <= 2 or times[0] != 0:
        return False
    return times[1] > times[-1] - times[1]


def _recorded_span(launch: Launch, replay: Value, times: Sequence[int]) -> tuple[int, int] | None:
    """Return when the launch began and ended by a replay's own clock. Sampling starts earlier and stops later."""
    starts = replay_start(replay).instances(launch.metrics).keys
    ends = replay_end(replay).instances(launch.metrics).keys
    if not starts or not ends:
        return None
    start = starts[0]
    end = ends[-1]
    if not isinstance(start, int) or not isinstance(end, int) or start >= end:
        return None
    overlaps_samples = start <= times[-1] and times[0] <= end
    return (start, end) if overlaps_samples else None


def _sampled_span(times: Sequence[int]) -> tuple[int, int]:
    """Return the whole sampled time, for old reports that do not say when the launch ran."""
    interval = (times[-1] - times[0]) // max(1, len(times) - 1)
    return times[0], times[-1] + max(1, interval)
