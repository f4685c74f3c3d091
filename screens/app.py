"""The app: which sessions are open, and the ways from one to another."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.filter import LineFilter
from textual.screen import ModalScreen

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.hosts.transfer import Transfer
from ncutui.model import Contents
from ncutui.model.text import inert
from ncutui.session import Session
from ncutui.session.opening import Opened

from .frame.messages import Messenger
from .frame.shell import Shell
from .overview.screen import OverviewScreen
from .picker import Picker
from .widgets.workarounds import AsciiFilter, with_terminal

if TYPE_CHECKING:
    from ncutui.profiling import Request
    from ncutui.session.trace_zoom import TraceZoom


class Explorer(Shell):
    """The whole app. It imports later screens and the profiling code on first use, to keep the first frame quick."""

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
        self._zoomed_from: dict[Session, Session] = {}
        """For a session that profiles a launch of a trace, the trace's."""
        self._opened: deque[Opened] = deque()
        """Reports that a worker has opened, and that are not yet shown."""
        self._ascii = [AsciiFilter()] if ascii_only else []

    async def on_mount(self) -> None:
        await self._show_session(self._first)
        if self._first.snapshot.is_blank:
            await self.pick_report()

    def shut_down(self) -> None:
        """Close every session. Call it when the app has ended, however it ended."""
        for session in (self._first, *self._sessions):
            session.close()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    # Sessions

    @property
    def can_go_back(self) -> bool:
        return len(self._sessions) > 1

    def close_session(self) -> None:
        """Close the current session, and all its screens."""
        while not isinstance(self.screen, OverviewScreen):
            self.pop_screen()
        self.pop_screen()
        session = self._sessions.pop()
        session.close()
        if trace := self._zoomed_from.pop(session, None):
            self._bring_counters_back(session, trace)

    async def _show_session(self, session: Session) -> None:
        self._sessions.append(session)
        session.pair_lone_kernels()
        await self.push_screen(OverviewScreen(session))
        session.follow(Messenger(self))

    # Opening a report

    async def pick_report(self, folder: Path = Path()) -> None:
        profile = partial(self.ask_to_profile, self._sessions[-1])
        picker = Picker(folder, open_file=self._open_file, browse=self.pick_report, profile=profile)
        await self.push_screen(picker.dialog())

    async def _open_file(self, path: Path) -> None:
        session = self._sessions[-1]

        def open_reports(cancellation: Cancellation) -> None:
            transfer = Transfer(cancellation=cancellation, may_prompt=False)
            self._opened.append(session.open_reports([str(path)], transfer))
            self.call_later(self._show_opened)

        self.attempt(session, "open", f"opening {inert(str(path))}", open_reports)
        await self._show_opened()  # If it was quick, before the next key.

    async def _show_opened(self) -> None:
        if not self._opened:
            return
        current = self._sessions[-1]
        session = Session(beside=current)
        session.set_reports(*self._opened.popleft())
        if current.snapshot.is_blank:
            self.close_session()
        await self._show_session(session)

    # Profiling

    async def ask_to_profile(self, session: Session, *, as_baseline: bool = False) -> None:
        """Open the form for a run that takes the session's place, and may keep it `as_baseline`."""
        from ncutui.session.requests import last_request

        from .profile.form import ProfileForm

        start = partial(self._run_instead, session, as_baseline=as_baseline)
        request = last_request(session)
        is_from_report = request is not None and session.run is None
        await self.push_screen(ProfileForm(request, start, is_from_report=is_from_report))

    async def rerun(self, session: Session) -> None:
        if session.run:
            await self._run_instead(session, session.run.request, as_baseline=True)
        else:  # A report may come from anyone, so the user sees its command before it is run.
            await self.ask_to_profile(session, as_baseline=True)

    async def zoom(self, session: Session, row: LaunchRow) -> None:
        from ncutui.session.requests import zoom_request

        if Contents.HOST in row.report.contents:
            await self._zoom_from_trace(session, row)
        elif session.run:
            self._log_in(session.run.request)
            await self._show_session(self._start_run(session, zoom_request(session, row)))

    async def _zoom_from_trace(self, trace: Session, row: LaunchRow) -> None:
        """Profile a launch of a trace. Its program is asked for until ncu has once found a kernel there."""
        from ncutui.session.trace_zoom import TraceZoom

        from .profile.zoom_form import ZoomForm

        zoom = TraceZoom(trace, row)
        if trace.traced_program and trace.knows_traced_program:
            await self._start_zoom(zoom, trace.traced_program)
        else:
            trace.check_can_run()
            await self.push_screen(ZoomForm(zoom, partial(self._start_zoom, zoom)))

    async def _start_zoom(self, zoom: "TraceZoom", program: "Request") -> None:
        from ncutui.profiling import NcuRequest

        assert isinstance(program, NcuRequest)
        self._log_in(program)
        session = self._start_run(zoom.session, zoom.request(program))
        zoom.session.traced_program = program
        self._zoomed_from[session] = zoom.session
        if isinstance(self.screen, ModalScreen):
            self.pop_screen()
        await self._show_session(session)

    def _bring_counters_back(self, zoomed: Session, trace: Session) -> None:
        """Join what a zoom has measured to the trace that it started from."""
        trace.knows_traced_program = bool(zoomed.snapshot.summary.all_rows)
        if zoomed.run and trace.knows_traced_program:
            paths = list(map(str, zoomed.run.report_paths()))
            self.attempt(trace, f"joining {zoomed.run.report_path}", "", lambda _: trace.add_reports(paths))

    async def _run_instead(self, previous: Session, request: "Request", *, as_baseline: bool) -> None:
        session = self._start_run(previous, request)
        if as_baseline:
            session.inherit_baseline(previous)
        self.close_session()
        await self._show_session(session)

    def _log_in(self, request: "Request") -> None:
        from ncutui.profiling import log_in

        if not request.host.is_logged_in:
            with_terminal(self, partial(log_in, request.host))

    def _start_run(self, beside: Session, request: "Request") -> Session:
        """Return a new session in which the run has started. ssh or sudo may first ask for a password."""
        from ncutui.profiling import Run, ask_for_password, needs_password

        beside.check_can_run()
        self._log_in(request)
        if needs_password(request):
            with_terminal(self, partial(ask_for_password, request))
        return beside.profiling(Run(request))
