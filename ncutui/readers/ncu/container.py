"""The framing of a report: a magic number, a file header, then blocks of length-prefixed entries."""

import struct
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Literal, NamedTuple

from google.protobuf.message import DecodeError

from ...model.launch import Workload
from . import schema
from .storage import Storage

MAGIC = b"NVR\0"
KNOWN_VERSION = 7
MAX_ENTRY_BYTES = 1 << 30
MAX_HEADER_BYTES = 64 << 20
_MAX_PAYLOAD_BYTES = (1 << 32) - 1

EntryKind = Literal["module"] | Workload
# The block header's counter for each kind of entry, in the order that entries are stored.
COUNTERS: dict[EntryKind, str] = {
    "module": "modules",
    "kernel": "kernels",
    "range": "ranges",
    "command list": "command_lists",
    "graph": "graphs",
}
_LENGTH = struct.Struct("<I")


class Entry(NamedTuple):
    """Where one module or launch lies."""

    kind: EntryKind
    offset: int
    size: int


class Damage(NamedTuple):
    """A fault in the framing. The rest of its block is lost, or with `lost=None` the rest of the file."""

    offset: int
    cause: str
    lost: int | None = None
    """How many launches went with it."""


class Pause(NamedTuple):
    """The point where the bytes run out for now. The scan goes on from here if the file grows."""

    between_blocks: bool = False
    """Whether a whole report could end here."""


Header = schema.FileHeader | schema.BlockHeader
Event = Header | Entry | Damage | Pause


def scan(storage: Storage) -> Iterator[Event]:
    """Yield what the file holds, in order, without reading any entry."""
    offset = len(MAGIC)
    kinds: Iterable[type[Header]] = chain([schema.FileHeader], repeat(schema.BlockHeader))
    for kind in kinds:
        while not storage.reaches(offset + _LENGTH.size):
            ends_here = storage.reaches(offset) and not storage.reaches(offset + 1)
            yield Pause(between_blocks=ends_here and kind is schema.BlockHeader)
        size = _length_at(storage, offset)
        if not 0 < size <= MAX_HEADER_BYTES:
            yield Damage(offset, f"a header claims to be {size:,} bytes long")
            return
        while not storage.reaches(offset + _LENGTH.size + size):
            yield Pause()
        header = _decoded(kind, storage.read(offset + _LENGTH.size, size))
        if header is None:
            yield Damage(offset, "a header makes no sense")
            return
        yield header
        offset += _LENGTH.size + size
        if isinstance(header, schema.BlockHeader):
            yield from _entries(storage, header, offset)
            offset += header.payload_size


def _decoded(kind: type[Header], raw: bytes) -> Header | None:
    """Return the header, or None if it cannot be decoded or its figures cannot be true."""
    try:
        header = kind.FromString(raw)
    except DecodeError:
        return None
    if isinstance(header, schema.FileHeader):
        return header
    entry_count = header.modules + _launch_count(header)
    if entry_count * _LENGTH.size <= header.payload_size <= _MAX_PAYLOAD_BYTES:
        return header
    return None


def _launch_count(header: schema.BlockHeader) -> int:
    return header.kernels + header.ranges + header.command_lists + header.graphs


def _entries(storage: Storage, header: schema.BlockHeader, offset: int) -> Iterator[Entry | Damage | Pause]:
    """Yield the entries of the block whose payload starts at this offset."""
    end = offset + header.payload_size
    launches_left = _launch_count(header)
    for kind, counter in COUNTERS.items():
        for _ in range(getattr(header, counter)):
            while not storage.reaches(offset + _LENGTH.size):
                yield Pause()
            size = _length_at(storage, offset)
            offset += _LENGTH.size
            if not 0 < size <= min(MAX_ENTRY_BYTES, end - offset):
                yield Damage(offset, f"a {kind} claims to be {size:,} bytes long", lost=launches_left)
                return
            while not storage.reaches(offset + size):
                yield Pause()
            yield Entry(kind, offset, size)
            offset += size
            if kind != "module":
                launches_left -= 1
    if offset < end:  # Entries of a kind that we do not know, or a damaged count.
        yield Damage(offset, "a block holds more than its header lists", lost=0)


def _length_at(storage: Storage, offset: int) -> int:
    return int.from_bytes(storage.read(offset, _LENGTH.size), "little")


def file_start() -> bytes:
    """Return the bytes that come before a report's first block."""
    header = schema.FileHeader()
    header.version = KNOWN_VERSION
    return MAGIC + _framed(header.SerializeToString())


def block(kind: EntryKind, entry: bytes, strings: Iterable[bytes] = (), process: bytes = b"") -> bytes:
    """Return a block of one entry, as it is stored."""
    header = schema.BlockHeader()
    setattr(header, COUNTERS[kind], 1)
    header.string_table.strings.extend(strings)
    if process:
        header.process = process
    header.payload_size = _LENGTH.size + len(entry)
    return _framed(header.SerializeToString()) + _framed(entry)


def _framed(part: bytes) -> bytes:
    return _LENGTH.pack(len(part)) + part
