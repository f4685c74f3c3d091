"""A .chrome_trace file: an event for each launch and scope or, if instrumented, for each scope on each warp."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import BinaryIO

from ...errors import InputError
from ...metrics.catalogue.timing import DURATION
from ...model import CallNode, Contents, Launch, Report, Span
from ..chrome_trace import CUT_SHORT, damage_warnings
from ..kernel_names import demangled
from .events import Events, read_events
from .fields import EMPTY, SESSION
from .grouping import call_tree, sorted_by_track
from .kernels import kernel_launch
from .overhead import is_metadata_scope, overhead_warnings
from .sites import Path, Site
from .warps import WarpsReport


def read_trace(file: BinaryIO, name: str) -> Report:
    events, damaged, is_cut_short = read_events(file)
    kernels = events.of_kind("kernel")
    scopes = events.of_kind("scope")
    warp_scopes = events.of_kind("warp scope")

    warnings = [CUT_SHORT] if is_cut_short else []
    warnings += damage_warnings(damaged)
    incomplete = bool(warnings)
    warnings += overhead_warnings(len(events.of_kind("overhead")))
    unread = len(events.of_kind("unknown"))
    if warp_scopes:  # Cycles and nanoseconds do not go on one axis.
        unread += len(kernels) + len(scopes)
    elif not kernels and not incomplete:
        warnings.append(EMPTY)
    if unread:
        warnings.append(f"events of a kind that Proton does not write in such a trace are left out: {unread:,}")

    if warp_scopes:
        return WarpsReport(name, warp_scopes, warnings, incomplete=incomplete)
    return _StreamsReport(name, kernels, scopes, warnings, incomplete=incomplete)


class _StreamsReport(Report):
    """A trace with a launch for each kernel's event. Launches and spans are made when they are asked for."""

    def __init__(
        self, name: str, kernels: Events, scopes: Events, warnings: Sequence[str], *, incomplete: bool
    ) -> None:
        self._kernels = kernels
        self._scopes = scopes
        contents = Contents.CALL_TREE
        if kernels or any(self._scope_spans()):
            contents |= Contents.TIMELINE
        calls = call_tree(_kernel_nodes(kernels))
        super().__init__(
            name, contents=contents, session=SESSION, calls=calls, warnings=warnings, incomplete=incomplete
        )
        self.has_only_times = True

    def timings(self, start: int = 0) -> Iterator[tuple[Site, float]]:
        return ((site, duration) for site, _, duration in self._kernels.at(slice(start, None)))

    def launches(self, start: int = 0) -> Iterator[Launch]:
        return map(self.launch, range(start, len(self._kernels)))

    def launch_ids(self) -> Sequence[int]:
        return range(len(self._kernels))

    def launch(self, launch_id: int) -> Launch:
        if not 0 <= launch_id < len(self._kernels):
            raise InputError(f"{self.name} has no launch {launch_id}")
        site = self._kernels.site_at(launch_id)
        values = {DURATION.name: self._kernels.duration.item(launch_id)}
        return kernel_launch(launch_id, site.name, site.stack[:-1], values, stream=site.stream)

    @cached_property
    def spans(self) -> Sequence[Span]:
        of_kernels = [
            Span(site.track, demangled(site.name), start, duration, launch_id)
            for launch_id, (site, start, duration) in enumerate(self._kernels)
        ]
        return sorted_by_track([*of_kernels, *self._scope_spans()])

    def _scope_spans(self) -> Iterator[Span]:
        for site, start, duration in self._scopes:
            if not is_metadata_scope(site.name):
                yield Span(site.track, site.name, start, duration)


def _kernel_nodes(kernels: Events) -> Iterator[tuple[Path, CallNode]]:
    """Yield a node for the launches with each stack, with the scopes that lead to it."""
    for launch_ids in kernels.places_by(attrgetter("stack")):
        durations = kernels.duration[launch_ids]
        longest = launch_ids.item(durations.argmax())
        site = kernels.site_at(longest)
        total = sum(durations.tolist())
        yield site.stack[:-1], CallNode(demangled(site.name), time=total, calls=len(launch_ids), launch=longest)
