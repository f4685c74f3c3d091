"""Local copies of remote files: private, bounded, and safe to share between processes.

A copy's name holds its source and the stamp of its version, and it gets that name only once it is whole.
"""

import atexit
import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

from ..cancellation import NEVER, Cancellation

MAX_BYTES = 4 << 30
_PARTIAL = ".part"
# Another process may be about to open a copy, or still be writing one.
_IN_USE_SECONDS = 60
_ABANDONED_SECONDS = 3600


class Copies:
    """The cached versions of one remote file."""

    def __init__(self, source: str) -> None:
        self.folder = _cache_folder()
        self._prefix = hashlib.sha256(os.fsencode(source)).hexdigest()[:32] + "_"

    def stamps(self) -> list[str]:
        """Return the stamp of each version that is cached."""
        return [copy.name.removeprefix(self._prefix) for copy in self.folder.glob(f"{self._prefix}*")]

    def use(self, stamp: str) -> Path:
        """Return the copy with this stamp, which is then the last to be evicted."""
        copy = self._path(stamp)
        os.utime(copy)
        self._evict(keep=copy)
        return copy

    @contextmanager
    def writing(self, stamp: str, cancellation: Cancellation = NEVER) -> Iterator[IO[bytes]]:
        """Give a file that becomes the copy with this stamp, unless the block raises or is cancelled."""
        descriptor, name = tempfile.mkstemp(_PARTIAL, dir=self.folder)
        unfinished = Path(name)
        discard = partial(_discard, unfinished)
        try:
            # The thread that cancels discards it itself, as on quitting nothing waits for this one.
            with os.fdopen(descriptor, "wb") as file, cancellation.interrupting(discard):
                yield file
                file.flush()
                os.fsync(descriptor)
                unfinished.replace(self._path(stamp))
        finally:
            discard()

    def _path(self, stamp: str) -> Path:
        return self.folder / (self._prefix + stamp)

    def _evict(self, keep: Path) -> None:
        """Remove older versions of this file, abandoned transfers, and the least recently used beyond the bound."""
        found = {}
        for file in self.folder.iterdir():
            with suppress(FileNotFoundError):
                found[file] = file.stat()
        most_wanted_first = sorted(found, key=lambda file: (file != keep, -found[file].st_mtime))
        room = MAX_BYTES
        for file in most_wanted_first:
            if file != keep and self._is_unwanted(file, found[file], room):
                file.unlink(missing_ok=True)
            else:
                room -= found[file].st_size

    def _is_unwanted(self, file: Path, status: os.stat_result, room: int) -> bool:
        idle_seconds = time.time() - status.st_mtime
        if file.suffix == _PARTIAL:
            return idle_seconds > _ABANDONED_SECONDS
        if idle_seconds <= _IN_USE_SECONDS:
            return False
        is_older_version = file.name.startswith(self._prefix)
        return is_older_version or status.st_size > room


def _discard(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _cache_folder() -> Path:
    """Return the user's own cache folder, or a temporary one if that cannot be had."""
    folder = user_cache_path("ncutui") / "remote"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_ours = folder.stat().st_uid == os.geteuid()
        if is_ours and os.access(folder, os.W_OK):
            folder.chmod(0o700)
            return folder
    return _temporary_folder()


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="ncutui-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
