"""The threads that do a session's slow work. No error in one is lost, and none of them holds up the program's exit."""

import threading
import time
import traceback
from collections.abc import Callable, Hashable
from pathlib import Path

from ..cancellation import Cancellation, Cancelled
from ..errors import InputError
from ..model.text import inert

Work = Callable[[Cancellation], object]


class Task:
    """A piece of work on a thread of its own."""

    def __init__(self, label: str) -> None:
        self.label = label
        """What it is doing, as in `opening a.ncu-rep`. Empty for work that the user is not offered to stop."""
        self.cancellation = Cancellation()
        self.ended = threading.Event()
        self._began = time.monotonic()

    def is_awaited(self, longer_than: float) -> bool:
        """Return whether the user has been waiting for it for so many seconds."""
        if not self.label or self.cancellation.is_requested:
            return False
        return time.monotonic() - self._began > longer_than


class Workers:
    """The running tasks, at most one in each slot."""

    def __init__(self, on_error: Callable[[InputError], object]) -> None:
        """`on_error` is called on a task's thread with whatever the work raised, unless it had been cancelled."""
        self._on_error = on_error
        self._tasks: dict[Hashable, Task] = {}
        self._is_closed = False
        self._lock = threading.Lock()

    def start(self, slot: Hashable, label: str, work: Work) -> Task:
        """Start the work, and cancel what is running in the same slot: the user has asked for something newer."""
        task = Task(label)
        with self._lock:
            if self._is_closed:
                task.ended.set()
                return task
            older = self._tasks.get(slot)
            self._tasks[slot] = task
        if older:
            older.cancellation.request()
        threading.Thread(target=self._perform, args=(slot, task, work), name=str(slot), daemon=True).start()
        return task

    def awaited(self, longer_than: float) -> list[Task]:
        """Return the tasks that the user has been waiting for, for so many seconds."""
        with self._lock:
            return [task for task in self._tasks.values() if task.is_awaited(longer_than)]

    def close(self) -> None:
        """Cancel every task, and start no more."""
        with self._lock:
            self._is_closed = True
            tasks = list(self._tasks.values())
        for task in tasks:
            task.cancellation.request()

    def _perform(self, slot: Hashable, task: Task, work: Work) -> None:
        try:
            work(task.cancellation)
        except Cancelled:
            pass
        except BaseException as error:
            if not task.cancellation.is_requested:
                self._on_error(as_input_error(error))
        finally:
            with self._lock:
                if self._tasks.get(slot) is task:
                    del self._tasks[slot]
            task.ended.set()


def as_input_error(error: BaseException) -> InputError:
    """Return any exception as one that can be shown to the user."""
    if isinstance(error, InputError):
        return error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    return InputError(inert(f"unexpected failure at {place}: {cause}"))
