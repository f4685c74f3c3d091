"""The app as its screens see it: it carries news from sessions to them, and leads from one screen to another."""

import asyncio
import signal
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.session import Listener, Session
from ncutui.session.workers import Result, Task

from ..widgets.workarounds import LineInput

PATIENCE_SECONDS = 0.3
"""How long a key waits for its work, so that keys typed after it meet the result. Slower work goes on by itself."""

_SLOW_WORK_POLL_SECONDS = 0.5


class SessionScreen(Screen[None]):
    """A screen that shows a session."""

    def update(self) -> None:
        """Show the session's newest snapshot."""

    def update_notices(self) -> None:
        """Show what the user is waiting for."""

    def show_inspection(self) -> None:
        """A listing or an assessment has become ready."""

    def say(self, message: str, *, is_error: bool = False) -> None:
        """Show a message until the next key."""


class SnapshotChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, SnapshotChanged)


class InspectionReady(Message):
    pass


class WorkerFailed(Message):
    def __init__(self, error: InputError) -> None:
        super().__init__()
        self.error = error


class Messenger(Listener):
    """Turns news from a session's threads into messages for the event loop."""

    def __init__(self, app: App[None]) -> None:
        self._app = app

    def on_snapshot(self) -> None:
        self._app.post_message(SnapshotChanged())

    def on_inspection(self) -> None:
        self._app.post_message(InspectionReady())

    def on_error(self, error: InputError) -> None:
        self._app.post_message(WorkerFailed(error))


class Shell(App[None]):
    # Where the keys of every screen lead. `Explorer` provides these, as it knows all the screens.

    async def show_source(self, session: Session, row: LaunchRow) -> None:
        raise NotImplementedError

    async def pick_report(self) -> None:
        raise NotImplementedError

    async def ask_to_profile(self, session: Session) -> None:
        raise NotImplementedError

    async def rerun(self, session: Session) -> None:
        raise NotImplementedError

    async def zoom(self, session: Session, row: LaunchRow) -> None:
        raise NotImplementedError

    def close_session(self) -> None:
        raise NotImplementedError

    @property
    def can_go_back(self) -> bool:
        """Whether another session lies under the current one."""
        raise NotImplementedError

    # Work and news

    def on_mount(self) -> None:
        for number in (signal.SIGHUP, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))
        self.set_interval(_SLOW_WORK_POLL_SECONDS, self._update_notices)

    def attempt(self, session: Session, slot: str, label: str, work: Callable[[Cancellation], Result]) -> Task[Result]:
        """Give work to the session, and show the result at once if it is quick."""
        task = session.submit(slot, label, work)
        task.ended.wait(PATIENCE_SECONDS)
        self.on_snapshot_changed()
        return task

    def on_snapshot_changed(self) -> None:
        for screen in self._session_screens[-1:]:  # One that is covered catches up when it comes back.
            self.guarded(screen.update)()

    def on_inspection_ready(self) -> None:
        for screen in self._session_screens:
            self.guarded(screen.show_inspection)()

    def on_worker_failed(self, message: WorkerFailed) -> None:
        self._complain(message.error)

    # Errors end as a message on the screen.

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if is_new_key and isinstance(self.screen, SessionScreen):
            self.screen.say("")
        await super().on_event(event)
        if is_new_key and self.is_running and isinstance(self.focused, LineInput):
            await self.focused.catch_up()

    async def run_action(
        self, action: Any, default_namespace: DOMNode | None = None, namespaces: Mapping[str, DOMNode] | None = None
    ) -> bool:
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except InputError as error:
            self._complain(error)
            return True

    def guarded(self, work: Callable[[], object]) -> Callable[[], None]:
        """Return the work with its errors shown as a key's are."""

        def guard() -> None:
            try:
                work()
            except InputError as error:
                self._complain(error)

        return guard

    def _complain(self, error: InputError) -> None:
        for screen in self._session_screens[-1:]:
            screen.say(str(error), is_error=True)

    def _update_notices(self) -> None:
        for screen in self._session_screens[-1:]:
            screen.update_notices()

    @property
    def _session_screens(self) -> list[SessionScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, SessionScreen)]
