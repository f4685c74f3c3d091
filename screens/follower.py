"""Reads an exploration's reports on a thread, and goes on reading as they grow."""

import threading
import time
from collections.abc import Callable

from ncutui.errors import InputError
from ncutui.model import Report
from ncutui.session.workspace import Workspace

from .exploration import Exploration

POLL_SECONDS = 0.25
_FIRST_ROWS_SECONDS = 0.02


class Follower(threading.Thread):
    def __init__(
        self, exploration: Exploration, open_report: Callable[[str], Report], notify: Callable[[], object]
    ) -> None:
        """`notify` is called, on this thread, when there is something new to show."""
        super().__init__(name="follower", daemon=True)
        self._exploration = exploration
        self._open_report = open_report
        self._notify = notify
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()
        if self.is_alive():
            self.join(timeout=1)

    def run(self) -> None:
        exploration, told = self._exploration, None
        while not self._stopping.is_set():
            was_running = exploration.is_running
            self._open_run_report(was_running)
            for workspace in filter(None, (exploration.workspace, exploration.baseline)):
                self._read(workspace)
            exploration.is_loading = was_running
            if told != (news := self._news()):
                told = news
                self._notify()
            self._stopping.wait(POLL_SECONDS)

    def _read(self, workspace: Workspace) -> None:
        due = time.monotonic() + _FIRST_ROWS_SECONDS
        try:
            for row in workspace.read():
                for name in self._exploration.query.metrics:  # So that the filter need not read while keys wait.
                    workspace.metric(row, name)
                if self._stopping.is_set():
                    return
                if time.monotonic() > due:
                    self._notify()
                    due = time.monotonic() + POLL_SECONDS
        except InputError as error:
            self._fail(error)

    def _open_run_report(self, is_running: bool) -> None:
        run, workspace = self._exploration.run, self._exploration.workspace
        if run is None or workspace.reports or (is_running and not run.grows) or not run.report_path.exists():
            return
        try:
            workspace.reports.append(self._open_report(str(run.report_path)))
        except InputError as error:
            if not is_running:  # Until then it may just not have been written yet.
                self._fail(error)

    def _fail(self, error: InputError) -> None:
        if str(error) not in self._exploration.errors:
            self._exploration.workspace.errors.append(str(error))

    def _news(self) -> object:
        exploration = self._exploration
        status = exploration.run.status() if exploration.run else None
        return (
            [len(workspace.rows) for workspace in filter(None, (exploration.workspace, exploration.baseline))],
            exploration.is_loading,
            exploration.warnings,
            status and status._replace(elapsed=int(status.elapsed)),
        )
