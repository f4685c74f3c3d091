"""A list with a cursor, of any length. Every pane of the explorer is one."""

from collections.abc import Awaitable, Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from ncutui.render import style
from ncutui.render.page import Page
from ncutui.render.text import shorten_title, wrap

from .cells import fit, to_strip
from .keys import Task, key

_WHEEL_ROWS = 3
_DEFAULT_WIDTH = 80


class RowList(Widget, can_focus=True):
    """A pane that draws only its visible rows. Subclasses say how many there are and what each looks like.

    A step of the cursor repaints two rows. At the edge the list jumps half a page, as scrolling by one row would
    resend the whole pane for every key.
    """

    ALLOW_SELECT = False
    TRACK = " "
    """The scroll bar's background."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "choose", "Go deeper", "open", task=Task.GO),
        key("up,k", "step(-1)", "Up", task=Task.MOVE),
        key("down,j", "step(1)", "Down", task=Task.MOVE),
        key("pageup,ctrl+u", "page(-1)", "Page up", task=Task.MOVE),
        key("pagedown,ctrl+d", "page(1)", "Page down", task=Task.MOVE),
        key("home,g", "jump(0)", "First row", task=Task.MOVE),
        key("end,G", "jump(-1)", "Last row", task=Task.MOVE),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.cursor = 0
        self.top = 0
        self.title = ""
        self.placeholder = ""
        """Shown when there are no rows."""
        self.on_move: Callable[[], None] = lambda: None
        self.on_choose: Callable[[], Awaitable[None]] | None = None
        self._fitted_size = Size()

    @property
    def row_count(self) -> int:
        raise NotImplementedError

    def row_text(self, index: int) -> Text:
        raise NotImplementedError

    def as_page(self) -> Page:
        """Return all rows, to copy or save."""
        raise NotImplementedError

    def search_text(self, index: int) -> str:
        return self.row_text(index).plain

    def heading_lines(self) -> list[Text]:
        """Return what stays in place above the rows."""
        return [self.title_line()] if self.title else []

    def title_line(self) -> Text:
        width = self.size.width
        title = f" {shorten_title(self.title, width - 4)} "
        if self.is_current:
            look = f"bold {style.ACCENT}"
            return Text.assemble(("━", look), (title, look), ("━" * width, look))
        return Text.assemble(("─", style.MUTED), title, ("─" * width, style.MUTED))

    def selected(self) -> range:
        """Return the rows that the cursor covers."""
        return range(self.cursor, self.cursor + 1)

    def styled_row(self, index: int) -> Text:
        """Return a row as it is drawn, with the cursor's gutter."""
        text = fit(self.row_text(index), self.row_width)
        if index != self.cursor:
            return Text.assemble(" ", text)
        if self.is_current:
            return Text(f"›{text.plain}", "reverse")
        return Text.assemble("›", text, style="bold")

    def edge(self, y: int) -> Text:
        """Return the cell at the right of the `y`th visible row: a scroll bar."""
        count = self.row_count
        height = self.page_height
        if count > height:
            last_visible = min(count, self.top + height) - 1
            thumb_top = self.top * height // count
            thumb_bottom = last_visible * height // count
            if thumb_top <= y <= thumb_bottom:
                return Text("┃", style.MUTED)
        return Text(self.TRACK, style.MUTED)

    @property
    def is_current(self) -> bool:
        return self.screen.focused is self

    @property
    def row_width(self) -> int:
        return max(1, (self.size.width or _DEFAULT_WIDTH) - 2)

    @property
    def page_height(self) -> int:
        return max(1, self.size.height - self._heading_height)

    @property
    def _heading_height(self) -> int:
        return 1 if self.title else 0

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._fitted_size != self.size:  # The Resize event would come a frame late.
            self._fitted_size = self.size
            self.fit_to_size()
        return super().render_lines(crop)

    def fit_to_size(self) -> None:
        self._scroll_to_cursor()

    def render_line(self, y: int) -> Strip:
        row = y - self._heading_height
        if row < 0:
            text = self.heading_lines()[y]
        elif self.top + row < self.row_count:
            text = Text.assemble(self.styled_row(self.top + row), self.edge(row))
        elif not self.row_count:
            lines = wrap(self.placeholder, self.row_width)
            text = Text(f" {lines[row].plain}" if row < len(lines) else "", style.MUTED)
        else:
            text = Text.assemble(" " * (self.row_width + 1), self.edge(row))
        return to_strip(text, self.size.width)

    def nearest_row(self, index: int) -> int:
        """Return the index, or the end of the list that it lies beyond."""
        return max(0, min(index, self.row_count - 1))

    def place_cursor(self, index: int) -> None:
        """Move the cursor and bring it into view, without telling `on_move`."""
        before = self.selected()
        top_before = self.top
        self.cursor = self.nearest_row(index)
        self._scroll_to_cursor()
        if self.top != top_before:
            self.refresh()
        elif self.selected() != before:
            self.refresh_rows(before)
            self.refresh_rows(self.selected())

    def move_cursor(self, index: int) -> None:
        """Move the cursor as the user does, which tells `on_move`."""
        before = self.cursor
        self.place_cursor(index)
        if self.cursor != before:
            self.on_move()

    def refresh_rows(self, rows: range) -> None:
        self.refresh(self._region_of(rows, self.size.width))

    def refresh_gutter(self, rows: range) -> None:
        self.refresh(self._region_of(rows, 1))

    def _region_of(self, rows: range, width: int) -> Region:
        y = rows.start - self.top + self._heading_height
        return Region(0, y, width, len(rows))

    def find(self, text: str, step: int = 1) -> bool:
        """Move to the next row that holds the text, going round at the end. Return whether there is one."""
        wanted = text.casefold()
        here = self.selected()
        first = here.stop if step > 0 else here.start - 1
        for distance in range(self.row_count):
            index = (first + step * distance) % self.row_count
            if wanted in self.search_text(index).casefold():
                self.move_cursor(index)
                return True
        return False

    def _scroll_to_cursor(self) -> None:
        """Put the cursor in the middle of the pane, if it is out of view."""
        if not self.size.height:
            return
        rows = self.selected()
        height = self.page_height
        if rows.start < self.top or rows.stop > self.top + height:
            margin = max(0, height - len(rows)) // 2
            self._set_top(rows.start - margin)
        else:
            self._set_top(self.top)  # The list may have become shorter.

    def _set_top(self, index: int) -> None:
        self.top = max(0, min(index, self.row_count - self.page_height))

    def action_step(self, step: int) -> None:
        self.move_cursor(self.cursor + step)

    def action_page(self, step: int) -> None:
        self._scroll(step * self.page_height)

    def action_jump(self, index: int) -> None:
        self.move_cursor(index % max(1, self.row_count))

    async def action_choose(self) -> None:
        if self.on_choose and self.row_count:
            await self.on_choose()

    def _scroll(self, rows: int) -> None:
        self._set_top(self.top + rows)
        self.move_cursor(self.cursor + rows)
        self.refresh()

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or offset.y < self._heading_height:
            return
        row = offset.y - self._heading_height
        is_on_scroll_bar = offset.x > self.row_width
        if is_on_scroll_bar:
            self.move_cursor(row * self.row_count // self.page_height)
        elif self.top + row < self.row_count:
            self.move_cursor(self.top + row)
            if event.chain == 2:
                # As the app's own action, which shows errors, and may close the screen that this widget is on.
                self.app.call_later(self.app.run_action, "choose", self)
