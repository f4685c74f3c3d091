"""Profiles by Triton's Proton: a call tree (.hatchet) or a trace (.chrome_trace)."""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from ...errors import InputError
from ...model import Report
from ..decoding import decode, read_text
from .fields import TOO_DEEP
from .hatchet import read_hatchet
from .trace import read_trace

_START = re.compile(r'\s*(\[\s*\{\s*"(children|frame|metrics)"|\{\s*"(displayTimeUnit|traceEvents)")')
_NOT_SPACE = re.compile(r"\S")


def recognises(start: bytes) -> bool:
    return bool(_START.match(decode(start)))


def read(file: BinaryIO, name: str) -> Report:
    with file:
        documents = list(_documents(read_text(file)))
    first, *others = documents
    if not isinstance(first, list):  # A call tree is a list, and a trace an object.
        return read_trace(documents, name)
    if others:
        raise InputError("there is more after the end of the Proton profile; keep each profile in its own file")
    return read_hatchet(first, name)


def _documents(text: str) -> Iterator[object]:
    """Yield the JSON documents that follow each other in the text. A trace has one for each stream."""
    decoder = json.JSONDecoder(parse_int=float)
    end = 0
    while start := _NOT_SPACE.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise InputError(f"this Proton profile is damaged or cut short: its JSON breaks at {place}") from error
        except RecursionError as error:
            raise InputError(TOO_DEEP) from error
        yield document
