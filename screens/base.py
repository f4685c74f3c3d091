"""What the explorer's screens have in common: the bars around them, and the keys that work everywhere."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen

from ncutui.analysis.overview import LaunchRow
from ncutui.analysis.query import parse_query
from ncutui.errors import InputError
from ncutui.model.text import inert
from ncutui.render import style

from . import sharing, status
from .dialogs import Choice, Chooser, Reader
from .exploration import Exploration
from .help import help_page
from .keys import Action, available_actions, key
from .widgets.bars import Bar, Buttons, Paragraphs
from .widgets.prompt import Prompt
from .widgets.rows import RowList

if TYPE_CHECKING:
    from .app import Explorer

_MOST_NOTICE_LINES = 3


class ExplorerScreen(Screen[None]):
    if TYPE_CHECKING:
        app = getters.app(Explorer)

    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "back", "Come back", "back"),
        key("tab,shift+tab", "switch_pane", "Go to the other pane"),
        key("f", "filter", "Filter kernels", "filter"),
        key("slash", "search", "Search this pane", "search"),
        key("n", "next(1)", "Next match or mark"),
        key("N", "next(-1)", "Previous match or mark"),
        key("s", "source", "Show source and SASS", "source"),
        key("x", "stop", "Stop profiling", "stop"),
        key("L", "log", "Show the run's command and output", "log"),
        key("r", "rerun", "Build and profile again, against this run", "rerun"),
        key("z", "zoom", "Profile just this kernel in full", "zoom"),
        key("b", "pin", "Make this launch the baseline, or undo that", "baseline"),
        key("p", "profile", "Profile a program", "profile"),
        key("O", "open", "Open another report"),
        key("R", "reload_rules", "Reload the rules"),
        key("y", "copy", "Copy this pane"),
        key("Y", "save", "Save this pane as Markdown, CSV or SVG"),
        key("colon,ctrl+p", "palette", "Find a command"),
        key("q,ctrl+c", "app.quit", "Quit", "quit"),
        key("question_mark", "help", "Help", "help"),
    ]

    def __init__(self, exploration: Exploration) -> None:
        super().__init__()
        self.exploration = exploration
        self.searched = ""
        self._shown_revision = -1
        self._prompt: Prompt | None = None
        self._top, self._notices, self._message, self._footer = Bar(), Paragraphs(), Paragraphs(), Buttons("footer")

    # Screens provide these.

    def compose_panes(self) -> ComposeResult:
        raise NotImplementedError

    @property
    def panes(self) -> list[RowList]:
        """Those that can take the focus now, the main one first."""
        raise NotImplementedError

    @property
    def current_row(self) -> LaunchRow | None:
        raise NotImplementedError

    @property
    def heading(self) -> str:
        return self.exploration.headline

    def show_rows(self) -> None:
        """The exploration's rows, filter or baseline have changed."""

    def show_listing(self) -> None:
        """A listing has become ready."""

    def step_marks(self, step: int) -> None:
        """Goes to the next thing worth a look."""

    # The frame.

    def compose(self) -> ComposeResult:
        yield from (self._top, self._notices)
        yield from self.compose_panes()
        yield from (self._message, self._footer)

    @property
    def pane(self) -> RowList:
        return self.focused if isinstance(self.focused, RowList) else self.panes[0]

    def focus_pane(self, pane: RowList) -> None:
        self.set_focus(pane, scroll_visible=False)
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        for pane in self.panes:
            pane.refresh()
        self.update_footer()

    def on_screen_resume(self) -> None:
        self.update()

    def on_resize(self) -> None:
        self.update()

    def update(self) -> None:
        exploration = self.exploration
        if self._shown_revision != exploration.revision:
            self._shown_revision = exploration.revision
            self.show_rows()
        self._top.show(Text(self.heading, style.HEADING), status.modes(exploration))
        self._fill(self._notices, status.notices(exploration))
        self.update_footer()

    def update_footer(self) -> None:
        actions = [action for action in available_actions(self) if action.binding.tooltip]
        labels = [
            Text.assemble((action.keys.split()[0], "bold"), (f" {action.binding.tooltip}", style.MUTED))
            for action in actions
        ]
        self._footer.offer(
            [(label, partial(self._perform, action)) for label, action in zip(labels, actions, strict=True)]
        )

    def say(self, message: str, *, is_error: bool = False) -> None:
        """Shows a message above the footer until the next key."""
        self._fill(self._message, [Text(message, style.BAD if is_error else style.ACCENT)] if message else [])

    def _fill(self, widget: Paragraphs, texts: list[Text]) -> None:
        widget.show(texts)
        widget.styles.height = min(_MOST_NOTICE_LINES, widget.height_for(self.app.size.width))

    async def _perform(self, action: Action) -> None:
        await self.app.run_action(action.binding.action, action.owner)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self.exploration.run
        if action in ("source", "pin", "zoom") and self.current_row is None:
            return False
        if action == "zoom":
            return run is not None
        conditions = {
            "stop": self.exploration.is_running,
            "log": run is not None,
            "rerun": not self.exploration.is_running,
        }
        return self._prompt is None and conditions.get(action, True)

    # Typing.

    async def ask(
        self,
        label: str,
        example: str,
        on_finish: Callable[[str | None], Any],
        value: str = "",
        on_change: Callable[[str], None] | None = None,
    ) -> None:
        pane = self.pane

        async def finish(text: str | None) -> None:
            prompt.remove()
            self._prompt, self._footer.display = None, True
            self.focus_pane(pane if pane in self.panes else self.panes[0])
            if inspect.isawaitable(result := on_finish(text)):
                await result

        self._prompt = prompt = Prompt(label, value, example, finish, on_change)
        self._footer.display = False
        await self.mount(prompt)
        self.set_focus(prompt.input)

    async def action_filter(self) -> None:
        before = self.exploration.filter_text

        def finish(text: str | None) -> None:
            self.app.set_filter(self.exploration, before if text is None else text)

        def preview(text: str) -> None:
            try:
                parse_query(text)
            except InputError as error:  # Half a filter is no mistake yet.
                self.say(str(error))
            else:
                finish(text)

        await self.ask("filter", "speedup>20  likely>10  time>1ms  NAME  nvtx:RANGE  METRIC>N", finish, before, preview)

    async def action_search(self) -> None:
        def finish(text: str | None) -> None:
            self.searched = text or ""
            if self.searched:
                self.action_next(1)

        await self.ask("search", "then n and N step through the matches", finish)

    def action_next(self, step: int) -> None:
        if not self.searched:
            self.step_marks(step)
        elif not self.pane.find(self.searched, step):
            self.say(f"'{inert(self.searched)}' is not in this pane.")

    async def action_back(self) -> None:
        if self.searched:
            self.searched = ""
            self.say("Search cleared.")
        else:
            self.go_back()

    def go_back(self) -> None:
        self.app.pop_screen()

    # The other keys.

    def action_switch_pane(self) -> None:
        panes = self.panes
        self.focus_pane(panes[(panes.index(self.pane) + 1) % len(panes)] if self.pane in panes else panes[0])

    async def action_source(self) -> None:
        from .source import SourceScreen

        if self.current_row:
            await self.app.push_screen(SourceScreen(self.exploration, self.current_row))

    def action_pin(self) -> None:
        exploration, row = self.exploration, self.current_row
        exploration.pinned = None if row is exploration.pinned else row
        exploration.refresh()
        self.update()
        self.say("Other launches now show their change from this one." if exploration.pinned else "Baseline removed.")

    def action_stop(self) -> None:
        if self.exploration.run:
            self.exploration.run.stop()
            self.update()

    async def action_log(self) -> None:
        if run := self.exploration.run:
            await self.app.push_screen(Reader("Run", partial(status.run_page, run), live=True, follow=True))

    async def action_profile(self) -> None:
        await self.app.runs.ask(self.exploration)

    async def action_rerun(self) -> None:
        await self.app.runs.repeat(self.exploration)

    async def action_zoom(self) -> None:
        if self.current_row:
            await self.app.runs.zoom(self.exploration, self.current_row)

    async def action_open(self) -> None:
        await self.app.pick_report()

    async def action_reload_rules(self) -> None:
        self.app.reload_rules(self.exploration)

    def action_copy(self) -> None:
        text = sharing.plain_text(self.pane.as_page(), max(self.pane.row_width, 100))
        sharing.copy(self.app, text)
        self.say(f"Copied {text.count(chr(10)):,} lines.")

    async def action_save(self) -> None:
        pane = self.pane

        def finish(name: str | None) -> None:
            if name:
                self.say(f"Saved {inert(str(sharing.save(pane.as_page(), name, max(pane.row_width, 100))))}.")

        await self.ask("save as", f"a name that ends in {' '.join(sharing.SUFFIXES)}", finish)

    async def action_palette(self) -> None:
        choices = [
            Choice(action.binding.description, partial(self._perform, action), action.keys)
            for action in available_actions(self)
        ]
        await self.app.push_screen(Chooser("Commands", choices))

    async def action_help(self) -> None:
        await self.app.push_screen(Reader("Help", partial(help_page, available_actions(self))))
