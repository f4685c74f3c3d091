"""Notices that a report's file is no longer the one that was opened."""

import os
import zlib
from pathlib import Path

_SAMPLE_BYTES = 1 << 14


class Watch:
    def __init__(self, path: Path, *, may_grow: bool) -> None:
        """A file that `may_grow` is still the same with more bytes at its end."""
        self._path = path
        self._may_grow = may_grow
        self._status = _status_of(path)
        self._sample = self._take_sample()
        self.is_replaced = False

    def look(self) -> None:
        """See whether the file has been replaced. One that is merely deleted has no newer version to offer."""
        old = self._status
        new = _status_of(self._path)
        if self.is_replaced or old is None or new is None or _version(new) == _version(old):
            return
        may_have_grown = self._may_grow and os.path.samestat(old, new) and new.st_size >= old.st_size
        if may_have_grown and self._take_sample() == self._sample:
            self._status = new
            self._sample = self._take_sample()
        else:
            self.is_replaced = True

    def _take_sample(self) -> int | None:
        """Return a checksum of the file's start, which dates the run, and of where it ended when last looked at."""
        if not (self._may_grow and self._status):
            return None
        end = self._status.st_size
        size = min(end, _SAMPLE_BYTES)
        try:
            with self._path.open("rb") as file:
                return zlib.crc32(os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, end - size))
        except OSError:
            return None


def _status_of(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns
