"""A .chrome_trace file: an event for each launch or, if instrumented, for each scope on each warp."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ...errors import InputError
from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...model import CallNode, Contents, Launch, Report, SessionInfo, Span
from ...model.timeline import nested
from .events import Event, Path, parse_events
from .fields import EMPTY, MAX_DEPTH, TOO_DEEP
from .kernels import kernel_launch

_DIGITS = re.compile(r"(\d+)")

Item = TypeVar("Item")


class _Parts(NamedTuple):
    """What a report is made of."""

    launches: list[Launch]
    spans: list[Span]
    kernels: list[tuple[Path, CallNode]]
    """Each kernel's node of the call tree, with the scopes that lead to it."""


def read_trace(documents: Iterable[object], name: str) -> Report:
    events = sorted(parse_events(documents), key=lambda event: event.span.start)
    on_warps = [event for event in events if event.is_on_warp]
    parts = _from_warps(on_warps) if on_warps else _from_streams(events)
    contents = Contents.CALL_TREE
    if parts.spans:
        contents |= Contents.TIMELINE
    return Report(
        name,
        parts.launches,
        contents=contents,
        session=SessionInfo({"Profiler": "Triton Proton"}),
        calls=_call_tree("ROOT", parts.kernels),
        spans=_sorted_by_track(parts.spans),
        time_unit="cycle" if on_warps else "ns",
        warnings=[] if parts.launches else [EMPTY],
    )


def _from_streams(events: Sequence[Event]) -> _Parts:
    """Return a launch for each event. In the call tree, those with the same stack share a node."""
    parts = _Parts([], [], [])
    spans_by_stack: defaultdict[Path, list[Span]] = defaultdict(list)
    for launch_id, event in enumerate(events):
        values = {DURATION.name: event.span.duration}
        launch = kernel_launch(launch_id, event.stack[-1], event.stack[:-1], values, stream=event.stream)
        span = event.span._replace(name=launch.full_name, launch=launch_id)
        parts.launches.append(launch)
        parts.spans.append(span)
        spans_by_stack[event.stack].append(span)
    for stack, spans in spans_by_stack.items():
        longest = max(spans, key=attrgetter("duration"))
        total = sum(span.duration for span in spans)
        node = CallNode(longest.name, time=total, calls=len(spans), launch=longest.launch)
        parts.kernels.append((stack[:-1], node))
    return parts


def _from_warps(events: Sequence[Event]) -> _Parts:
    """Return one launch for each kernel, as the file does not tell one launch of it from the next."""
    tracks_by_stack: defaultdict[Path, defaultdict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        tracks_by_stack[event.stack][event.span.track].append(event.span)
    parts = _Parts([], [], [])
    for launch_id, (stack, tracks) in enumerate(tracks_by_stack.items()):
        scopes = [scope for track in tracks.values() for scope in _with_paths(track)]
        launch = kernel_launch(launch_id, stack[-1], stack[:-1], {PROTON_CYCLES.name: _outermost_time(scopes)})
        node = CallNode(launch.full_name, _inner_scopes(scopes), launch=launch_id)
        parts.launches.append(launch)
        parts.spans.extend(span._replace(launch=launch_id) for _, span in scopes)
        parts.kernels.append((stack[:-1], node))
    return parts


def _with_paths(track: Iterable[Span]) -> Iterator[tuple[Path, Span]]:
    """Yield each span of a track with the names of those around it."""
    paths: dict[int, Path] = {}
    for span, outer in nested(track):
        path = (*paths[id(outer)], outer.name) if outer else ()
        if len(path) > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        paths[id(span)] = path
        yield path, span


def _outermost_time(scopes: Iterable[tuple[Path, Span]]) -> float:
    return sum(span.duration for path, span in scopes if not path)


def _inner_scopes(scopes: Iterable[tuple[Path, Span]]) -> tuple[CallNode, ...]:
    """Return a kernel's own scopes as a tree, each with the time that is not spent in those inside it."""
    outermost, inside = _split_level(scopes)
    durations_by_name: defaultdict[str, list[float]] = defaultdict(list)
    for span in outermost:
        durations_by_name[span.name].append(span.duration)
    nodes = []
    for name, durations in durations_by_name.items():
        own_time = max(0, sum(durations) - _outermost_time(inside[name]))
        nodes.append(CallNode(name, _inner_scopes(inside[name]), own_time, len(durations)))
    return tuple(nodes)


def _call_tree(name: str, kernels: Iterable[tuple[Path, CallNode]]) -> CallNode:
    """Return the scope of this name, with the kernels at the end of their paths below it."""
    own_kernels, inside = _split_level(kernels)
    scopes = [_call_tree(scope, its_kernels) for scope, its_kernels in inside.items()]
    return CallNode(name, (*own_kernels, *scopes))


def _split_level(items: Iterable[tuple[Path, Item]]) -> tuple[list[Item], defaultdict[str, list[tuple[Path, Item]]]]:
    """Return the items whose path is empty, and the others by its first name, each with the rest of its path."""
    here = []
    inside = defaultdict(list)
    for path, item in items:
        if path:
            inside[path[0]].append((path[1:], item))
        else:
            here.append(item)
    return here, inside


def _sorted_by_track(spans: Sequence[Span]) -> list[Span]:
    tracks = {span.track for span in spans}
    keys = {track: _natural_key(track) for track in tracks}
    return sorted(spans, key=lambda span: keys[span.track])


def _natural_key(track: str) -> list[str]:
    """Return a key that sorts CTA 2 before CTA 10."""
    return [part.zfill(20) if part.isdigit() else part for part in _DIGITS.split(track)]
