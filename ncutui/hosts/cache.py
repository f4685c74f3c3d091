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
from functools import cache
from pathlib import Path
from typing import IO

from platformdirs import user_cache_path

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
        return [copy.name.removeprefix(self._prefix) for copy in self.folder.glob(f"{self._prefix}*")]

    def use(self, stamp: str) -> Path:
        """The copy with this stamp, which is then the last to be evicted."""
        copy = self.folder / (self._prefix + stamp)
        os.utime(copy)
        self._evict(copy)
        return copy

    @contextmanager
    def writing(self, stamp: str) -> Iterator[IO[bytes]]:
        """A file that becomes the copy with this stamp, unless the block raises."""
        descriptor, partial = tempfile.mkstemp(_PARTIAL, dir=self.folder)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            Path(partial).replace(self.folder / (self._prefix + stamp))
        finally:
            Path(partial).unlink(missing_ok=True)

    def _evict(self, keep: Path) -> None:
        """Removes older versions of this file, abandoned transfers, and the least recently used beyond the bound."""
        found = {}
        for file in self.folder.iterdir():
            with suppress(FileNotFoundError):
                found[file] = file.stat()
        room = MAX_BYTES
        for file in sorted(found, key=lambda file: (file != keep, -found[file].st_mtime)):
            idle = time.time() - found[file].st_mtime
            if file.suffix == _PARTIAL:
                unwanted = idle > _ABANDONED_SECONDS
            else:
                unwanted = idle > _IN_USE_SECONDS and (found[file].st_size > room or file.name.startswith(self._prefix))
            if unwanted and file != keep:
                file.unlink(missing_ok=True)
            else:
                room -= found[file].st_size


def _cache_folder() -> Path:
    folder = user_cache_path("ncutui") / "remote"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid == os.geteuid() and os.access(folder, os.W_OK):
            folder.chmod(0o700)
            return folder
    return _temporary_folder()


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="ncutui-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
