"""The events of a .chrome_trace file as they are stored, checked and typed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...errors import InputError
from ...model import Span
from ...model.text import inert
from .fields import MAX_DEPTH, TOO_DEEP, amount, expect, label

FOREIGN_TRACE = "this is a Chrome trace, but not one by Proton or torch.profiler; open it in Perfetto"
_CTA = re.compile(r"CTA(\d+)$")
_WARP = re.compile(r"warp (\d+)")
_STREAM = re.compile("[0-9]{1,18}")

Path = tuple[str, ...]
"""The names of scopes that nest, the outermost first."""


class Event(NamedTuple):
    """A launch on a stream, or one of a kernel's own scopes on a warp."""

    span: Span
    stack: Path
    """The scopes around the kernel, then the kernel."""
    stream: int | None = None
    is_on_warp: bool = False


def parse_events(documents: Iterable[object]) -> Iterator[Event]:
    """Yield what ran on the GPU. Raises InputError if the trace is damaged, or is another tool's."""
    has_own = False
    has_foreign = False
    for event in _complete_events(documents):
        arguments = event.get("args")
        if not isinstance(arguments, dict) or "call_stack" not in arguments:
            has_foreign = True
        elif event.get("cat") == "kernel" or _CTA.search(label(event.get("pid"))):
            has_own = True
            yield _event(event, expect(arguments["call_stack"], list, "an event's call stack"))
    if has_foreign and not has_own:
        raise InputError(FOREIGN_TRACE)


def _complete_events(documents: Iterable[object]) -> Iterator[Mapping[str, object]]:
    """Yield the events that have a duration, which Chrome's format calls complete."""
    for document in documents:
        trace = expect(document, dict, "a trace")
        for stored in expect(trace.get("traceEvents"), list, "traceEvents"):
            event = expect(stored, dict, "an event")
            if event.get("ph") == "X":
                yield event


def _event(event: Mapping[str, object], frames: list[object]) -> Event:
    if len(frames) > MAX_DEPTH + 1:
        raise InputError(TOO_DEEP)
    name = inert(expect(event.get("name"), str, "an event's name"))
    start = _time(event.get("ts"))
    duration = _time(event.get("dur"))
    stack = tuple(map(label, frames[1:]))  # The first frame is the root.
    thread = label(event.get("tid"))

    if cta := _CTA.search(label(event.get("pid"))):
        warp = _WARP.match(thread)
        warp_name = warp[0] if warp else thread
        span = Span(f"CTA {cta[1]} {warp_name}", name, start, duration)
        return Event(span, stack or (label(event.get("cat")),), is_on_warp=True)

    stack = (*stack[:-1], name)
    if not _STREAM.fullmatch(thread):
        return Event(Span(thread, name, start, duration), stack)
    stream = int(thread)
    return Event(Span(f"stream {stream}", name, start, duration), stack, stream)


def _time(stored: object) -> int:
    """Return a start or a duration in nanoseconds, or in cycles. The file has thousands of either."""
    thousands = amount(stored)
    if thousands is None:
        raise InputError("this Proton profile is damaged: an event has no start or no duration")
    return round(thousands * 1000)
