"""Profiles by Triton's Proton: a call tree (.hatchet, .hatchet_msgpack) or a trace (.chrome_trace)."""

import re
from typing import BinaryIO

from ...model import Report
from .. import SNIFFED_BYTES
from ..decoding import decode, read_text, read_whole

_TREE = re.compile(r'\s*\[\s*\{\s*"(children|frame|metrics)"')
# A short array, a short map, and the root's first key with its length.
_PACKED_TREE = re.compile(rb"[\x91-\x9f][\x81-\x8f](\xa8children|\xa5frame|\xa7metrics)")
# A document of events, or a bare list of them.
_TRACE = re.compile(r'\s*(\{[^\[}]*"(displayTimeUnit|traceEvents)"|\[\s*\{[^\[]*"ph"\s*:\s*"[A-Za-z]")')


def recognises(start: bytes) -> bool:
    text = decode(start)
    return bool(_PACKED_TREE.match(start) or _TREE.match(text) or _TRACE.match(text))


def read(file: BinaryIO, name: str) -> Report:
    with file:
        start = file.read(SNIFFED_BYTES)
        file.seek(0)
        # The imports bring in msgpack, msgspec and NumPy, which telling a file's kind should not wait for.
        if _TRACE.match(decode(start)):
            from .trace import read_trace

            return read_trace(file, name)

        from .documents import json_tree, packed_tree
        from .hatchet import read_hatchet

        if _PACKED_TREE.match(start):
            return read_hatchet(packed_tree(read_whole(file)), name)
        return read_hatchet(json_tree(read_text(file)), name)
