"""Reads from a pipe whose writer may stay silent for ever."""

import io
import os
import select
from typing import Any

from ..cancellation import Cancellation

CHUNK_BYTES = 1 << 18
_POLL_MILLISECONDS = 50


def cancellable_reader(descriptor: int, cancellation: Cancellation) -> io.BufferedReader:
    """Return a reader that raises Cancelled instead of waiting on. It leaves the descriptor open."""
    return io.BufferedReader(_CancellablePipe(descriptor, cancellation))


class _CancellablePipe(io.RawIOBase):
    def __init__(self, descriptor: int, cancellation: Cancellation) -> None:
        self._descriptor = descriptor
        self._cancellation = cancellation
        self._poller = select.poll()
        self._poller.register(descriptor, select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            self._cancellation.check()
            if self._poller.poll(_POLL_MILLISECONDS):
                return os.readv(self._descriptor, [buffer])
