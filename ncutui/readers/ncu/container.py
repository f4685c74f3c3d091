"""The framing of a report: a magic number, a file header, then blocks of length-prefixed entries."""

import struct
from collections.abc import Generator, Iterable, Iterator
from typing import Literal, NamedTuple

from google.protobuf.message import DecodeError

from ...model.launch import Kind
from . import schema
from .storage import Storage

MAGIC = b"NVR\0"
KNOWN_VERSION = 7
MAX_ENTRY_BYTES = 1 << 30
MAX_HEADER_BYTES = 64 << 20

EntryKind = Literal["module"] | Kind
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
    kind: EntryKind
    offset: int
    size: int


class Damage(NamedTuple):
    """The rest of a block is lost, or with `lost=None` the rest of the file."""

    offset: int
    cause: str
    lost: int | None = None
    """How many launches went with it."""


class Pause(NamedTuple):
    """The bytes have run out for now. The scan goes on from here if the file grows."""

    between_blocks: bool


Event = schema.FileHeader | schema.BlockHeader | Entry | Damage | Pause


def scan(storage: Storage) -> Iterator[Event]:
    """Walks the file without reading any entry."""
    offset = len(MAGIC)
    try:
        raw = yield from _header(storage, offset, between_blocks=False)
        yield schema.FileHeader.FromString(raw)
        offset += _LENGTH.size + len(raw)
        while True:
            raw = yield from _header(storage, offset, between_blocks=True)
            header = schema.BlockHeader.FromString(raw)
            yield header
            offset += _LENGTH.size + len(raw)
            yield from _entries(storage, header, offset)
            offset += header.payload_size
    except (DecodeError, OverflowError) as error:
        yield Damage(offset, "a header cannot be decoded" if isinstance(error, DecodeError) else str(error))


def _header(storage: Storage, offset: int, *, between_blocks: bool) -> Generator[Pause, None, bytes]:
    while not storage.reaches(offset + _LENGTH.size):
        yield Pause(between_blocks and storage.reaches(offset) and not storage.reaches(offset + 1))
    size = _length_at(storage, offset)
    if not 0 < size <= MAX_HEADER_BYTES:
        raise OverflowError(f"a header claims to be {size:,} bytes long")
    while not storage.reaches(offset + _LENGTH.size + size):
        yield Pause(between_blocks=False)
    return storage.read(offset + _LENGTH.size, size)


def _entries(storage: Storage, header: schema.BlockHeader, offset: int) -> Iterator[Entry | Damage | Pause]:
    end = offset + header.payload_size
    launches_left = header.kernels + header.ranges + header.command_lists + header.graphs
    if (launches_left + header.modules) * _LENGTH.size > header.payload_size or header.payload_size >> 32:
        raise OverflowError("a block's counts do not fit its size")
    for kind, counter in COUNTERS.items():
        for _ in range(getattr(header, counter)):
            while not storage.reaches(offset + _LENGTH.size):
                yield Pause(between_blocks=False)
            size = _length_at(storage, offset)
            offset += _LENGTH.size
            if not 0 < size <= min(MAX_ENTRY_BYTES, end - offset):
                yield Damage(offset, f"a {kind} claims to be {size:,} bytes long", lost=launches_left)
                return
            while not storage.reaches(offset + size):
                yield Pause(between_blocks=False)
            yield Entry(kind, offset, size)
            offset += size
            launches_left -= kind != "module"


def _length_at(storage: Storage, offset: int) -> int:
    return int.from_bytes(storage.read(offset, _LENGTH.size), "little")


def file_start() -> bytes:
    header = schema.FileHeader()
    header.version = KNOWN_VERSION
    return MAGIC + _framed(header.SerializeToString())


def block(kind: EntryKind, entry: bytes, strings: Iterable[bytes] = ()) -> bytes:
    """A block of one entry, as it is stored."""
    header = schema.BlockHeader()
    setattr(header, COUNTERS[kind], 1)
    header.string_table.strings.extend(strings)
    header.payload_size = _LENGTH.size + len(entry)
    return _framed(header.SerializeToString()) + _framed(entry)


def _framed(part: bytes) -> bytes:
    return _LENGTH.pack(len(part)) + part
