"""A trace in Chrome's JSON format, as torch.profiler and Proton write it.

It is read a piece at a time, so that its size does not matter and a damaged event costs only itself.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec
import webencodings

from ..errors import InputError
from .decoding import GZIP_MAGIC

CUT_SHORT = "the trace is cut short, so the events after the cut are missing"

_CHUNK_BYTES = 1 << 18
_LONGEST_EVENT = 1 << 18
_LONGEST_HEADER = 1 << 26

_EVENTS_KEY = '"traceEvents"'
_EVENTS_START = rf"{_EVENTS_KEY}\s*:\s*\["
_BARE_LIST = re.compile(r"\s*\[")
_NEXT_DOCUMENT = re.compile(r"\s*[{\[]")
_NEXT_EVENT = re.compile(r'\}\s*,\s*(?=\{\s*"(?:ph|name|cat|args|pid|ts|dur)")')
_SEPARATOR = re.compile(r"[\s,]*")

_PHASE_KEY = re.compile(r'"ph"\s*(?=:\s*"[A-Za-z]")')
"""Every event has one."""
_ZEROED = "\0" * 4
"""What a crash or a failed copy leaves of a block."""
_MORE_EVENTS = re.compile(f"{_EVENTS_START}|(?P<stray>{_PHASE_KEY.pattern}|(?={_ZEROED}))")
"""A list of events, or a stray sign that damage has hidden its start or faked its end."""
_PAST_DAMAGE = re.compile(f"{_NEXT_EVENT.pattern}|{_EVENTS_START}")

# Kineto writes JSON by hand, and lets control characters and NaN through.
_decode_leniently = json.JSONDecoder(strict=False).raw_decode

Event = TypeVar("Event")


class TraceStream(Generic[Event]):
    """The events of one file. The other attributes are complete once the batches are exhausted."""

    def __init__(self, file: BinaryIO, decoder: msgspec.json.Decoder[list[Event]]) -> None:
        self.header: dict[str, Any] = {}
        """The document's other keys, whether they come before the events or after them."""
        self.damaged_events = 0
        """A stretch that cannot be read counts as one."""
        self.is_complete = False
        self.has_more_documents = False
        self._decode_events = decoder.decode
        self._chunks, _encoding = webencodings.iter_decode(_byte_chunks(file), "utf-8")
        self._text = ""
        self._position = 0
        """How much of the text has been dealt with."""

    def batches(self) -> Iterator[list[Event]]:
        """Yield the events of the first document."""
        if not self._read_header():
            raise InputError("this JSON has no traceEvents: it is not a trace, or is cut short before its first event")
        yield from self._read_events()

    def further_batches(self) -> Iterator[list[Event]]:
        """Yield those of the documents that follow it."""
        while self.has_more_documents:
            self.has_more_documents = False
            self.is_complete = False
            if self._read_header():
                yield from self._read_events()

    def _read_on(self) -> bool:
        """Add to the text, and return whether there was more. What is pending doubles, so that searches stay linear."""
        pending = self._text[self._position :]
        if len(pending) > _LONGEST_HEADER:
            return False
        chunks = list(islice(self._chunks, 1 + len(pending) // _CHUNK_BYTES))
        if not chunks:
            return False
        self._text = "".join([pending, *chunks])
        self._position = 0
        return True

    def _find_more_events(self) -> re.Match[str] | None:
        while not (found := _MORE_EVENTS.search(self._text, self._position)) and self._read_on():
            pass
        return found

    def _read_header(self) -> bool:
        """Read up to the first event, and return whether it was reached."""
        found = self._find_more_events()
        start = _BARE_LIST.match(self._text, self._position) or found
        if not start:
            return False
        # A last key and a brace make a whole object of the keys before the events.
        self._note_keys(self._text[self._position : start.start()].lstrip() + '"": 0}')
        self._position = start.end()
        return True

    def _read_events(self) -> Iterator[list[Event]]:
        is_last = False
        while not self.is_complete:
            yield self._take_batch() + self._take_singly(is_last=is_last)
            if self.is_complete:
                self.is_complete = self._read_trailer()
            elif is_last:
                return
            else:
                is_last = not self._read_on()

    def _read_trailer(self) -> bool:
        """Read the keys after the events, and return True. If more of the events follow instead, go on to them."""
        found = self._find_more_events()
        if found and found["stray"] is not None and not _BARE_LIST.match(self._text, self._position):
            self._position = found.end()
            return False
        stop = found.start() if found else len(self._text)
        opening = '{"": 0'  # It makes a whole object of them.
        if length := self._note_keys(opening + self._text[self._position : stop]):
            self._position += length - len(opening)
        self.has_more_documents = bool(found or _NEXT_DOCUMENT.match(self._text, self._position))
        return True

    def _note_keys(self, text: str) -> int:
        """Add the object at the start of the text to the header. Return its length, or 0 if there is none."""
        with suppress(ValueError, RecursionError):
            keys, length = _decode_leniently(text)
            if isinstance(keys, dict):
                self.header.update(keys)
                return length
        return 0

    def _take_batch(self) -> list[Event]:
        """Return all but the last few events of this document that the text holds, or none if any is damaged."""
        text = self._text
        position = _after_separator(text, self._position)
        stop = text.find(_EVENTS_KEY, position)
        if stop < 0:
            stop = len(text)
        boundaries = list(_NEXT_EVENT.finditer(text, max(position, stop - _LONGEST_EVENT // 16), stop))
        if boundaries:
            last = boundaries[-1]
            # A match inside an event leaves a bracket or a string open, so it cannot pass for a boundary.
            with suppress(ValueError, RecursionError, msgspec.MsgspecError):
                events = self._decode_events(f"[{text[position : last.start() + 1]}]")
                self._position = last.end()
                return events
        return []

    def _take_singly(self, *, is_last: bool) -> list[Event]:
        """Return the rest one event at a time, which finds the end of the list and steps over damage."""
        events: list[Event] = []
        text = self._text
        position = _after_separator(text, self._position)
        while position < len(text):
            if position > _CHUNK_BYTES:  # Each decoding error counts the lines before it.
                text, position = text[position:], 0
            if text[position] == "]":
                self.is_complete = True
                position += 1
                break
            try:
                stored, end = _decode_event(text, position)
            except (ValueError, RecursionError):
                following = _PAST_DAMAGE.search(text, position)
                may_continue = not is_last and len(text) - position < _LONGEST_EVENT
                if may_continue or not following:
                    break
                self.damaged_events += 1
                end = following.end()
            else:
                events += self._typed(stored)
            position = _after_separator(text, end)
        self._text, self._position = text, position
        return events

    def _typed(self, stored: object) -> list[Event]:
        if stored == {}:  # Some writers end the list so, to be rid of the last comma.
            return []
        try:
            return self._decode_events(msgspec.json.encode([stored]))
        except (ValueError, RecursionError, msgspec.MsgspecError):
            self.damaged_events += 1
            return []


def damage_warnings(damaged_events: int) -> list[str]:
    if not damaged_events:
        return []
    return [f"damaged events were left out: at least {damaged_events:,}"]


def _decode_event(text: str, position: int) -> tuple[object, int]:
    """Return an event and where it ends. Raises ValueError if it is damaged, even where that has left valid JSON."""
    stored, end = _decode_leniently(text, position)
    written = text[position:end]
    if _ZEROED in written or len(_PHASE_KEY.findall(written)) > 1:
        raise ValueError("it has run into the next event")
    return stored, end


def _after_separator(text: str, position: int) -> int:
    separator = _SEPARATOR.match(text, position)
    return separator.end() if separator else position


def _byte_chunks(file: BinaryIO) -> Iterator[bytes]:
    """Yield the file's content, unpacked if it is gzip, as far as it is intact."""
    is_packed = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    file.seek(0)
    if not is_packed:
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")
        return
    chunk = bytearray()
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.GzipFile(fileobj=file) as unpacked:
        while part := unpacked.read1(_CHUNK_BYTES):  # `read` would drop what it had unpacked before a cut.
            chunk += part
            if len(chunk) >= _CHUNK_BYTES:
                yield bytes(chunk)
                chunk.clear()
    yield bytes(chunk)
