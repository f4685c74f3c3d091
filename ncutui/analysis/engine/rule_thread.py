"""The thread on which the user's code runs, so that code which never returns can be left behind."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class RuleStopped(Exception):
    """The user would wait no longer for their code."""


class _Call(Generic[Result]):
    """One call of the user's code, and how it ended."""

    result: Result

    def __init__(self, label: str, function: Callable[[], Result]) -> None:
        self.label = label
        self.function = function
        self.error: BaseException | None = None
        self.ended = threading.Event()
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        """How long ago it began."""
        return time.monotonic() - self._began


class _Server(threading.Thread):
    """A thread that performs the calls it is given, until it is given None."""

    def __init__(self) -> None:
        super().__init__(name="user rules", daemon=True)
        self.calls: SimpleQueue[_Call[Any] | None] = SimpleQueue()

    def run(self) -> None:
        with suppress(SystemExit):  # An interrupt may come just before its call, or just after.
            while call := self.calls.get():
                try:
                    call.result = call.function()
                except BaseException as error:
                    call.error = error
                call.ended.set()

    def interrupt(self) -> None:
        """End a loop, or it would go on taking a core. A blocking call ends only when it returns."""
        import ctypes  # It is slow to import, and seldom needed.

        thread_id = ctypes.c_ulong(self.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(SystemExit))


class RuleThread:
    """Runs one call at a time, always on the same thread, as the user's code need not be thread-safe."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        """Held for the length of a call."""
        self._lock = threading.Lock()
        """Held while a call is handed over or stopped."""
        self._server: _Server | None = None
        self._current: _Call[Any] | None = None
        self._stops: Counter[str] = Counter()
        """How often calls were stopped, by their label."""

    def call(self, label: str, function: Callable[[], Result]) -> Result:
        """Return what the function returns, or raise what it raises. What it prints goes to stderr.

        Raises RuleStopped if it is stopped, or if a call with the same label is stopped while this one waits its turn.
        """
        stops_before = self._stops[label]
        with self._turn, redirect_stdout(sys.stderr):
            call = _Call(label, function)
            if self._stops[label] == stops_before:
                self._perform(call)
            if self._stops[label] != stops_before:
                raise RuleStopped("it was stopped before it finished")
        if call.error:
            raise call.error
        return call.result

    def running(self, longer_than: float) -> str:
        """Return the label of the call that has been running for so many seconds, or an empty string."""
        call = self._current
        if call and not call.ended.is_set() and call.seconds > longer_than:
            return call.label
        return ""

    def stop_if_stuck(self, seconds: float) -> None:
        """Wait for the current call, and stop it once it has run for so many seconds."""
        call = self._current
        if call and not call.ended.wait(seconds - call.seconds):
            self.stop()

    def stop(self) -> None:
        """End the thread. Whoever waits for a call gets RuleStopped at once, and the next call gets a new thread."""
        with self._lock:
            server = self._server
            if server is None:
                return
            self._server = None
            call = self._current
            if call and not call.ended.is_set():
                self._stops[call.label] += 1
                call.ended.set()
                server.interrupt()
            server.calls.put(None)

    def _perform(self, call: _Call[Any]) -> None:
        with self._lock:
            if self._server is None:
                self._server = _Server()
                self._server.start()
            self._current = call
            self._server.calls.put(call)
        try:
            call.ended.wait()
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            self._current = None
