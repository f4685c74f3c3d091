"""The thread on which the user's code runs, so that code which never returns can be left behind."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from queue import SimpleQueue
from typing import Generic, TypeVar

Result = TypeVar("Result")


class RuleStopped(Exception):
    """The user would wait no longer for their code."""


class _Call(Generic[Result]):
    result: Result

    def __init__(self, label: str, function: Callable[[], Result]) -> None:
        self.label = label
        self.function = function
        self.began = time.monotonic()
        self.error: BaseException | None = None
        self.ended = threading.Event()


_Calls = SimpleQueue["_Call[object] | None"]


class RuleThread:
    """Runs one call at a time, always on the same thread, as the user's code need not be thread-safe."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._thread: threading.Thread | None = None
        self._calls: _Calls = SimpleQueue()
        self._current: _Call[object] | None = None

    def call(self, label: str, function: Callable[[], Result]) -> Result:
        """Return what the function returns, or raise what it raises. What it prints goes to stderr."""
        with self._turn, redirect_stdout(sys.stderr):
            call = _Call(label, function)
            try:
                self._submit(call)  # type: ignore[arg-type]
                call.ended.wait()
            finally:
                self._current = None
        if call.error:
            raise call.error
        return call.result

    def running(self, longer_than: float) -> str:
        """Return the label of the call that has been running for so many seconds, or an empty string."""
        call = self._current
        if call and time.monotonic() - call.began > longer_than:
            return call.label
        return ""

    def stop(self) -> None:
        """End the thread. Whoever waits for a call gets RuleStopped at once, and the next call gets a new thread."""
        thread, calls, call = self._thread, self._calls, self._current
        self._thread = None
        calls.put(None)
        if thread and call and not call.ended.is_set():
            _raise_in(thread, SystemExit)
            call.error = RuleStopped("it was stopped before it finished")
            call.ended.set()

    def _submit(self, call: _Call[object]) -> None:
        if self._thread is None:
            self._calls = SimpleQueue()
            self._thread = threading.Thread(target=_serve, args=[self._calls], name="user rules", daemon=True)
            self._thread.start()
        self._current = call
        self._calls.put(call)


def _serve(calls: _Calls) -> None:
    while call := calls.get():
        try:
            call.result = call.function()
        except BaseException as error:
            call.error = call.error or error
        call.ended.set()


def _raise_in(thread: threading.Thread, exception: type[BaseException]) -> None:
    """Interrupt a loop, or it would go on taking a core. A blocking call ends only when it returns."""
    import ctypes  # It is slow to import, and seldom needed.

    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(exception))
