"""Proton's JSON and MessagePack, decoded. Each function raises InputError if the file is damaged."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

import msgpack
import msgspec

from ...errors import InputError
from ...model.text import inert
from .fields import TOO_DEEP, expect

_DAMAGED = "this Proton profile is damaged or cut short"
_HAS_MORE = "there is more after the end of the Proton profile; keep each profile in its own file"
# Inside a document, a comma would stand between the braces.
_NEXT_DOCUMENT = re.compile(r'\}\s*(?=\{\s*"(?:displayTimeUnit|traceEvents)")')


class Arguments(msgspec.Struct, frozen=True, gc=False):
    call_stack: msgspec.Raw = msgspec.Raw()
    """Undecoded, as few differ. Empty if there is none."""


class StoredEvent(msgspec.Struct, gc=False):
    """An event in Chrome's format. Any tool's must decode, so that it can be told from Proton's."""

    ph: str = ""
    cat: str | None = None
    name: str | None = None
    pid: str | float | None = None
    tid: str | float | None = None
    ts: object = None
    dur: object = None
    args: Arguments | None = None


class _Trace(msgspec.Struct):
    events: list[StoredEvent] = msgspec.field(name="traceEvents")


def json_tree(text: str) -> list[object]:
    return expect(_decode_json(text, 0, len(text)), list, "the tree")


def packed_tree(data: bytes) -> list[object]:
    try:
        document = msgpack.unpackb(data, strict_map_key=False, unicode_errors="replace")
    except msgpack.StackError as error:
        raise InputError(TOO_DEEP) from error
    except msgpack.ExtraData as error:
        raise InputError(_HAS_MORE) from error
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{_DAMAGED}: it is not whole MessagePack") from error
    return expect(document, list, "the tree")


def trace_events(text: str) -> Iterator[StoredEvent]:
    """Yield the events that have a duration, which Chrome's format calls complete. Each stream may be a document."""
    ends = [match.end() for match in _NEXT_DOCUMENT.finditer(text)]
    for start, end in pairwise([0, *ends, len(text)]):
        try:
            trace = msgspec.json.decode(text[start:end], type=_Trace)
        except (msgspec.DecodeError, RecursionError) as error:
            _decode_json(text, start, end)  # This tells the line and the column, if the JSON itself is broken.
            raise InputError(f"{_DAMAGED}: {inert(str(error))}") from error
        yield from (event for event in trace.events if event.ph == "X")


def call_stack(stored: bytes) -> list[object]:
    text = stored.decode()
    return expect(_decode_json(text, 0, len(text)), list, "an event's call stack")


def _decode_json(text: str, start: int, end: int) -> object:
    """Return the one document between these places in the text."""
    first = end - len(text[start:end].lstrip())
    try:
        document, last = json.JSONDecoder(parse_int=float).raw_decode(text, first)
    except json.JSONDecodeError as error:
        raise InputError(f"{_DAMAGED}: its JSON breaks at line {error.lineno}, column {error.colno}") from error
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error
    if text[last:end].strip():
        raise InputError(_HAS_MORE)
    return document
