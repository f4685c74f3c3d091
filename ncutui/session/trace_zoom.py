"""The way from a launch of a trace to ncu, and back with its counters."""

from dataclasses import replace
from pathlib import PurePosixPath

from ..analysis.summary.rows import LaunchRow
from ..hosts.paths import host_named
from ..profiling import NcuRequest, request_from
from ..profiling.from_trace import check_can_zoom, lookalikes_before, without_choice_of_launch, zoom_from_trace
from .session import Session


class TraceZoom:
    """One launch to profile, of the trace that a session has open."""

    def __init__(self, session: Session, row: LaunchRow) -> None:
        """Raises InputError if ncu cannot profile the launch."""
        self.session = session
        self._remote = row.report.remote
        self._launch = row.report.launch(row.id)
        check_can_zoom(self._launch)
        self._skip = lookalikes_before(self._launch, row.report.launches())

    def suggestion(self) -> NcuRequest | None:
        """Return the program that the user last gave, or else a guess from the open files, which anyone may write."""
        if self.session.traced_program:
            return self.session.traced_program
        guess = self._guessed_program()
        if not self._remote:
            return guess
        guess = guess or NcuRequest(())
        folder = guess.folder or str(PurePosixPath(self._remote.path).parent)
        return replace(guess, host=host_named(self._remote.host), folder=folder)

    def _guessed_program(self) -> NcuRequest | None:
        for report in self.session.snapshot.summary.joined:
            if request := request_from(report.session):
                return replace(without_choice_of_launch(request), preset="full")
        outermost = self._launch.stack[-1] if self._launch.stack else None
        if outermost and outermost.function == "<module>" and outermost.file.endswith(".py"):
            return NcuRequest(("python", outermost.file))
        return None

    def request(self, program: NcuRequest) -> NcuRequest:
        """Return the request that runs the program, and profiles only this launch."""
        return zoom_from_trace(program, self._launch, self._skip)
