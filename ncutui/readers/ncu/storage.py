"""Random access to a report's bytes, whether the file is plain or compressed."""

import os
import tempfile
from contextlib import suppress
from typing import BinaryIO

import zstandard

from ...errors import MORE_ROOM, InputError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_UNPACKED_BYTES = 64 << 30
_CHUNK_BYTES = 1 << 18
_FRAME_HEADER_BYTES = 18


class Storage:
    """A plain file, which another process may still be appending to."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = 0
        self.fault = ""
        """Why the bytes end early, if that is known."""

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def reaches(self, end: int) -> bool:
        """Return whether the bytes up to `end` can be read now."""
        if end > self._size:
            self._size = os.fstat(self._file.fileno()).st_size
        return end <= self._size

    def starts_with(self, magic: bytes) -> bool:
        return self.reaches(len(magic)) and self.read(0, len(magic)) == magic

    def progress(self, offset: int) -> float:
        """Return how much of the file a reader at this offset has behind it, from 0 to 1."""
        return min(1.0, offset / max(1, self._size))

    def close(self) -> None:
        self._file.close()


class UnpackingStorage(Storage):
    """A zstd file, unpacked only as far as it has been read into a temporary file that has no name."""

    def __init__(self, packed: BinaryIO) -> None:
        super().__init__(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115 (closed by close)
        self._packed = packed
        with suppress(zstandard.ZstdError):  # A bad frame is reported when it is unpacked.
            frame_header = os.pread(packed.fileno(), _FRAME_HEADER_BYTES, 0)
            self._check_limit(zstandard.frame_content_size(frame_header))
        self._packed_size = os.fstat(packed.fileno()).st_size
        decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 31)
        self._stream = decompressor.stream_reader(packed, read_size=1 << 14, read_across_frames=True)

    def reaches(self, end: int) -> bool:
        while self._size < end and not self.fault:
            if not self._unpack_more():
                break
        return end <= self._size

    def _unpack_more(self) -> bool:
        """Unpack one more chunk, and return whether there was one."""
        try:
            chunk = self._stream.read1(_CHUNK_BYTES)
            written = 0
            while written < len(chunk):  # A buffer would fail a second time on a full disk, when it is closed.
                written += self._file.write(chunk[written:])
        except zstandard.ZstdError as error:
            self.fault = f"its compression is damaged ({error})"
            return False
        except OSError as error:
            raise InputError(f"cannot unpack it into {tempfile.gettempdir()}: {error.strerror}. {MORE_ROOM}") from error
        self._size += len(chunk)
        self._check_limit(self._size)
        return bool(chunk)

    def _check_limit(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            self.fault = f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB"

    def progress(self, offset: int) -> float:
        return self._packed.tell() / self._packed_size

    def close(self) -> None:
        self._packed.close()
        super().close()
