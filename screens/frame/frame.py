"""The bars around a screen's panes: heading, notices, message, and the footer or a prompt in its place."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual import getters
from textual.app import ComposeResult

from ncutui.render import style
from ncutui.render.labels import headline
from ncutui.render.text import shorten_title
from ncutui.session import Session

from ..widgets.bars import Bar, Button, Buttons, Paragraphs
from ..widgets.keys import Action, available_actions
from ..widgets.prompt import Prompt
from ..widgets.rows import RowList
from . import status
from .shell import SessionScreen, Shell

_MOST_NOTICE_LINES = 3
_HEADING_MARGINS = 3


class Frame(SessionScreen):
    if TYPE_CHECKING:
        app = getters.app(Shell)

    AUTO_FOCUS = None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.snapshot = session.snapshot
        """The one that is shown. The session may have a newer one."""
        self._has_shown_rows = False
        self.slow_work: list[str] = []
        """What the user has been told is taking long."""
        self._prompt: Prompt | None = None
        self._top = Bar()
        self._notices = Paragraphs()
        self._message = Paragraphs()
        self._footer = Buttons("footer")

    # Screens provide these.

    def compose_panes(self) -> ComposeResult:
        raise NotImplementedError

    @property
    def panes(self) -> list[RowList]:
        """The panes that can take the focus now, the main one first."""
        raise NotImplementedError

    @property
    def heading(self) -> str:
        if not self.snapshot.summary.reports:
            return "ncutui"
        return headline(self.snapshot.summary)

    def show_rows(self) -> None:
        """Fill the panes again: the snapshot's rows, filter or baseline have changed."""

    # The frame.

    def compose(self) -> ComposeResult:
        yield self._top
        yield self._notices
        yield from self.compose_panes()
        yield self._message
        yield self._footer

    @property
    def pane(self) -> RowList:
        """The pane that keys act on."""
        if isinstance(self.focused, RowList):
            return self.focused
        return self.panes[0]

    def return_to_pane(self, pane: RowList) -> None:
        """Focus a pane that had the focus before, or the main one if it has gone."""
        self.focus_pane(pane if pane in self.panes else self.panes[0])

    def focus_pane(self, pane: RowList) -> None:
        self.set_focus(pane, scroll_visible=False)
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        for pane in self.panes:
            pane.refresh()
        self.update_footer()

    def on_screen_resume(self) -> None:
        with self.app.showing_errors():
            self.update()

    def on_resize(self) -> None:
        with self.app.showing_errors():
            self.update()

    def update(self) -> None:
        shown = self.snapshot
        self.snapshot = self.session.snapshot
        self._show_heading()
        if not self._has_shown_rows or not self.snapshot.has_same_rows(shown):
            self._has_shown_rows = True
            self.show_rows()
        self._show_notices()

    def _show_heading(self) -> None:
        modes = status.modes(self.snapshot)
        heading = shorten_title(self.heading, self.app.size.width - modes.cell_len - _HEADING_MARGINS)
        self._top.show(Text(heading, style.HEADING), modes)

    def update_notices(self) -> None:
        if self.is_mounted and self.slow_work != self.session.slow_work():
            self._show_notices()

    def _show_notices(self) -> None:
        self.slow_work = self.session.slow_work()
        self._fill(self._notices, status.notices(self.snapshot, self.session.run, self.slow_work))
        self.update_footer()

    def update_footer(self) -> None:
        hinted = [action for action in available_actions(self) if action.hint]
        self._footer.offer([self._footer_button(action) for action in hinted])

    def _footer_button(self, action: Action) -> Button:
        first_key = action.keys.split()[0]
        label = Text.assemble((first_key, "bold"), (f" {action.hint}", style.MUTED))
        return Button(label, partial(self.perform, action), action.need, action.task)

    def say(self, message: str, *, is_error: bool = False) -> None:
        """Show a message above the footer until the next key."""
        look = style.BAD if is_error else style.ACCENT
        # Above a prompt the line is kept free, or the panes would jump as hints come and go.
        self._fill(self._message, [Text(message, look)] if message else [], at_least=1 if self._prompt else 0)

    def clear_message(self) -> None:
        if not self._prompt:  # A prompt's hint changes with its text, so that both are drawn in one frame.
            self.say("")

    def _fill(self, widget: Paragraphs, texts: list[Text], *, at_least: int = 0) -> None:
        widget.show(texts)
        widget.styles.height = min(_MOST_NOTICE_LINES, max(at_least, widget.height_for(self.app.size.width)))

    async def perform(self, action: Action) -> None:
        await self.app.run_action(action.binding.action, action.owner)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._prompt is None  # Keys are text while it is open.

    @property
    def typed_text(self) -> str | None:
        """What is in the prompt, if one is open."""
        return self._prompt.input.value if self._prompt else None

    async def ask(
        self,
        label: str,
        example: str,
        on_finish: Callable[[str | None], None],
        value: str = "",
        on_change: Callable[[str], None] | None = None,
    ) -> None:
        """Put a prompt in the footer's place. `on_finish` is given the text, or None if the user cancelled."""
        pane = self.pane

        def finish(text: str | None) -> None:
            prompt.remove()
            self._prompt = None
            self.say("")
            self._footer.display = True
            self.return_to_pane(pane)
            on_finish(text)

        prompt = Prompt(label, value, example, finish, on_change)
        self._prompt = prompt
        self.say("")
        self._footer.display = False
        await self.mount(prompt)
        self.set_focus(prompt.input)
