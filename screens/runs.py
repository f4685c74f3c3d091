"""Starts profiling runs from the explorer, one at a time."""

from functools import partial
from typing import TYPE_CHECKING

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.errors import InputError

from .exploration import Exploration
from .widgets.workarounds import with_terminal

if TYPE_CHECKING:
    from ncutui.profiling import Request, Run

    from .app import Explorer


class Runs:
    """It imports the profiling code on first use, to keep the first frame quick."""

    def __init__(self, app: "Explorer") -> None:
        self._app = app
        self.started: list[Run] = []

    def start(self, run: "Run") -> None:
        self.started.append(run)
        run.start()

    def close(self) -> None:
        for run in self.started:
            run.close()

    async def ask(self, exploration: Exploration, *, against_it: bool = False) -> None:
        from ncutui.profiling import request_from

        from .profile.form import ProfileForm

        reports = exploration.workspace.reports
        request = exploration.run.request if exploration.run else request_from(reports[0].session) if reports else None
        await self._app.push_screen(ProfileForm(request, partial(self._replace, exploration, against_it=against_it)))

    async def repeat(self, exploration: Exploration) -> None:
        if exploration.run:
            await self._replace(exploration, exploration.run.request, against_it=True)
        else:  # A report may come from anyone, so the user sees its command before it is run.
            await self.ask(exploration, against_it=True)

    async def zoom(self, exploration: Exploration, row: LaunchRow) -> None:
        from ncutui.profiling import zoom

        assert exploration.run
        occurrence = sum(other.full_name == row.full_name and other.id < row.id for other in exploration.workspace.rows)
        run = self._prepare(zoom(exploration.run.request, row.report.launch(row.id), occurrence))
        await self._app.open_exploration(Exploration(self._app.new_workspace(), run=run))

    async def _replace(self, previous: Exploration, request: "Request", *, against_it: bool) -> None:
        run = self._prepare(request)
        baseline = (previous.workspace if previous.workspace.rows else previous.baseline) if against_it else None
        exploration = Exploration(self._app.new_workspace(), baseline, run, chosen_pairs=previous.chosen_pairs)
        self._app.close_exploration()
        await self._app.open_exploration(exploration)

    def _prepare(self, request: "Request") -> "Run":
        from ncutui.profiling import Run, ask_for_password, needs_password

        if any(run.status().phase != "finished" for run in self.started):
            raise InputError("a run is still going; x stops it")
        if needs_password(request):
            with_terminal(self._app, partial(ask_for_password, request))
        return Run(request)
