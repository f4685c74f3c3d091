"""Reads a session's reports on a worker, and goes on reading as they grow."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..analysis.summary.summary import Summary
from ..cancellation import Cancellation
from ..errors import InputError
from ..readers import open_report
from .reading import Reading
from .settings import Settings

if TYPE_CHECKING:
    from ..profiling import Run, Status

POLL_SECONDS = 0.25
_FIRST_ROWS_SECONDS = 0.02


class News(NamedTuple):
    runs: Sequence[Summary]
    """The current run, and then its baselines."""
    is_loading: bool
    run_status: "Status | None" = None


class Follower:
    def __init__(
        self, readings: Sequence[Reading], run: "Run | None", settings: Settings, publish: Callable[[News], None]
    ) -> None:
        self._readings = readings
        self._run = run
        self._settings = settings
        self._publish = publish
        self._last_news: News | None = None

    def follow(self, cancellation: Cancellation) -> None:
        """Read until cancelled."""
        while True:
            # Taken before reading, so that a run is not called finished before its last launches show.
            status = self._status()
            is_running = status is not None and status.phase != "finished"
            self._open_report_of_run(is_running)
            for reading in self._readings:
                self._read(reading, status, cancellation)
            self._tell(status, is_loading=is_running)
            time.sleep(POLL_SECONDS)
            cancellation.check()

    def _status(self) -> "Status | None":
        if self._run is None:
            return None
        status = self._run.status()
        return status._replace(elapsed=int(status.elapsed))  # Or every look at the clock would be news.

    def _read(self, reading: Reading, status: "Status | None", cancellation: Cancellation) -> None:
        due = time.monotonic() + _FIRST_ROWS_SECONDS
        try:
            for _ in reading.read(cancellation=cancellation):
                if time.monotonic() > due:
                    self._tell(status, is_loading=True)
                    due = time.monotonic() + POLL_SECONDS
        except InputError as error:
            reading.note_error(error)

    def _open_report_of_run(self, is_running: bool) -> None:
        run = self._run
        current = self._readings[0]
        if run is None or current.reports or not run.report_path.exists():
            return
        if is_running and not run.grows:
            return
        try:
            current.reports.append(open_report(str(run.report_path), decimal=self._settings.decimal))
        except InputError as error:
            if not is_running:  # Until then it may just not have been written yet.
                current.note_error(error)

    def _tell(self, status: "Status | None", *, is_loading: bool) -> None:
        news = News([reading.summary() for reading in self._readings], is_loading, status)
        if news != self._last_news:
            self._last_news = news
            self._publish(news)
