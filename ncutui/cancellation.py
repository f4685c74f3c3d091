"""Lets one thread tell another to give up slow work."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Cancelled(Exception):
    """The work is no longer wanted. It is not an error to report."""


class Cancellation:
    def __init__(self) -> None:
        self.is_requested = False
        self._interrupters: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def request(self) -> None:
        with self._lock:
            self.is_requested = True
            for interrupt in self._interrupters:
                interrupt()

    def check(self) -> None:
        """Raise Cancelled if the work should end."""
        if self.is_requested:
            raise Cancelled

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Guard a block that waits: a request calls `interrupt`, and the block then ends in Cancelled."""
        with self._lock:
            self.check()
            self._interrupters.append(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interrupters.remove(interrupt)
            self.check()


NEVER = Cancellation()
"""For work that nobody will cancel."""
