"""The app: which sessions are open, and the ways from one to another."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.filter import LineFilter
from textual.screen import ModalScreen

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.hosts.transfer import Transfer
from ncutui.model import Contents
from ncutui.model.text import inert
from ncutui.session import Session
from ncutui.session.opening import Opened
from ncutui.session.workers import as_input_error

from .frame.messages import Messenger
from .frame.shell import Shell
from .overview.screen import OverviewScreen
from .picker import Picker
from .widgets.workarounds import AsciiFilter, with_terminal

if TYPE_CHECKING:
    from ncutui.profiling import Request, Run
    from ncutui.session.trace_zoom import TraceZoom


class Explorer(Shell):
    """The whole app. It imports later screens and the profiling code on first use, to keep the first frame quick."""

    CSS_PATH = "explorer.tcss"
    TITLE = "ncutui"
    ENABLE_COMMAND_PALETTE = False  # Ours is the same chooser as everywhere else.
    ALLOW_SELECT = False

    def __init__(self, first: Session, *, ascii_only: bool = False) -> None:
        super().__init__()
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self._first = first
        self._sessions: list[Session] = []
        """One for each overview on the screen stack: zooming in on a kernel opens another."""
        self._zoomed_from: dict[Session, Session] = {}
        """For a session that profiles a launch of a trace, the trace's."""
        self._results: deque[Callable[[], Awaitable[None]]] = deque()
        """How to show what workers have opened or prepared."""
        self._starting = Cancellation()
        """Gives up the run that is being prepared, as the user has gone elsewhere."""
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
        self._starting.request()
        while not isinstance(self.screen, OverviewScreen):
            self.pop_screen()
        self.pop_screen()
        session = self._sessions.pop()
        session.close()
        if trace := self._zoomed_from.pop(session, None):
            self._bring_counters_back(session, trace)

    async def _show_session(self, session: Session) -> None:
        self._starting.request()
        self._sessions.append(session)
        session.pair_lone_kernels()
        await self.push_screen(OverviewScreen(session))
        session.follow(Messenger(self))

    def _hand_over(self, show: Callable[[], Awaitable[None]]) -> None:
        """Have a worker's result shown. Any thread may call this."""
        self._results.append(show)
        self.call_later(self._show_results)

    async def _show_results(self) -> None:
        while self._results:
            with self.showing_errors():
                await self._results.popleft()()

    # Opening a report

    async def pick_report(self, folder: Path = Path()) -> None:
        profile = partial(self.ask_to_profile, self._sessions[-1])
        picker = Picker(folder, open_file=self._open_file, browse=self.pick_report, profile=profile)
        await self.push_screen(picker.dialog())

    async def _open_file(self, path: Path) -> None:
        session = self._sessions[-1]

        def open_reports(cancellation: Cancellation) -> None:
            transfer = Transfer(cancellation=cancellation, may_prompt=False)
            self._hand_over(partial(self._show_opened, session.open_reports([str(path)], transfer)))

        self.attempt(session, "open", f"opening {inert(str(path))}", open_reports)
        await self._show_results()  # If it was quick, before the next key.

    async def _show_opened(self, opened: Opened) -> None:
        current = self._sessions[-1]
        session = Session(beside=current)
        session.set_reports(*opened)
        if current.snapshot.is_blank:
            self.close_session()
        await self._show_session(session)

    # Profiling

    async def ask_to_profile(self, session: Session, *, as_baseline: bool = False) -> None:
        """Open the form for a run that takes the session's place, and may keep it `as_baseline`."""
        from ncutui.session.requests import last_request

        from .profile.form import ProfileForm

        self._starting.request()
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
            await self._start(session, session.run.request, self._show_zoom, lambda: zoom_request(session, row))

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

        async def show(session: Session) -> None:
            zoom.session.traced_program = program
            self._zoomed_from[session] = zoom.session
            await self._show_zoom(session)

        await self._start(zoom.session, program, show, lambda: zoom.request(program))

    async def _show_zoom(self, session: Session) -> None:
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
        async def show(session: Session) -> None:
            if as_baseline:
                session.inherit_baseline(previous)
            self.close_session()
            await self._show_session(session)

        await self._start(previous, request, show)

    async def _start(
        self,
        beside: Session,
        request: "Request",
        show: Callable[[Session], Awaitable[None]],
        derive: "Callable[[], Request] | None" = None,
    ) -> None:
        """Start a run in a new session, and `show` that. `derive` makes the request into the one that is run.

        A worker prepares it, as that asks much of its host.
        """
        from .profile.form import ProfileForm

        beside.check_can_run()
        self._ask_for_passwords(request)
        form = self.screen if isinstance(self.screen, ProfileForm) else None

        async def start(run: "Run", cancellation: Cancellation) -> None:
            if cancellation.is_requested:
                self._sessions[-1].submit(f"dropping {run.report_path}", "", lambda _: run.close())
                return
            try:
                await show(beside.profiling(run))
            except InputError as error:
                await fail(error, cancellation)

        async def fail(error: InputError, cancellation: Cancellation) -> None:
            if form and form is self.screen:
                form.show_error(error)
            elif not cancellation.is_requested:
                raise error

        def prepare(cancellation: Cancellation) -> None:
            try:
                run = beside.prepare_run(derive() if derive else request, cancellation)
            except Exception as error:
                cancellation.check()
                self._hand_over(partial(fail, as_input_error(error), cancellation))
            else:
                self._hand_over(partial(start, run, cancellation))

        label = f"starting on {inert(request.host.name)}" if request.host.name else "starting the run"
        self._starting.request()
        self._starting = self.attempt(beside, "start", label, prepare)
        if form:
            form.show_wait(label, self._starting)
        await self._show_results()  # If it was quick, before the next key.

    def _ask_for_passwords(self, request: "Request") -> None:
        """Step aside for ssh or sudo, if either may have to ask."""
        from ncutui.profiling import ask_for_password, log_in, needs_password

        if not request.host.is_logged_in:
            with_terminal(self, partial(log_in, request.host))
        if needs_password(request):
            with_terminal(self, partial(ask_for_password, request))
