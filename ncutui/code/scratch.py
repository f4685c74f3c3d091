"""Temporary files that are removed even if the program exits while a daemon thread is making or removing one."""

import atexit
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_lock = threading.RLock()
_paths: set[Path] = set()


@contextmanager
def scratch_file(content: bytes, suffix: str) -> Iterator[Path]:
    """Give the path of a private file with this content. Raises OSError if it cannot be written."""
    with _lock:
        descriptor, name = tempfile.mkstemp(suffix, prefix="ncutui-")
        path = Path(name)
        _paths.add(path)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        yield path
    finally:
        with _lock:
            path.unlink(missing_ok=True)
            _paths.discard(path)


def _remove_all() -> None:
    _lock.acquire()  # For good, so that no other thread makes one more.
    for path in _paths:
        path.unlink(missing_ok=True)


def _leave_to_parent() -> None:
    _paths.clear()
    _lock.release()


atexit.register(_remove_all)
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_leave_to_parent)
