"""Reads a session's reports on a worker, and goes on reading as they grow."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ..cancellation import Cancellation, Cancelled
from ..errors import InputError
from ..readers import open_report
from .remote_growth import RemoteGrowth
from .run_reader import RunReader
from .settings import Settings
from .state import State
from .workers import as_input_error

if TYPE_CHECKING:
    from ..profiling import Run, Status

POLL_SECONDS = 0.25
_FIRST_ROWS_SECONDS = 0.02


class Follower:
    """A session's reading loop. There is just one, so that no reader is ever used by two threads."""

    def __init__(
        self, state: State, run: "Run | None", settings: Settings, on_error: Callable[[InputError], object]
    ) -> None:
        self._state = state
        self._run = run
        self._settings = settings
        self._on_error = on_error
        self._remote_growth = RemoteGrowth()
        self._was_running = False
        """Whether the profiler was at work when this round of reading began."""
        self._opened: set[Path] = set()

    def follow(self, cancellation: Cancellation) -> None:
        """Read until cancelled."""
        readers_changed = self._state.readers_changed
        while not cancellation.is_requested:
            readers_changed.clear()
            self._catch_up(self._state.readers, cancellation)
            self._remote_growth.look(self._state.readers[0])
            readers_changed.wait(POLL_SECONDS)

    def _catch_up(self, readers: list[RunReader], cancellation: Cancellation) -> None:
        """Read all that the reports hold now, unless the readers are replaced first."""
        self._was_running = _is_running(self._status())
        self._open_reports_of_run(readers[0])
        for reader in readers:
            try:
                self._read(reader, readers, cancellation)
            except Cancelled:
                raise
            except BaseException as error:  # The rows so far, and the other runs, are still worth showing.
                reader.note_error(as_input_error(error))
            if self._state.readers_changed.is_set():
                return
        self._publish(readers, cancellation, is_loading=self._was_running)

    def _read(self, reader: RunReader, readers: list[RunReader], cancellation: Cancellation) -> None:
        """Read one run, and publish the rows now and then."""
        due = time.monotonic() + _FIRST_ROWS_SECONDS
        for row in reader.read_for_a_screen():
            cancellation.check()
            if self._state.readers_changed.is_set():
                return
            if row is None or time.monotonic() > due:
                self._publish(readers, cancellation, is_loading=True)
                due = time.monotonic() + POLL_SECONDS

    def _publish(self, readers: list[RunReader], cancellation: Cancellation, *, is_loading: bool) -> None:
        """Publish the rows. A filter that fails on one of them is dropped, as the rows matter more."""
        status = self._status()
        if self._was_running and not _is_running(status):  # It is not called finished before its report is read.
            status = self._state.snapshot.run_status
        query = self._state.choices.query
        try:
            self._state.take_rows(readers, status, cancellation, is_loading=is_loading)
        except InputError as error:
            self._on_error(error)
            self._state.drop_filter(query)  # The rows follow the next time.

    def _status(self) -> "Status | None":
        if self._run is None:
            return None
        status = self._run.status()
        return status._replace(elapsed=int(status.elapsed))  # Or every look at the clock would be news.

    def _open_reports_of_run(self, current: RunReader) -> None:
        """Open each of the profiler's reports, once it can be read."""
        run = self._run
        if run is None or (self._was_running and not run.grows):
            return
        for path in run.report_paths():
            if path in self._opened:
                continue
            try:
                report = open_report(str(path), decimal=self._settings.decimal)
            except InputError as error:
                if not self._was_running:  # Until then it may just not have been written yet.
                    current.note_error(error)
            else:
                report.remote = run.original_of(path)
                current.add_report(report)
                self._opened.add(path)


def _is_running(status: "Status | None") -> bool:
    return status is not None and status.is_going
