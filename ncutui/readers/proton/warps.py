"""An instrumented trace: each of a kernel's own scopes on each warp, in cycles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ...metrics.catalogue.timing import PROTON_CYCLES
from ...model import CallNode, Contents, Report, Span
from ...model.timeline import nested
from .events import Event, Path
from .fields import MAX_DEPTH, SESSION, TOO_DEEP
from .grouping import call_tree, sorted_by_track, split_level
from .kernels import kernel_launch


def read_warps(events: Sequence[Event], name: str, warnings: Sequence[str]) -> Report:
    """Return one launch for each kernel, as the file does not tell one launch of it from the next."""
    launch_ids: dict[Path, int] = {}
    tracks_by_stack: defaultdict[Path, defaultdict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for site, start, duration in events:
        launch_id = launch_ids.setdefault(site.stack, len(launch_ids))
        tracks_by_stack[site.stack][site.track].append(Span(site.track, site.name, start, duration, launch_id))

    launches = []
    nodes = []
    spans = []
    for stack, launch_id in launch_ids.items():
        scopes = [scope for track in tracks_by_stack[stack].values() for scope in _with_paths(track)]
        launch = kernel_launch(launch_id, stack[-1], stack[:-1], {PROTON_CYCLES.name: _outermost_time(scopes)})
        launches.append(launch)
        nodes.append((stack[:-1], CallNode(launch.full_name, _inner_scopes(scopes), launch=launch_id)))
        spans += [span for _, span in scopes]
    return Report(
        name,
        launches,
        contents=Contents.CALL_TREE | Contents.TIMELINE,
        session=SESSION,
        calls=call_tree(nodes),
        spans=sorted_by_track(spans),
        time_unit="cycle",
        warnings=warnings,
    )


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
    outermost, inside = split_level(scopes)
    durations_by_name: defaultdict[str, list[float]] = defaultdict(list)
    for span in outermost:
        durations_by_name[span.name].append(span.duration)
    nodes = []
    for name, durations in durations_by_name.items():
        own_time = max(0, sum(durations) - _outermost_time(inside[name]))
        nodes.append(CallNode(name, _inner_scopes(inside[name]), own_time, len(durations)))
    return tuple(nodes)
