"""What the events of a .chrome_trace file are, and where they ran."""

import re
from typing import Literal, NamedTuple

from ...errors import InputError
from ...model.text import inert
from .documents import call_stack
from .fields import MAX_DEPTH, TOO_DEEP, label
from .overhead import METRIC_KERNEL, is_metadata_scope

_CTA = re.compile(r"CTA(\d+)$")
_WARP = re.compile(r"warp (\d+)")
_LANE = re.compile(r"(?:(?:GPU )?stream )?([0-9]{1,18})", re.IGNORECASE)
# Where a trace has lanes for the CPU, those of graphs and of streams are numbered on from these.
_FIRST_GRAPH_LANE = 100_000
_FIRST_STREAM_LANE = 200_000

Path = tuple[str, ...]
"""The names of scopes that nest, the outermost first."""

Kind = Literal["kernel", "warp scope", "scope", "overhead", "unknown", "damaged"]
"""A `warp scope` is one of a kernel's own, a `scope` is on a CPU's or a graph's lane, and `overhead` is Proton's."""


class Site(NamedTuple):
    """All that is known of an event but its time."""

    kind: Kind
    track: str = ""
    name: str = ""
    stack: Path = ()
    """The scopes around the kernel, then the kernel."""
    stream: int | None = None
    is_protons: bool = False


def parse_site(category: str | None, stored_name: str | None, pid: object, tid: object, frames: bytes) -> Site:
    """Return the site that an event's fields describe. `frames` is its call stack as JSON, or empty."""
    cta = _CTA.search(label(pid))
    if not cta and category not in ("kernel", "scope", "metric"):
        return Site("unknown")
    is_protons = bool(frames)
    stack = _stack(frames)
    if stored_name is None or stack is None:
        return Site("damaged", is_protons=is_protons)
    name = inert(stored_name)
    thread = label(tid)

    if cta:
        warp = _WARP.match(thread)
        track = f"CTA {cta[1]} {warp[0] if warp else thread}"
        return Site("warp scope", track, name, stack or (label(category),), is_protons=is_protons)
    lane = _LANE.fullmatch(thread)
    if category != "kernel":
        bare_name, _, _ = name.partition(": <")  # The work that a scope declares follows its name.
        track = _scope_track(int(lane[1])) if lane else thread
        return Site("scope", track, bare_name, is_protons=is_protons)
    if name == METRIC_KERNEL or any(map(is_metadata_scope, stack)):
        return Site("overhead", is_protons=is_protons)
    stream = _stream(int(lane[1])) if lane else None
    track = f"stream {stream}" if lane else thread
    return Site("kernel", track, name, (*stack[:-1], name), stream, is_protons)


def _stack(frames: bytes) -> Path | None:
    """Return the scopes in a stored call stack, whose first frame is the root, or None if it is no list."""
    if not frames:
        return ()
    if not frames.startswith(b"["):
        return None
    scopes = call_stack(frames)[1:]
    if len(scopes) > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    return tuple(map(label, scopes))


def _stream(lane: int) -> int:
    if lane >= _FIRST_STREAM_LANE:
        return lane - _FIRST_STREAM_LANE
    return lane


def _scope_track(lane: int) -> str:
    if lane >= _FIRST_GRAPH_LANE:
        return f"graph on stream {lane - _FIRST_GRAPH_LANE}"
    return f"CPU thread {lane}"
