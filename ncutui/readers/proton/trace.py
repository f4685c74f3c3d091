"""A .chrome_trace file: an event for each launch and scope or, if instrumented, for each scope on each warp."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from ...errors import InputError
from ...metrics.catalogue.timing import DURATION
from ...model import CallNode, Contents, Launch, Report, Span
from ..kernel_names import demangled
from .documents import StoredEvent
from .events import Event, Kind, Path, Site, parse_events
from .fields import EMPTY, SESSION
from .grouping import call_tree, sorted_by_track
from .kernels import kernel_launch
from .overhead import is_metadata_scope, overhead_warnings
from .warps import read_warps


def read_trace(stored_events: Iterable[StoredEvent], name: str) -> Report:
    events: defaultdict[Kind, list[Event]] = defaultdict(list)
    for event in parse_events(stored_events):
        events[event.site.kind].append(event)

    warnings = overhead_warnings(len(events["overhead"]))
    unread = len(events["unknown"])
    if events["warp scope"]:  # Cycles and nanoseconds do not go on one axis.
        unread += len(events["kernel"]) + len(events["scope"])
    elif not events["kernel"]:
        warnings.append(EMPTY)
    if unread:
        warnings.append(f"events of a kind that Proton does not write in such a trace are left out: {unread:,}")

    if events["warp scope"]:
        return read_warps(events["warp scope"], name, warnings)
    return _StreamsReport(name, events["kernel"], events["scope"], warnings)


class _StreamsReport(Report):
    """A trace with a launch for each kernel's event. Launches are made when they are asked for."""

    def __init__(self, name: str, kernels: Sequence[Event], scopes: Sequence[Event], warnings: Sequence[str]) -> None:
        self._kernels = kernels
        spans = [
            Span(site.track, demangled(site.name), start, duration, launch_id)
            for launch_id, (site, start, duration) in enumerate(kernels)
        ]
        calls = call_tree(_kernel_nodes(kernels, spans))
        spans += [
            Span(site.track, site.name, start, duration)
            for site, start, duration in scopes
            if not is_metadata_scope(site.name)
        ]
        contents = Contents.CALL_TREE
        if spans:
            contents |= Contents.TIMELINE
        spans = sorted_by_track(spans)
        super().__init__(name, contents=contents, session=SESSION, calls=calls, spans=spans, warnings=warnings)
        self.has_only_times = True

    def timings(self, start: int = 0) -> Iterator[tuple[Site, float]]:
        return ((event.site, event.duration) for event in self._kernels[start:])

    def launches(self, start: int = 0) -> Iterator[Launch]:
        return map(self.launch, range(start, len(self._kernels)))

    def launch_ids(self) -> Sequence[int]:
        return range(len(self._kernels))

    def launch(self, launch_id: int) -> Launch:
        if not 0 <= launch_id < len(self._kernels):
            raise InputError(f"{self.name} has no launch {launch_id}")
        site, _, duration = self._kernels[launch_id]
        return kernel_launch(launch_id, site.name, site.stack[:-1], {DURATION.name: duration}, stream=site.stream)


def _kernel_nodes(kernels: Sequence[Event], spans: Sequence[Span]) -> Iterator[tuple[Path, CallNode]]:
    """Yield a node for the launches with each stack, with the scopes that lead to it."""
    spans_by_stack: defaultdict[Path, list[Span]] = defaultdict(list)
    for event, span in zip(kernels, spans, strict=True):
        spans_by_stack[event.site.stack].append(span)
    for stack, its_spans in spans_by_stack.items():
        longest = max(its_spans, key=attrgetter("duration"))
        total = sum(span.duration for span in its_spans)
        yield stack[:-1], CallNode(longest.name, time=total, calls=len(its_spans), launch=longest.launch)
