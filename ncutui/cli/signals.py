"""Makes the signals that end a command unwind it, so that its temporary files and child processes go too."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..signal_handlers import ENDING_SIGNALS, handlers_replaced

_CHECK_SECONDS = 0.05


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP has come. As a kind of interrupt, it is never taken for a fault in the user's rules."""

    def __init__(self, number: int) -> None:
        self.exit_status = 128 + number


class _Interrupted(KeyboardInterrupt):
    """SIGINT has come. If a plain KeyboardInterrupt leaves an `exec`, Python dies of SIGINT, caught or not."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Guard a block in which SIGINT raises KeyboardInterrupt, and SIGTERM and SIGHUP raise Terminated."""
    if threading.current_thread() is not threading.main_thread():  # Handlers run on no other.
        yield
        return
    # Under nohup SIGHUP is ignored, and should stay so.
    usual = (signal.SIG_DFL, signal.default_int_handler)
    numbers = [number for number in ENDING_SIGNALS if signal.getsignal(number) in usual]
    ending = _Ending()
    try:
        with handlers_replaced(dict.fromkeys(numbers, ending.begin)):
            yield
    finally:
        ending.conclude()


class _Ending:
    """Holds to a signal once it has come.

    A handler's exception is raised wherever the program happens to be. Python drops it in a finalizer, of which
    every import runs some, and code in C may clear it or raise another in its place.
    """

    def __init__(self) -> None:
        self._number = 0
        self._report_unraisable = sys.unraisablehook

    def begin(self, number: int, _frame: object) -> None:
        """Raise the signal's interrupt, and check on a timer that it is not lost. The hooks stay until the exit."""
        self._number = number
        sys.unraisablehook = self._report_all_but_interrupts
        signal.signal(signal.SIGALRM, self._repeat_if_lost)
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS, _CHECK_SECONDS)
        raise _interrupt(number)

    def conclude(self) -> None:
        """Raise the interrupt of a signal that has come, whatever became of the first."""
        if self._number:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise _interrupt(self._number)

    def _repeat_if_lost(self, _alarm: int, _frame: object) -> None:
        """Send the signal again, unless an exception is being handled, as the interrupt is while it unwinds."""
        is_unwinding = sys.exc_info()[0] is not None
        if not is_unwinding:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.raise_signal(self._number)  # By now the explorer or a run may have its own handler.

    def _report_all_but_interrupts(self, unraisable: "sys.UnraisableHookArgs") -> None:
        if not isinstance(unraisable.exc_value, KeyboardInterrupt):
            self._report_unraisable(unraisable)


def _interrupt(number: int) -> KeyboardInterrupt:
    if number == signal.SIGINT:
        return _Interrupted()
    return Terminated(number)
