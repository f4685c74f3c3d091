"""Small screens over the current one: a list to choose from, and a page to read."""

import inspect
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from ncutui.render import style
from ncutui.render.page import Page
from ncutui.render.text import shorten

from .cells import spread
from .fuzzy import looseness
from .keys import key
from .page_view import PageView
from .rows import RowList
from .workarounds import LineInput

_LIVE_SECONDS = 0.5


class Choice(NamedTuple):
    label: str
    act: Callable[[], object]
    """May be a coroutine function."""
    detail: str = ""

    def has_all(self, words: Sequence[str]) -> bool:
        """Return whether it holds every word. They must be case-folded."""
        text = f"{self.label} {self.detail}".casefold()
        return all(word in text for word in words)


def _closest_first(choices: Sequence[Choice], words: Sequence[str]) -> list[Choice]:
    """Return the choices that have the words' letters in order. Of equal matches, described and short ones lead."""
    ranks = {}
    for choice in choices:
        gaps = looseness(words, f"{choice.label} {choice.detail}".casefold())
        if gaps is not None:
            ranks[choice] = (gaps, not choice.detail, len(choice.label))
    return sorted(ranks, key=ranks.__getitem__)


class _ChoiceList(RowList, can_focus=False):
    choices: Sequence[Choice] = ()

    @property
    def row_count(self) -> int:
        return len(self.choices)

    @property
    def is_current(self) -> bool:
        return True

    def row_text(self, index: int) -> Text:
        label, _, detail = self.choices[index]
        width = self.row_width
        room_for_detail = max(width // 3, width - len(label) - 2)
        detail = shorten(detail, room_for_detail)
        label = shorten(label, width - len(detail) - 1)
        return spread(label, Text(detail, style.MUTED), width)


class Chooser(ModalScreen[None]):
    """A list to choose from. Typing narrows it to the choices that hold every word."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "choose", "Choose"),
        key("escape,ctrl+c", "app.pop_screen", "Cancel"),
        key("up", "step(-1)", "Up"),
        key("down", "step(1)", "Down"),
        key("pageup", "step(-10)", "Page up"),
        key("pagedown", "step(10)", "Page down"),
    ]

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        typed: Callable[[str], Choice] | None = None,
        *,
        is_fuzzy: bool = False,
    ) -> None:
        """`typed` makes a choice of text that matches none. One that `is_fuzzy` lets words have letters left out."""
        super().__init__()
        self._typed = typed
        self._is_fuzzy = is_fuzzy
        self._title = title
        self._choices = choices
        self._input = LineInput(placeholder="type to narrow; ⏎ chooses, esc cancels")
        self._list = _ChoiceList()
        self._list.choices = choices
        self._list.placeholder = "Nothing matches."
        self._list.on_choose = self.action_choose

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog narrow") as box:
            box.border_title = Text(self._title)
            box.styles.height = max(1, len(self._choices)) + 3
            yield self._input
            yield self._list

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def on_input_changed(self) -> None:
        words = self._input.value.casefold().split()
        matching = [choice for choice in self._choices if choice.has_all(words)]
        if self._is_fuzzy and words:
            matching = _closest_first(matching or self._choices, words)
        if self._typed and words and not matching:
            matching = [self._typed(self._input.value.strip())]
        if matching != list(self._list.choices):
            self._list.choices = matching
            self._list.place_cursor(0)
            self._list.refresh()

    def action_step(self, step: int) -> None:
        self.on_input_changed()  # A key runs before the input's own message arrives.
        self._list.action_step(step)

    async def action_choose(self) -> None:
        self.on_input_changed()
        if not self._list.choices:
            return
        chosen = self._list.choices[self._list.cursor]
        with self.app.batch_update():  # Or the whole screen would be sent again as each part of this one goes.
            await self.app.pop_screen()
            result = chosen.act()
        if inspect.isawaitable(result):
            await result


class Reader(ModalScreen[None]):
    """Shows a page until Escape. A `live` page is built again now and then; with `follow` it is read from its end."""

    BINDINGS: ClassVar[list[BindingType]] = [key("escape,q,enter,question_mark,ctrl+c", "app.pop_screen", "Close")]

    def __init__(self, title: str, build: Callable[[], Page], *, live: bool = False, follow: bool = False) -> None:
        super().__init__()
        self._title = title
        self._build = build
        self._live = live
        self._follow = follow
        self._view = PageView()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = Text(self._title)
            box.border_subtitle = Text("esc closes")
            yield self._view

    def on_mount(self) -> None:
        self.set_focus(self._view)
        self._view.show(self._build)
        if self._follow:
            self._view.action_jump(-1)
        if self._live:
            self.set_interval(_LIVE_SECONDS, self._catch_up)

    def _catch_up(self) -> None:
        page = self._build()
        if page == self._view.as_page():
            return
        was_at_end = self._view.selected().stop >= self._view.row_count
        self._view.show(lambda: page, keep_place=True)
        if was_at_end and self._follow:
            self._view.action_jump(-1)
