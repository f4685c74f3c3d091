"""An instrumented trace: each of a kernel's own scopes on each warp, in cycles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from ...errors import InputError
from ...metrics.catalogue.timing import PROTON_CYCLES
from ...model import CallNode, Contents, Report, Span
from ...model.timeline import nested
from .events import Events
from .fields import MAX_DEPTH, SESSION, TOO_DEEP
from .grouping import call_tree, sorted_by_track, split_level
from .kernels import kernel_launch
from .sites import Path


class WarpsReport(Report):
    """One launch for each kernel, as the file does not tell one launch of it from the next."""

    def __init__(self, name: str, events: Events, warnings: Sequence[str], *, incomplete: bool) -> None:
        self._kernels = [events.at(places) for places in events.places_by(attrgetter("stack"))]
        launches = []
        nodes = []
        for launch_id, kernel in enumerate(self._kernels):
            *ranges, kernel_name = kernel.site_at(0).stack
            scopes = _scope_totals(_tracks(kernel, launch_id))
            launch = kernel_launch(launch_id, kernel_name, tuple(ranges), {PROTON_CYCLES.name: _outermost_time(scopes)})
            launches.append(launch)
            nodes.append((launch.ranges, CallNode(launch.full_name, _inner_scopes(scopes), launch=launch_id)))
        super().__init__(
            name,
            launches,
            contents=Contents.CALL_TREE | Contents.TIMELINE,
            session=SESSION,
            calls=call_tree(nodes),
            time_unit="cycle",
            warnings=warnings,
            incomplete=incomplete,
        )

    @cached_property
    def spans(self) -> Sequence[Span]:
        tracks = [track for launch_id, kernel in enumerate(self._kernels) for track in _tracks(kernel, launch_id)]
        return sorted_by_track([span for track in tracks for span, _ in nested(track)])


def _tracks(kernel: Events, launch_id: int) -> Iterator[list[Span]]:
    """Yield the spans of each warp that the kernel ran on."""
    for places in kernel.places_by(attrgetter("track")):
        yield [Span(site.track, site.name, start, duration, launch_id) for site, start, duration in kernel.at(places)]


def _scope_totals(tracks: Iterable[list[Span]]) -> list[tuple[Path, CallNode]]:
    """Return each scope with the names of those around it. Its time includes that of the scopes inside it."""
    times: defaultdict[Path, float] = defaultdict(int)
    calls: defaultdict[Path, int] = defaultdict(int)
    for track in tracks:
        paths: dict[int, Path] = {}
        for span, outer in nested(track):
            around = paths[id(outer)] if outer else ()
            if len(around) > MAX_DEPTH:
                raise InputError(TOO_DEEP)
            path = paths[id(span)] = (*around, span.name)
            times[path] += span.duration
            calls[path] += 1
    return [(path[:-1], CallNode(path[-1], time=time, calls=calls[path])) for path, time in times.items()]


def _outermost_time(scopes: Iterable[tuple[Path, CallNode]]) -> float:
    return sum(scope.time or 0 for path, scope in scopes if not path)


def _inner_scopes(scopes: Iterable[tuple[Path, CallNode]]) -> tuple[CallNode, ...]:
    """Return a kernel's own scopes as a tree, each with the time that is not spent in those inside it."""
    outermost, inside = split_level(scopes)
    nodes = []
    for scope in outermost:
        own_time = max(0, (scope.time or 0) - _outermost_time(inside[scope.name]))
        nodes.append(scope._replace(children=_inner_scopes(inside[scope.name]), time=own_time))
    return tuple(nodes)
