"""Changes how signals are handled for the length of a block, and waits in a way that they can end."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import FrameType

Handler = Callable[[int, FrameType | None], object] | signal.Handlers

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_POLL_SECONDS = 0.02


@contextmanager
def handlers_replaced(handlers: Mapping[signal.Signals, Handler]) -> Iterator[None]:
    """Guard a block in which these signals have these handlers. Only the main thread may name any."""
    old_handlers = {}
    try:
        for number, handler in handlers.items():
            old_handlers[number] = signal.signal(number, handler)
        yield
    finally:
        for number, old_handler in old_handlers.items():
            signal.signal(number, old_handler)


@contextmanager
def signals_postponed() -> Iterator[None]:
    """Guard a block during which the ending signals are only noted. Their handlers are called after it.

    A signal mask would not do, as the threads started in the block, and their child processes, would inherit it.
    """
    if threading.current_thread() is not threading.main_thread():  # Handlers run on no other.
        yield
        return
    handlers = {number: handler for number in ENDING_SIGNALS if callable(handler := signal.getsignal(number))}
    received: list[signal.Signals] = []

    def note(number: int, _frame: object) -> None:
        received.append(signal.Signals(number))

    try:
        with handlers_replaced(dict.fromkeys(handlers, note)):
            yield
    finally:
        for number in received:
            handlers[number](number, None)


def wait_interruptibly(event: threading.Event, timeout: float | None = None) -> bool:
    """Wait for the event, and return whether it is set.

    `Event.wait` can sleep through a signal, and an interrupt within it can leave its lock held.
    """
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    while not event.is_set():
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
