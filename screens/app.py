"""The app: which explorations are open, and the threads that feed their screens."""

import asyncio
import signal
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.filter import LineFilter
from textual.message import Message
from textual.worker import get_current_worker

from ncutui.analysis.engine.rulebook import RuleBook
from ncutui.analysis.summary.query import Query, parse_query
from ncutui.errors import InputError
from ncutui.model import Report
from ncutui.session.workspace import Workspace

from .exploration import Exploration
from .follower import Follower
from .frame.base import ExplorerScreen
from .listings import Listings
from .overview.screen import OverviewScreen
from .picker import choices_in, typed_choice
from .runs import Runs
from .widgets.dialogs import Chooser
from .widgets.workarounds import AsciiFilter, LineInput


class RowsChanged(Message):
    def can_replace(self, message: Message) -> bool:
        return isinstance(message, RowsChanged)


class ListingReady(Message):
    pass


class Explorer(App[None]):
    CSS_PATH = "explorer.tcss"
    TITLE = "ncutui"
    ENABLE_COMMAND_PALETTE = False  # Ours is the same chooser as everywhere else.
    ALLOW_SELECT = False

    def __init__(self, first: Exploration, open_report: Callable[[str], Report], *, ascii_only: bool = False) -> None:
        super().__init__(ansi_color=True)
        self.theme, self.animation_level = "ansi-dark", "none"
        self.listings = Listings(lambda: self.post_message(ListingReady()))
        self.runs = Runs(self)
        self._first = first
        self._open_report = open_report
        self._ascii = [AsciiFilter()] if ascii_only else []
        self._followers: dict[Exploration, Follower] = {}
        """One for each overview on the screen stack: zooming in on a kernel opens another."""
        self._awaiting_outcome: set[Exploration] = set()

    async def on_mount(self) -> None:
        for number in (signal.SIGHUP, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, partial(self.exit, return_code=128 + number))
        await self.open_exploration(self._first)
        if not (self._first.workspace.reports or self._first.run):
            await self.pick_report()

    def shut_down(self) -> None:
        """Call it when the app has ended, however it ended."""
        self.listings.forget()
        self._first.workspace.disassembler.stop()
        for follower in self._followers.values():
            follower.stop()
        self.runs.close()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    # Errors end as a message on the screen.

    async def on_event(self, event: events.Event) -> None:
        is_new_key = isinstance(event, events.Key) and not event.is_forwarded
        if is_new_key and isinstance(self.screen, ExplorerScreen):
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
        """For work that no key started."""

        def guard() -> None:
            try:
                work()
            except InputError as error:
                self._complain(error)

        return guard

    def _complain(self, error: InputError) -> None:
        message = str(error)
        screen = next(screen for screen in reversed(self.screen_stack) if isinstance(screen, ExplorerScreen))
        screen.say(message, is_error=True)

    # News from the threads.

    def on_rows_changed(self) -> None:
        for exploration in self._followers:
            self.guarded(exploration.take_new_rows)()
        self._update_screen()
        screen = self.screen
        if (
            isinstance(screen, ExplorerScreen)
            and screen.exploration in self._awaiting_outcome
            and not screen.exploration.is_loading
        ):
            self._awaiting_outcome.remove(screen.exploration)
            if isinstance(screen, OverviewScreen):
                screen.show_outcome()

    def on_listing_ready(self) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, ExplorerScreen):
                self.guarded(screen.show_listing)()

    def _update_screen(self) -> None:
        """A screen that is covered by another catches up when it comes back."""
        screens = [screen for screen in self.screen_stack if isinstance(screen, ExplorerScreen)]
        if screens:
            self.guarded(screens[-1].update)()

    # Explorations.

    @property
    def can_go_back(self) -> bool:
        return len(self._followers) > 1

    async def open_exploration(self, exploration: Exploration) -> None:
        if exploration.run:
            self._awaiting_outcome.add(exploration)
            self.runs.start(exploration.run)
        follower = self._new_follower(exploration)
        await self.push_screen(OverviewScreen(exploration))
        follower.start()

    def _new_follower(self, exploration: Exploration) -> Follower:
        follower = Follower(exploration, self._open_report, lambda: self.post_message(RowsChanged()))
        self._followers[exploration] = follower
        return follower

    def close_exploration(self) -> None:
        exploration, follower = self._followers.popitem()
        follower.stop()
        if exploration.run:
            exploration.run.stop()
        while not isinstance(self.screen, OverviewScreen):
            self.pop_screen()
        self.pop_screen()

    def new_workspace(self, *reports: Report) -> Workspace:
        return next(reversed(self._followers), self._first).workspace.sibling(reports)

    async def pick_report(self, folder: Path = Path()) -> None:
        current = next(reversed(self._followers))

        async def open_file(path: Path) -> None:
            opened = Exploration(self.new_workspace(self._open_report(str(path))))
            if not (current.workspace.reports or current.run):
                self.close_exploration()
            await self.open_exploration(opened)

        choices = choices_in(folder, open_file, self.pick_report, partial(self.runs.ask, current))
        typed = partial(typed_choice, folder, open_file, self.pick_report)
        await self.push_screen(Chooser("Open: choose, or type a path", choices, typed))

    def set_filter(self, exploration: Exploration, text: str) -> None:
        query = parse_query(text)
        self.workers.cancel_group(self, "filter")
        if query.metrics:
            self.run_worker(partial(self._read_then_filter, exploration, text, query), thread=True, group="filter")
        elif text.strip() != exploration.filter_text:
            self._apply_filter(exploration, text, query)

    def _read_then_filter(self, exploration: Exploration, text: str, query: Query) -> None:
        """On a thread: a raw metric has to be read from every launch."""
        worker, workspace = get_current_worker(), exploration.workspace
        for row in workspace.rows:
            if worker.is_cancelled:
                return
            try:
                for name in query.metrics:
                    workspace.metric(row, name)
            except InputError as error:
                self.call_from_thread(self._complain, error)
                return
        if not worker.is_cancelled:
            self.call_from_thread(self._apply_filter, exploration, text, query)

    def _apply_filter(self, exploration: Exploration, text: str, query: Query) -> None:
        exploration.filter_text, exploration.query = text.strip(), query
        self.guarded(exploration.refresh)()
        self._update_screen()

    def reload_rules(self, exploration: Exploration) -> None:
        rules = RuleBook(exploration.workspace.rules.paths)
        self._followers[exploration].stop()
        self.listings.forget()
        exploration.workspace = exploration.workspace.with_rules(rules)
        if exploration.baseline:
            exploration.baseline = exploration.baseline.with_rules(rules)
        exploration.pinned, exploration.is_loading = None, True
        self._new_follower(exploration).start()
