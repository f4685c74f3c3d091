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
_READ_AHEAD_BYTES = 256
"""A block's header takes less, unless it brings new names."""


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


class _Framing:
    """Reads lengths and headers. They lie close together, so one system call mostly serves a whole block."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._start = 0
        self._ahead = b""

    def read(self, offset: int, size: int) -> bytes:
        if size > _READ_AHEAD_BYTES:
            return self._storage.read(offset, size)
        start = offset - self._start
        if not 0 <= start <= len(self._ahead) - size:
            self._ahead = self._storage.read(offset, _READ_AHEAD_BYTES)
            self._start, start = offset, 0
        return self._ahead[start : start + size]

    def length_at(self, offset: int) -> int:
        return int.from_bytes(self.read(offset, _LENGTH.size), "little")


def scan(storage: Storage) -> Iterator[Event]:
    """Yield what the file holds, in order, without reading any entry."""
    framing = _Framing(storage)
    offset = len(MAGIC)
    kinds: Iterable[type[Header]] = chain([schema.FileHeader], repeat(schema.BlockHeader))
    for kind in kinds:
        while not storage.reaches(offset + _LENGTH.size):
            ends_here = storage.reaches(offset) and not storage.reaches(offset + 1)
            yield Pause(between_blocks=ends_here and kind is schema.BlockHeader)
        size = framing.length_at(offset)
        if not 0 < size <= storage.limits.header_bytes:
            yield Damage(offset, f"a header claims to be {size:,} bytes long")
            return
        while not storage.reaches(offset + _LENGTH.size + size):
            yield Pause()
        header = _decoded(kind, framing.read(offset + _LENGTH.size, size))
        counts = _counts(header) if isinstance(header, schema.BlockHeader) else {}
        if header is None or not _can_be_true(header, counts):
            yield Damage(offset, "a header makes no sense")
            return
        yield header
        offset += _LENGTH.size + size
        if isinstance(header, schema.FileHeader):
            continue
        end = offset + header.payload_size
        del header  # Its names take much memory, and the scans of thousands of reports may be waiting here.
        for event in _entries(storage, framing, counts, offset, end):
            yield event
            if isinstance(event, Damage) and event.lost is None:
                return
        offset = end


def _decoded(kind: type[Header], raw: bytes) -> Header | None:
    try:
        return kind.FromString(raw)
    except DecodeError:
        return None


def _can_be_true(header: Header, counts: dict[EntryKind, int]) -> bool:
    if isinstance(header, schema.FileHeader):
        return True
    return sum(counts.values()) * _LENGTH.size <= header.payload_size <= _MAX_PAYLOAD_BYTES


def _counts(header: schema.BlockHeader) -> dict[EntryKind, int]:
    """Return how many entries the block has, for each kind that it has any of."""
    return {kind: count for kind, counter in COUNTERS.items() if (count := getattr(header, counter))}


def _entries(
    storage: Storage, framing: _Framing, counts: dict[EntryKind, int], offset: int, end: int
) -> Iterator[Entry | Damage | Pause]:
    """Yield the entries of the block whose payload lies between these offsets."""
    launches_left = sum(counts.values()) - counts.get("module", 0)
    for kind, count in counts.items():
        for _ in range(count):
            while not storage.reaches(offset + _LENGTH.size):
                yield Pause()
            size = framing.length_at(offset)
            offset += _LENGTH.size
            if not 0 < size <= end - offset:
                yield _skipping(storage, Damage(offset, _claim(kind, size), lost=launches_left), end)
                return
            if size > storage.limits.entry_bytes and kind != "module":  # A module can be done without.
                yield Damage(offset, f"{_claim(kind, size)}, and the limit is {storage.limits.entry_bytes:,}")
                return
            while not storage.reaches(offset + size):
                yield Pause()
            yield Entry(kind, offset, size)
            offset += size
            if kind != "module":
                launches_left -= 1
    if offset < end:  # Entries of a kind that we do not know, or a damaged count.
        yield _skipping(storage, Damage(offset, "a block holds more than its header lists", lost=0), end)


def _claim(kind: EntryKind, size: int) -> str:
    return f"a {kind} claims to be {size:,} bytes long"


def _skipping(storage: Storage, damage: Damage, block_end: int) -> Damage:
    """Return the damage, which ends the scan if the rest of its block is too much to unpack for nothing."""
    if block_end - damage.offset > storage.limits.entry_bytes:
        return damage._replace(lost=None)
    return damage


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
