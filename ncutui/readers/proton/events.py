"""The events of a .chrome_trace file, as columns of numbers. There may be millions, too many to keep as objects."""

import math
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import BinaryIO, NamedTuple

import numpy as np
from msgspec import Raw, Struct
from msgspec.json import Decoder
from numpy.typing import NDArray

from ...errors import InputError
from ..chrome_trace import TraceStream
from ..numbering import Numbering
from .fields import FOREIGN_TRACE
from .sites import Kind, Site, parse_site

Numbers = NDArray[np.int64]
_SiteFields = tuple[str | None, str | None, object, object, bytes]

_STORED_UNIT = 1000
"""The file counts in microseconds, or in thousands of cycles."""
_LATEST = 2**62 / _STORED_UNIT
"""A start and a duration below this add up within 64 bits."""
_SPANNING = ("X", "B")
"""Proton writes whole spans. Other tools write beginnings and ends, and are told by them."""
_EVENTS_AT_ONCE = 1 << 12


class _Arguments(Struct, frozen=True, gc=False):
    call_stack: Raw = Raw()
    """Undecoded, as few differ. Empty if there is none."""


class _StoredEvent(Struct, gc=False):
    """An event in Chrome's format. Any tool's must decode, so that it can be told from Proton's."""

    ph: str
    cat: str | None = None
    name: str | None = None
    pid: str | float | None = None
    tid: str | float | None = None
    ts: float = math.nan
    dur: float = math.nan
    args: _Arguments | None = None


@dataclass(frozen=True, eq=False)
class Events:
    """Events in the order of their starts. Times are in nanoseconds, or on a warp in cycles."""

    sites: Sequence[Site]
    site: Numbers
    """Each event's index into `sites`."""
    start: Numbers
    duration: Numbers

    def __len__(self) -> int:
        return len(self.site)

    def __iter__(self) -> Iterator[tuple[Site, int, int]]:
        """Yield each event's site, start and duration."""
        for first in range(0, len(self), _EVENTS_AT_ONCE):
            some = self.at(slice(first, first + _EVENTS_AT_ONCE))
            sites = map(self.sites.__getitem__, some.site.tolist())
            yield from zip(sites, some.start.tolist(), some.duration.tolist(), strict=True)

    def at(self, places: slice | Numbers | NDArray[np.bool_]) -> "Events":
        return Events(self.sites, self.site[places], self.start[places], self.duration[places])

    def site_at(self, place: int) -> Site:
        return self.sites[self.site.item(place)]

    def of_kind(self, kind: Kind) -> "Events":
        is_wanted = np.array([site.kind == kind for site in self.sites], dtype=bool)[self.site]
        return self if is_wanted.all() else self.at(is_wanted)

    def places_by(self, key_of: Callable[[Site], Hashable]) -> list[Numbers]:
        """Return the places of the events whose sites have the same key. The group that starts first is first."""
        numbering = Numbering[Hashable]()
        used, place_among_used = np.unique(self.site, return_inverse=True)  # These may be few of the trace's sites.
        keys = [numbering[key_of(self.sites[site])] for site in used.tolist()]
        key = np.array(keys, dtype=np.int64)[place_among_used]
        groups = np.split(np.argsort(key, kind="stable"), np.bincount(key).cumsum())
        return sorted(filter(len, groups), key=lambda group: group.item(0))


class Trace(NamedTuple):
    events: Events
    damaged_events: int
    is_cut_short: bool


def read_events(file: BinaryIO) -> Trace:
    """Return the events that have a duration. Raises InputError if all are another tool's."""
    stream = TraceStream(file, Decoder(list[_StoredEvent]))
    # Each stream of the GPU may be a document of its own.
    events, untimed = _tabulated(chain(stream.batches(), stream.further_batches()))
    if events.sites and not any(site.is_protons for site in events.sites):
        raise InputError(FOREIGN_TRACE)
    damaged = stream.damaged_events + untimed + len(events.of_kind("damaged"))
    return Trace(events, damaged, not stream.is_complete)


def _tabulated(batches: Iterable[list[_StoredEvent]]) -> tuple[Events, int]:
    """Return the events, and how many were left out for a time that cannot be."""
    numbering = Numbering[_SiteFields]()
    numbers = array("q")
    untimed = 0
    for batch in batches:
        spanning = [event for event in batch if event.ph in _SPANNING]
        site = np.array([numbering[fields] for fields in _site_fields(spanning)], dtype=np.int64)
        times = np.array([[event.ts for event in spanning], [event.dur for event in spanning]])
        is_timed = ((times >= 0) & (times < _LATEST)).all(axis=0)
        start, duration = np.rint(times[:, is_timed] * _STORED_UNIT).astype(np.int64)
        numbers.frombytes(np.column_stack([site[is_timed], start, duration]).tobytes())
        untimed += sum(event.ph == "X" for event in compress(spanning, (~is_timed).flat))

    columns = np.asarray(numbers).reshape(-1, 3).T
    events = Events([parse_site(*fields) for fields in numbering], *columns)
    in_order = np.argsort(events.start, kind="stable")
    for column in columns:  # One at a time, so that the table is never held twice.
        column[:] = column[in_order]
    return events, untimed


def _site_fields(events: Iterable[_StoredEvent]) -> Iterator[_SiteFields]:
    for event in events:
        frames = bytes(event.args.call_stack) if event.args else b""
        yield event.cat, event.name, event.pid, event.tid, frames
