"""The bars around a screen's panes: heading, notices, message, and the footer or a prompt in its place."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import getters
from textual.app import ComposeResult

from ncutui.render import style
from ncutui.render.labels import headline
from ncutui.session import Session

from ..widgets.bars import Bar, Buttons, Paragraphs
from ..widgets.keys import Action, available_actions
from ..widgets.prompt import Prompt
from ..widgets.rows import RowList
from . import status
from .shell import SessionScreen, Shell

_MOST_NOTICE_LINES = 3


class Frame(SessionScreen):
    if TYPE_CHECKING:
        app = getters.app(Shell)

    AUTO_FOCUS = None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.snapshot = session.snapshot
        """The one that is shown."""
        self._has_shown_rows = False
        self._slow_work: list[str] = []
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
    def heading(self) -> str:
        return headline(self.snapshot.summary) if self.snapshot.summary.reports else "ncutui"

    def show_rows(self) -> None:
        """The snapshot's rows, filter or baseline have changed."""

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
        shown = self.snapshot
        self.snapshot = self.session.snapshot
        if not (self._has_shown_rows and self.snapshot.has_same_rows(shown)):
            self._has_shown_rows = True
            self.show_rows()
        self._top.show(Text(self.heading, style.HEADING), status.modes(self.snapshot))
        self._show_notices()

    def update_notices(self) -> None:
        if self.is_mounted and self._slow_work != self.session.slow_work():
            self._show_notices()

    def _show_notices(self) -> None:
        self._slow_work = self.session.slow_work()
        self._fill(self._notices, status.notices(self.snapshot, self.session.run, self._slow_work))
        self.update_footer()

    def update_footer(self) -> None:
        actions = [action for action in available_actions(self) if action.binding.tooltip]
        labels = [
            Text.assemble((action.keys.split()[0], "bold"), (f" {action.binding.tooltip}", style.MUTED))
            for action in actions
        ]
        self._footer.offer(
            [(label, partial(self.perform, action)) for label, action in zip(labels, actions, strict=True)]
        )

    def say(self, message: str, *, is_error: bool = False) -> None:
        """Shows a message above the footer until the next key."""
        self._fill(self._message, [Text(message, style.BAD if is_error else style.ACCENT)] if message else [])

    def _fill(self, widget: Paragraphs, texts: list[Text]) -> None:
        widget.show(texts)
        widget.styles.height = min(_MOST_NOTICE_LINES, widget.height_for(self.app.size.width))

    async def perform(self, action: Action) -> None:
        await self.app.run_action(action.binding.action, action.owner)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._prompt is None  # Keys are text while it is open.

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
