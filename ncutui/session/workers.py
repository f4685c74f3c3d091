"""The threads that do a session's slow work. No error in one is lost, and none of them holds up the program's exit."""

import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from ..cancellation import Cancellation, Cancelled
from ..errors import InputError
from ..model.text import inert

Result = TypeVar("Result")


class Task(Generic[Result]):
    """A piece of work on a thread of its own."""

    def __init__(self, label: str) -> None:
        self.label = label
        """What it is doing, as in `opening a.ncu-rep`. Empty for work that nobody waits for."""
        self.cancellation = Cancellation()
        self.began = time.monotonic()
        self.result: Result | None = None
        self.error: InputError | None = None
        self.ended = threading.Event()

    @property
    def has_succeeded(self) -> bool:
        return self.ended.is_set() and not self.error and not self.cancellation.is_requested


class Workers:
    def __init__(self) -> None:
        self._tasks: dict[object, Task[object]] = {}
        self._lock = threading.RLock()

    def start(
        self, slot: object, label: str, work: Callable[[Cancellation], Result], on_end: Callable[[Task[Result]], object]
    ) -> Task[Result]:
        """Start the work, and cancel what is running in the same `slot`: the user has asked for something newer.

        `on_end` is called on the task's thread, unless the task was cancelled.
        """
        task: Task[Result] = Task(label)
        with self._lock:
            self.cancel(slot)
            self._tasks[slot] = task  # type: ignore[assignment]

        def run() -> None:
            _perform(task, work)
            with self._lock:
                if self._tasks.get(slot) is task:
                    del self._tasks[slot]
            task.ended.set()
            if not task.cancellation.is_requested:
                on_end(task)

        threading.Thread(target=run, name=str(slot), daemon=True).start()
        return task

    def awaited(self, longer_than: float) -> list[Task[object]]:
        """Return the tasks that the user has been waiting for, for so many seconds."""
        with self._lock:
            tasks = [task for task in self._tasks.values() if task.label and not task.cancellation.is_requested]
        return [task for task in tasks if time.monotonic() - task.began > longer_than]

    def cancel(self, slot: object) -> None:
        with self._lock:
            if task := self._tasks.get(slot):
                task.cancellation.request()

    def cancel_all(self) -> None:
        with self._lock:
            for task in self._tasks.values():
                task.cancellation.request()


def as_input_error(error: BaseException) -> InputError:
    """Return any exception as one that can be shown to the user."""
    if isinstance(error, InputError):
        return error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return InputError(inert(f"ncutui itself failed, at {place}: {type(error).__name__}: {error}"))


def _perform(task: Task[Result], work: Callable[[Cancellation], Result]) -> None:
    try:
        task.result = work(task.cancellation)
    except Cancelled:
        task.cancellation.request()
    except BaseException as error:
        task.error = as_input_error(error)
