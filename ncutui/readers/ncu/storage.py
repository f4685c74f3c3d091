"""Random access to a report's bytes, whether the file is plain or compressed.

A folder can hold more reports than a process may have files open, so one that lies idle is closed, and is opened again
when it is next read.
"""

import errno
import os
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import zstandard

from ...errors import MORE_ROOM, InputError
from . import limits
from .rota import Rota

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MOST_OPEN = 32
"""A packed one takes two descriptors, and macOS allows a process 256."""
_MOST_UNPACKING = 4
"""Each holds zstd's window, which is megabytes."""
_CHUNK_BYTES = 1 << 18
_FRAME_HEADER_BYTES = 18


class Storage:
    """A plain file, which another process may still be appending to. Any thread may read it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file: BinaryIO | None = file
        self._first_status = os.fstat(file.fileno())
        self._path = _path_of(file)
        self._size = 0
        self._is_closed = False
        self._lock = threading.RLock()
        self.limits = limits.of_plain_file(self._first_status.st_size)
        self.fault = ""
        """Why the bytes end early, if that is known."""

    def read(self, offset: int, size: int) -> bytes:
        """Return the bytes. Raises OSError if the file is gone, and ValueError if it has been closed."""
        with self._lock:
            return os.pread(self._opened().fileno(), size, offset)

    def reaches(self, end: int) -> bool:
        """Return whether the bytes up to `end` can be read now."""
        if end > self._size:
            with self._lock, suppress(OSError):  # A file that is gone grows no more.
                status = os.fstat(self._file.fileno()) if self._file else self._status_by_path()
                self._size = status.st_size
                self.limits = limits.of_plain_file(self._size)
        return end <= self._size

    def starts_with(self, magic: bytes) -> bool:
        return self.reaches(len(magic)) and self.read(0, len(magic)) == magic

    def progress(self, offset: int) -> float:
        """Return how much of the file a reader at this offset has behind it, from 0 to 1."""
        return min(1.0, offset / max(1, self._size))

    def close(self) -> None:
        self._is_closed = True  # It ends any unpacking, which holds the lock.
        with self._lock:
            self._close_files()
        _OPEN.leave(self)

    def rest(self) -> bool:
        """Close the file until it is next read, and return whether that could be done now."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            self._close_files()
        finally:
            self._lock.release()
        return True

    def _close_files(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _opened(self) -> BinaryIO:
        if self._is_closed:
            raise ValueError("the report is closed")
        if self._path:  # A copy of what came through a pipe cannot be opened again, so it stays open.
            _OPEN.use(self)
        if self._file is None:
            assert self._path
            self._status_by_path()
            self._file = self._path.open("rb")
        return self._file

    def _status_by_path(self) -> os.stat_result:
        """Return the status of the file. Raises OSError if its path no longer leads to it."""
        status = self._path.stat() if self._path else None
        if status is None or not self._is_same_file(status):
            raise OSError(errno.ESTALE, "it was replaced on disk; open it again")
        return status

    def _is_same_file(self, status: os.stat_result) -> bool:
        return os.path.samestat(status, self._first_status)


class UnpackingStorage(Storage):
    """A zstd file, unpacked only as far as it has been read into a temporary file that has no name."""

    def __init__(self, packed: BinaryIO) -> None:
        super().__init__(packed)
        self.limits = limits.of_packed_file(self._first_status.st_size)
        self._copy: BinaryIO | None = None
        self._copy_size = 0
        """Less than the size that is known, if the copy was dropped."""
        self._stream: zstandard.ZstdDecompressionReader | None = None
        self._is_size_final = False
        self._packed_offset = 0
        with suppress(zstandard.ZstdError):  # A bad frame is reported when it is unpacked.
            frame_header = os.pread(packed.fileno(), _FRAME_HEADER_BYTES, 0)
            self._check_limit(zstandard.frame_content_size(frame_header))

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._opened()
            self._unpack_to(offset + size)
            return os.pread(self._copy.fileno(), size, offset) if self._copy else b""

    def reaches(self, end: int) -> bool:
        if end > self._size and not (self._is_size_final or self.fault):
            with self._lock:
                self._unpack_to(end)
        return end <= self._size

    def progress(self, offset: int) -> float:
        if self._is_size_final:
            return super().progress(offset)
        return self._packed_offset / self._first_status.st_size

    def drop_stream(self) -> bool:
        """Free zstd's window until more is to be unpacked, and return whether that could be done now."""
        if not self._lock.acquire(blocking=False):
            return False
        self._stream = None
        self._lock.release()
        return True

    def _close_files(self) -> None:
        if self._copy:
            self._copy.close()
        self._copy = None
        self._copy_size = 0
        self._stream = None
        super()._close_files()

    def _is_same_file(self, status: os.stat_result) -> bool:
        return super()._is_same_file(status) and status.st_size == self._first_status.st_size

    def _unpack_to(self, end: int) -> None:
        while self._copy_size < end:
            chunk = self._next_chunk()
            if not chunk:
                self._is_size_final = True
                self._stream = None
                return
            self._append(chunk)
            self._size = max(self._size, self._copy_size)
            if not self._check_limit(self._copy_size):
                return

    def _next_chunk(self) -> bytes:
        """Return the bytes that follow the copy, or none at the end."""
        packed = self._opened()
        _UNPACKING.use(self)
        try:
            if self._stream is None:
                packed.seek(0)
                unpacker = zstandard.ZstdDecompressor(max_window_size=self.limits.window_bytes)
                self._stream = unpacker.stream_reader(packed, read_size=1 << 14, read_across_frames=True, closefd=False)
                self._stream.seek(self._copy_size)
            chunk = self._stream.read1(_CHUNK_BYTES)
        except zstandard.ZstdError as error:
            self.fault = f"its compression is damaged, or needs more memory than the limit ({error})"
            return b""
        self._packed_offset = max(self._packed_offset, packed.tell())
        return chunk

    def _append(self, chunk: bytes) -> None:
        try:
            if self._copy is None:  # Unbuffered, as a buffer would fail a second time on a full disk, on closing.
                self._copy = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (closed by close)
            written = 0
            while written < len(chunk):
                written += os.pwrite(self._copy.fileno(), chunk[written:], self._copy_size + written)
        except OSError as error:
            self._stream = None  # It has got ahead of the copy.
            raise InputError(f"cannot unpack it into {tempfile.gettempdir()}: {error.strerror}. {MORE_ROOM}") from error
        self._copy_size += len(chunk)

    def _check_limit(self, size: int) -> bool:
        """Return whether the file may unpack to this size, and note the fault if not."""
        limit = self.limits.unpacked_bytes
        if size > limit:
            self.fault = f"it unpacks to more than the limit of {limit >> 20:,} MiB for a file of its size"
        return size <= limit


_OPEN = Rota(MOST_OPEN, Storage.rest)
_UNPACKING = Rota(_MOST_UNPACKING, UnpackingStorage.drop_stream)


def _path_of(file: BinaryIO) -> Path | None:
    """Return the path by which a file can be opened again, if it has one."""
    if isinstance(file.name, int):
        return None
    return Path(file.name).absolute()
