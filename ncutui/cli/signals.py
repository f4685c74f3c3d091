"""Makes the signals that end a command unwind it, so that its temporary files and child processes go too."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..signal_handlers import handlers_replaced


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP has come. As a kind of interrupt, it is never taken for a fault in the user's rules."""

    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Guard a block in which SIGTERM and SIGHUP raise Terminated."""
    numbers = []
    if threading.current_thread() is threading.main_thread():
        # Under nohup SIGHUP is ignored, and should stay so.
        numbers = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    with handlers_replaced(dict.fromkeys(numbers, _terminate)):
        yield


def _terminate(number: int, _frame: object) -> None:
    raise Terminated(number)
