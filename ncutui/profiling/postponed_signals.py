"""Keeps signal handlers out of a few steps that must be taken together or not at all."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def signals_postponed() -> Iterator[None]:
    """Guard a block during which SIGINT, SIGTERM and SIGHUP are only noted. Their handlers are called after it.

    A signal mask would not do, as the threads started in the block, and their child processes, would inherit it.
    """
    if threading.current_thread() is not threading.main_thread():  # Handlers run on no other.
        yield
        return
    handlers = {}
    received: list[int] = []
    try:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if callable(handler := signal.getsignal(number)):
                handlers[int(number)] = handler
                signal.signal(number, lambda number, _frame: received.append(number))
        yield
    finally:
        for restored, handler in handlers.items():
            signal.signal(restored, handler)
        for postponed in received:
            handlers[postponed](postponed, None)
