"""A trace's JSON, read a megabyte at a time, so that its size does not matter and a damaged event costs only itself."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
import webencodings

from ...errors import InputError
from . import GZIP_MAGIC
from .events import Event

_CHUNK_BYTES = 1 << 20
_LONGEST_EVENT = 1 << 18
_LONGEST_HEADER = 1 << 26

_EVENTS_START = re.compile(r'"traceEvents"\s*:\s*\[|\A\s*\[')
_NEXT_EVENT = re.compile(r'\}\s*,\s*(?=\{\s*"(?:ph|name|cat|args|pid|ts|dur)")')
_SEPARATOR = re.compile(r"[\s,]*")

_decode_events = msgspec.json.Decoder(list[Event], strict=False).decode
# Kineto writes JSON by hand, and lets control characters and NaN through.
_decode_leniently = json.JSONDecoder(strict=False).raw_decode


class TraceStream:
    """The events of one file. The other attributes are complete once `batches` is exhausted."""

    def __init__(self, file: BinaryIO) -> None:
        self.header: dict[str, Any] = {}
        """The document's other keys, whether they come before the events or after them."""
        self.damaged_events = 0
        self.is_complete = False
        self.has_more_documents = False
        self._chunks, _encoding = webencodings.iter_decode(_byte_chunks(file), "utf-8")

    def batches(self) -> Iterator[list[Event]]:
        text = self._read_header()
        for chunk in self._chunks:
            text += chunk
            if not self.is_complete:
                events, text = self._take_batch(text)
                yield events
            if len(text) > _LONGEST_HEADER:
                break
        if not self.is_complete:
            events, text = self._take_batch(text)
            yield events
        if not self.is_complete:
            events, text = self._take_singly(text, is_last=True)
            yield events
        if self.is_complete:
            self._read_trailer(text)

    def _read_header(self) -> str:
        """Read up to the first event, and return the text that is left over."""
        text = ""
        for chunk in self._chunks:
            text += chunk
            if start := _EVENTS_START.search(text):
                with suppress(ValueError, RecursionError):
                    self.header, _ = _decode_leniently(text[: start.start()].lstrip() + '"": 0}')
                if not isinstance(self.header, dict):
                    self.header = {}
                return text[start.end() :]
            if len(text) > _LONGEST_HEADER:
                break
        raise InputError("this JSON has no traceEvents: it is not a trace, or is cut short before its first event")

    def _read_trailer(self, text: str) -> None:
        with suppress(ValueError, RecursionError):
            document = '{"": 0' + text
            trailer, end = _decode_leniently(document)
            self.header.update(trailer)
            self.has_more_documents = bool(_EVENTS_START.search(document, end))

    def _take_batch(self, text: str) -> tuple[list[Event], str]:
        """Return the whole events at the start of the text, and the rest of it."""
        boundaries = list(_NEXT_EVENT.finditer(text, max(0, len(text) - _LONGEST_EVENT // 16)))
        if boundaries:
            last = boundaries[-1]
            # A match inside an event leaves a bracket or a string open, so it cannot pass for a boundary.
            with suppress(ValueError, RecursionError, msgspec.MsgspecError):
                return _decode_events(f"[{text[: last.start() + 1]}]"), text[last.end() :]
        return self._take_singly(text, is_last=False)

    def _take_singly(self, text: str, *, is_last: bool) -> tuple[list[Event], str]:
        """Do the same one event at a time, which finds the end of the list and steps over damage."""
        events: list[Event] = []
        position = _after_separator(text, 0)
        while position < len(text):
            if text[position] == "]":
                self.is_complete = True
                return events, text[position + 1 :]
            try:
                stored, end = _decode_leniently(text, position)
            except (ValueError, RecursionError):
                following = _NEXT_EVENT.search(text, position)
                may_continue = not is_last and len(text) - position < _LONGEST_EVENT
                if may_continue or not following:
                    break
                self.damaged_events += 1
                end = following.end()
            else:
                events += self._typed(stored)
            position = _after_separator(text, end)
        return events, text[position:]

    def _typed(self, stored: object) -> list[Event]:
        try:
            return _decode_events(msgspec.json.encode([stored]))
        except (ValueError, RecursionError, msgspec.MsgspecError):
            self.damaged_events += 1
            return []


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
