"""The figures of a trace: how long each kernel or scope ran in all, and when the GPU was busy."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from ...model import Span

_IDLE_WORTH_CUTTING = 0.5
"""The shortest gap that parts two bursts, as a fraction of the time when anything ran."""


class SpanTotal(NamedTuple):
    """All spans of one name."""

    name: str
    spans: int
    duration: float

    @property
    def mean(self) -> float:
        return self.duration / self.spans


class Interval(NamedTuple):
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


def span_totals(spans: Iterable[Span]) -> list[SpanTotal]:
    """Return the time of each kernel or scope, the longest first."""
    durations: defaultdict[str, list[float]] = defaultdict(list)
    for span in spans:
        durations[span.name].append(span.duration)
    totals = [SpanTotal(name, len(times), sum(times)) for name, times in durations.items()]
    return sorted(totals, key=attrgetter("duration"), reverse=True)


def by_track(spans: Iterable[Span]) -> dict[str, list[Span]]:
    """Return the spans of each stream or warp."""
    tracks = defaultdict(list)
    for span in spans:
        tracks[span.track].append(span)
    return dict(tracks)


def by_launch(spans: Iterable[Span]) -> dict[int | None, list[Span]]:
    """Return the spans inside each launch."""
    launches = defaultdict(list)
    for span in spans:
        launches[span.launch].append(span)
    return dict(launches)


def bursts(spans: Sequence[Span], most_cuts: int) -> list[Interval]:
    """Return the stretches of a trace that remain when up to `most_cuts` long idle gaps are cut out."""
    whole, gaps = _extent_and_gaps(spans)
    busy = whole.length - sum(gap.length for gap in gaps)
    longest = sorted(gaps, key=attrgetter("length"), reverse=True)[:most_cuts]
    cuts = sorted(gap for gap in longest if gap.length > _IDLE_WORTH_CUTTING * busy)
    starts = [whole.start, *(cut.end for cut in cuts)]
    ends = [*(cut.start for cut in cuts), whole.end]
    return [Interval(start, end) for start, end in zip(starts, ends, strict=True)]


def _extent_and_gaps(spans: Sequence[Span]) -> tuple[Interval, list[Interval]]:
    """Return the time from the first start to the last end, and the parts of it in which nothing ran."""
    in_order = sorted(spans, key=attrgetter("start"))
    start = in_order[0].start
    end = start
    gaps = []
    for span in in_order:
        if span.start > end:
            gaps.append(Interval(end, span.start))
        end = max(end, span.start + span.duration)
    return Interval(start, end), gaps
