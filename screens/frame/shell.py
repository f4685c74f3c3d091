"""The app as its screens see it: it carries news from sessions to them, and leads from one screen to another."""

import asyncio
import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from ncutui.analysis.summary.rows import LaunchRow
from ncutui.cancellation import Cancellation
from ncutui.errors import InputError
from ncutui.session import Session
from ncutui.session.workers import Work
from ncutui.signal_handlers import handlers_replaced

from ..widgets.keys import Task, key
from ..widgets.workarounds import LineInput, with_terminal
from .messages import WorkerFailed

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

    def clear_message(self) -> None:
        """A key has been pressed."""


class Shell(App[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("ctrl+z", "suspend_process", "Suspend; fg comes back", task=Task.GENERAL)
    ]

    def __init__(self) -> None:
        super().__init__(ansi_color=True)
        self._until_the_end = ExitStack()

    # The ways from one session to another. `Explorer` provides these, as it holds the sessions.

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

    def on_load(self) -> None:
        """Take the signals before the terminal is taken, so that it is always given back."""
        loop = asyncio.get_running_loop()

        def end(number: int, _frame: object = None) -> None:
            loop.call_soon_threadsafe(partial(self.exit, return_code=128 + number))

        for number in (signal.SIGHUP, signal.SIGTERM):
            loop.add_signal_handler(number, end, number)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            # Not through the loop, which would then also hear of a Ctrl-C that is meant for the editor.
            self._until_the_end.enter_context(handlers_replaced({signal.SIGINT: end}))

    def on_unmount(self) -> None:
        self._until_the_end.close()

    def action_suspend_process(self) -> None:
        """Stop the whole job, as a terminal does. The shell may be waiting for a wrapper of ours, such as `uv run`."""
        with_terminal(self, partial(os.killpg, os.getpgrp(), signal.SIGTSTP))

    def on_ready(self) -> None:
        self.set_interval(_SLOW_WORK_POLL_SECONDS, self._update_notices)

    def attempt(self, session: Session, slot: str, label: str, work: Work) -> Cancellation:
        """Give work to the session, and show the result at once if it is quick. Return the way to give it up."""
        task = session.submit(slot, label, work)
        task.ended.wait(PATIENCE_SECONDS)
        self.on_snapshot_changed()
        return task.cancellation

    def on_snapshot_changed(self) -> None:
        if screen := self._top_session_screen:  # One that is covered catches up when it comes back.
            with self.showing_errors():
                screen.update()

    def on_inspection_ready(self) -> None:
        for screen in self._session_screens:
            with self.showing_errors():
                screen.show_inspection()

    def _update_notices(self) -> None:
        if screen := self._top_session_screen:
            screen.update_notices()

    # An error ends as a message on the screen, which the next key clears.

    def on_worker_failed(self, message: WorkerFailed) -> None:
        self._show_error(message.error)

    async def run_action(
        self, action: Any, default_namespace: DOMNode | None = None, namespaces: Mapping[str, DOMNode] | None = None
    ) -> bool:
        with self.showing_errors():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Guard a block that reads a report, which may have been overwritten. Actions are guarded already."""
        try:
            yield
        except InputError as error:
            self._show_error(error)

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if is_new_key and isinstance(self.screen, SessionScreen):
            self.screen.clear_message()
        await super().on_event(event)
        if is_new_key and self.is_running and isinstance(self.focused, LineInput):
            await self.focused.catch_up()

    def _show_error(self, error: InputError) -> None:
        if screen := self._top_session_screen:
            screen.say(str(error), is_error=True)

    @property
    def _session_screens(self) -> list[SessionScreen]:
        return [screen for screen in self.screen_stack if isinstance(screen, SessionScreen)]

    @property
    def _top_session_screen(self) -> SessionScreen | None:
        """The screen that is in view, though a dialog may lie over it."""
        return next(reversed(self._session_screens), None)
