"""Profiles by Triton's Proton: a call tree (.hatchet, .hatchet_msgpack) or a trace (.chrome_trace)."""

import re
from typing import BinaryIO

from ...model import Report
from ..decoding import decode, read_text, read_whole

_TREE = re.compile(r'\s*\[\s*\{\s*"(children|frame|metrics)"')
# A short array, a short map, and the root's first key with its length.
_PACKED_TREE = re.compile(rb"[\x91-\x9f][\x81-\x8f](\xa8children|\xa5frame|\xa7metrics)")
_TRACE = re.compile(r'\s*\{\s*"(displayTimeUnit|traceEvents)"')


def recognises(start: bytes) -> bool:
    text = decode(start)
    return bool(_PACKED_TREE.match(start) or _TREE.match(text) or _TRACE.match(text))


def read(file: BinaryIO, name: str) -> Report:
    # These bring in msgpack and msgspec, which telling a file's kind should not wait for.
    from .documents import json_tree, packed_tree, trace_events
    from .hatchet import read_hatchet
    from .trace import read_trace

    with file:
        is_packed = _PACKED_TREE.match(file.read(16))
        file.seek(0)
        if is_packed:
            return read_hatchet(packed_tree(read_whole(file)), name)
        text = read_text(file)
    if _TREE.match(text):
        return read_hatchet(json_tree(text), name)
    return read_trace(trace_events(text), name)
