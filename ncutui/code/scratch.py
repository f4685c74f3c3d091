"""Temporary files that are removed even if the program exits while a daemon thread is making or removing one."""

import atexit
import os
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_lock = threading.RLock()
_paths: set[Path] = set()


@contextmanager
def scratch_file(content: bytes, suffix: str) -> Iterator[Path]:
    """Give the path of a private file with this content. Raises OSError if it cannot be written."""
    path = Path(tempfile.gettempdir(), f"ncutui-{uuid.uuid4().hex}{suffix}")
    try:
        with _lock:
            _paths.add(path)  # First, as a signal may come at any point.
            path.touch(mode=0o600, exist_ok=False)
            path.write_bytes(content)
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
