"""A .chrome_trace file: an event for each launch or, if instrumented, for each scope on each warp."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ...errors import InputError
from ...model import DURATION_METRIC, CallNode, Contents, Launch, Report, SessionInfo, Span
from ...model.text import inert
from ...model.timeline import nested
from .fields import EMPTY, MAX_DEPTH, TOO_DEEP, amount, expect, label
from .kernels import CYCLES, kernel_launch

_CTA = re.compile(r"CTA(\d+)$")
_WARP = re.compile(r"warp (\d+)")
_DIGITS = re.compile(r"(\d+)")
FOREIGN_TRACE = "this is a Chrome trace, but not one by Proton; open it in Perfetto, or record with `ncutui proton`"

Path = tuple[str, ...]


class _Event(NamedTuple):
    span: Span
    stack: Path
    """The scopes around the kernel, then the kernel."""
    stream: int | None
    is_on_warp: bool


def read_trace(documents: Iterable[object], name: str) -> Report:
    events = sorted(_events(documents), key=lambda event: event.span.start)
    on_warps = [event for event in events if event.is_on_warp]
    launches, spans, leaves = _from_warps(on_warps) if on_warps else _from_streams(events)
    order = {track: _natural(track) for track in {span.track for span in spans}}
    return Report(
        name,
        launches,
        contents=(Contents.CALL_TREE | Contents.TIMELINE) if spans else Contents.CALL_TREE,
        session=SessionInfo({"Profiler": "Triton Proton"}),
        calls=_tree("ROOT", leaves),
        spans=sorted(spans, key=lambda span: order[span.track]),
        time_unit="cycle" if on_warps else "ns",
        warnings=[] if launches else [EMPTY],
    )


def _events(documents: Iterable[object]) -> Iterator[_Event]:
    has_foreign = has_own = False
    for document in documents:
        for stored in expect(expect(document, dict, "a trace").get("traceEvents"), list, "traceEvents"):
            event = expect(stored, dict, "an event")
            arguments = event.get("args")
            if event.get("ph") != "X":
                continue
            if not isinstance(arguments, dict) or "call_stack" not in arguments:
                has_foreign = True
            elif event.get("cat") == "kernel" or _CTA.search(label(event.get("pid"))):
                has_own = True
                yield _event(event, expect(arguments["call_stack"], list, "an event's call stack"))
    if has_foreign and not has_own:
        raise InputError(FOREIGN_TRACE)


def _event(event: Mapping[str, object], frames: list[object]) -> _Event:
    if len(frames) > MAX_DEPTH + 1:
        raise InputError(TOO_DEEP)
    name = inert(expect(event.get("name"), str, "an event's name"))
    start, duration = amount(event.get("ts")), amount(event.get("dur"))
    if start is None or duration is None:
        raise InputError("this Proton profile is damaged: an event has no start or no duration")
    stack, thread = tuple(map(label, frames[1:])), label(event.get("tid"))
    if cta := _CTA.search(label(event.get("pid"))):
        warp = _WARP.match(thread)
        track, stream, stack = f"CTA {cta[1]} {warp[0] if warp else thread}", None, stack or (label(event.get("cat")),)
    else:
        stream = int(thread) if re.fullmatch("[0-9]{1,18}", thread) else None
        track, stack = thread if stream is None else f"stream {stream}", (*stack[:-1], name)
    # Both are in thousands: of nanoseconds, or of cycles at a nominal 1 GHz.
    return _Event(Span(track, name, round(start * 1000), round(duration * 1000)), stack, stream, bool(cta))


_Parts = tuple[list[Launch], list[Span], list[tuple[Path, CallNode]]]
"""The launches, the spans, and each kernel's node with the scopes that lead to it."""


def _from_streams(events: Sequence[_Event]) -> _Parts:
    launches, spans = [], []
    groups: defaultdict[Path, list[Span]] = defaultdict(list)
    for launch_id, (span, stack, stream, _) in enumerate(events):
        launches.append(
            kernel_launch(launch_id, stack[-1], stack[:-1], {DURATION_METRIC: span.duration}, stream=stream)
        )
        spans.append(span._replace(name=launches[-1].full_name, launch=launch_id))
        groups[stack].append(spans[-1])
    leaves = []
    for stack, group in groups.items():
        longest = max(group, key=attrgetter("duration"))
        total = sum(span.duration for span in group)
        leaves.append((stack[:-1], CallNode(longest.name, time=total, calls=len(group), launch=longest.launch)))
    return launches, spans, leaves


def _from_warps(events: Sequence[_Event]) -> _Parts:
    """The file does not tell one launch of a kernel from the next, so they add up to one."""
    kernels: defaultdict[Path, defaultdict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        kernels[event.stack][event.span.track].append(event.span)
    launches, spans, leaves = [], [], []
    for launch_id, (stack, tracks) in enumerate(kernels.items()):
        scopes = [scope for track in tracks.values() for scope in _with_paths(track)]
        cycles = sum(span.duration for path, span in scopes if not path)
        launches.append(kernel_launch(launch_id, stack[-1], stack[:-1], {CYCLES: cycles}))
        spans += [span._replace(launch=launch_id) for _, span in scopes]
        leaves.append((stack[:-1], CallNode(launches[-1].full_name, _inner_scopes(scopes), launch=launch_id)))
    return launches, spans, leaves


def _with_paths(track: Iterable[Span]) -> Iterator[tuple[Path, Span]]:
    paths: dict[int, Path] = {}
    for span, outer in nested(track):
        path = paths[id(span)] = (*paths[id(outer)], outer.name) if outer else ()
        if len(path) > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        yield path, span


def _inner_scopes(scopes: Iterable[tuple[Path, Span]]) -> tuple[CallNode, ...]:
    own: defaultdict[str, list[float]] = defaultdict(list)
    inside: defaultdict[str, list[tuple[Path, Span]]] = defaultdict(list)
    for path, span in scopes:
        if path:
            inside[path[0]].append((path[1:], span))
        else:
            own[span.name].append(span.duration)
    nodes = []
    for name, durations in own.items():
        spent_inside = sum(span.duration for path, span in inside[name] if not path)
        nodes.append(CallNode(name, _inner_scopes(inside[name]), max(0, sum(durations) - spent_inside), len(durations)))
    return tuple(nodes)


def _tree(name: str, leaves: Iterable[tuple[Path, CallNode]]) -> CallNode:
    kernels = []
    scopes: defaultdict[str, list[tuple[Path, CallNode]]] = defaultdict(list)
    for path, node in leaves:
        if path:
            scopes[path[0]].append((path[1:], node))
        else:
            kernels.append(node)
    return CallNode(name, (*kernels, *map(_tree, scopes, scopes.values())))


def _natural(track: str) -> list[str]:
    """Sorts CTA 2 before CTA 10."""
    return [part.zfill(20) if part.isdigit() else part for part in _DIGITS.split(track)]
