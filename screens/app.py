"""The app: which sessions are open, and the ways from one to another."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.filter import LineFilter

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.hosts.transfer import Transfer
from ncutui.model.text import inert
from ncutui.session import Session

from .frame.shell import Messenger, Shell
from .overview.screen import OverviewScreen
from .picker import choices_in, typed_choice
from .widgets.dialogs import Chooser
from .widgets.workarounds import AsciiFilter, with_terminal

if TYPE_CHECKING:
    from ncutui.profiling import Request, Run


class Explorer(Shell):
    """Later screens, and the profiling code, are imported on first use to keep the first frame quick."""

    CSS_PATH = "explorer.tcss"
    TITLE = "ncutui"
    ENABLE_COMMAND_PALETTE = False  # Ours is the same chooser as everywhere else.
    ALLOW_SELECT = False

    def __init__(self, first: Session, *, ascii_only: bool = False) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self._first = first
        self._sessions: list[Session] = []
        """One for each overview on the screen stack: zooming in on a kernel opens another."""
        self._ascii = [AsciiFilter()] if ascii_only else []

    async def on_mount(self) -> None:  # type: ignore[override]  # Textual calls both handlers.
        await self._show_session(self._first)
        if _is_blank(self._first):
            await self.pick_report()

    def shut_down(self) -> None:
        """Close every session. Call it when the app has ended, however it ended."""
        for session in (self._first, *self._sessions):
            session.close()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    async def show_source(self, session: Session, row: LaunchRow) -> None:
        from .source.screen import SourceScreen

        await self.push_screen(SourceScreen(session, row))

    # Sessions

    @property
    def can_go_back(self) -> bool:
        return len(self._sessions) > 1

    def close_session(self) -> None:
        while not isinstance(self.screen, OverviewScreen):
            self.pop_screen()
        self.pop_screen()
        self._sessions.pop().close()

    async def _show_session(self, session: Session) -> None:
        self._sessions.append(session)
        await self.push_screen(OverviewScreen(session))
        session.follow(Messenger(self))

    # Opening a report

    async def pick_report(self, folder: Path = Path()) -> None:
        profile = partial(self.ask_to_profile, self._sessions[-1])
        choices = choices_in(folder, self._open_file, self.pick_report, profile)
        typed = partial(typed_choice, folder, self._open_file, self.pick_report)
        await self.push_screen(Chooser("Open: choose, or type a path", choices, typed))

    async def _open_file(self, path: Path) -> None:
        current = self._sessions[-1]
        opened: list[Session] = []

        async def show() -> None:
            if opened:
                session = opened.pop()
                if _is_blank(self._sessions[-1]):
                    self.close_session()
                await self._show_session(session)

        def open_session(cancellation: Cancellation) -> None:
            session = Session(beside=current)
            try:
                session.open([str(path)], Transfer(cancellation=cancellation, may_prompt=False))
            except BaseException:
                session.close()
                raise
            opened.append(session)
            self.call_later(show)

        self.attempt(current, "open", f"opening {inert(str(path))}", open_session)
        await show()  # If it was quick, before the next key.

    # Profiling

    async def ask_to_profile(self, session: Session, *, against_it: bool = False) -> None:
        from ncutui.profiling import request_from

        from .profile.form import ProfileForm

        request = None
        if session.run:
            request = session.run.request
        elif reports := session.snapshot.summary.reports:
            request = request_from(reports[0].session)
        await self.push_screen(ProfileForm(request, partial(self._run_instead, session, against_it=against_it)))

    async def rerun(self, session: Session) -> None:
        if session.run:
            await self._run_instead(session, session.run.request, against_it=True)
        else:  # A report may come from anyone, so the user sees its command before it is run.
            await self.ask_to_profile(session, against_it=True)

    async def zoom(self, session: Session, row: LaunchRow) -> None:
        from ncutui.profiling import zoom

        assert session.run
        all_rows = session.snapshot.summary.all_rows
        occurrence = sum(other.full_name == row.full_name and other.id < row.id for other in all_rows)
        run = self._prepare_run(session, zoom(session.run.request, row.launch(), occurrence))
        await self._show_session(session.profiling(run))

    async def _run_instead(self, previous: Session, request: "Request", *, against_it: bool) -> None:
        session = previous.profiling(self._prepare_run(previous, request))
        if against_it:
            session.inherit_baseline(previous)
        self.close_session()
        await self._show_session(session)

    def _prepare_run(self, session: Session, request: "Request") -> "Run":
        from ncutui.profiling import Run, ask_for_password, needs_password

        session.check_can_run()
        if needs_password(request):
            with_terminal(self, partial(ask_for_password, request))
        return Run(request)


def _is_blank(session: Session) -> bool:
    return not (session.snapshot.summary.reports or session.run)
