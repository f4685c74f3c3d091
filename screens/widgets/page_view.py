"""Shows a page, with a cursor that moves over the things that Enter can follow."""

from collections.abc import Callable

from rich.text import Text

from ncutui.errors import InputError
from ncutui.render import style
from ncutui.render.layout import lay_out
from ncutui.render.page import Line, Page, Prose, Target

from .cells import fit
from .rows import RowList

_NEAR_TOP = 12


class PageView(RowList):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self._page: Page = []
        self._lines: list[Line] = []
        self._laid_out_width = 0

    def show(self, build: Callable[[], Page], *, keep_place: bool = False) -> None:
        """Pages are read from the report as they are built, which fails if it has been overwritten."""
        try:
            self._page = build()
        except InputError as error:
            self._page = [Prose(Text(str(error), style.BAD))]
        if not keep_place:
            self._lines, self.cursor, self.top = [], 0, 0
        self._lay_out()
        self.place_cursor(self.cursor)
        self.refresh()

    @property
    def target(self) -> Target | None:
        return self._lines[self.cursor].target if self._lines else None

    @property
    def row_count(self) -> int:
        return len(self._lines)

    def row_text(self, index: int) -> Text:
        return self._lines[index].text

    def as_page(self) -> Page:
        return self._page

    def selected(self) -> range:
        """All the lines that lead to the same place, as long as they fit in view."""
        start, stop, target = self.cursor, self.cursor + 1, self.target if self.cursor < self.row_count else None
        while target and start > 0 and self._lines[start - 1].target == target:
            start -= 1
        while target and stop < self.row_count and self._lines[stop].target == target:
            stop += 1
        fits = stop - start <= self.page_height or not self.size.height
        return range(start, stop) if fits else super().selected()

    def styled_row(self, index: int) -> Text:
        gutter = ("▌", style.ACCENT) if self.is_current and index in self.selected() else " "
        return Text.assemble(gutter, fit(self.row_text(index), self.row_width))

    def refresh_rows(self, rows: range) -> None:
        self.refresh_gutter(rows)

    def action_step(self, step: int) -> None:
        here = self.selected()
        onward = range(here.stop, self.row_count) if step > 0 else range(here.start - 1, -1, -1)
        self.move_cursor(next((index for index in onward if self._lines[index].text), self.cursor))

    def go_to_first_target(self) -> None:
        """If there is one near the top, so that Enter does something. The pane may have no size yet."""
        self.cursor = next((index for index, line in enumerate(self._lines[:_NEAR_TOP]) if line.target), 0)

    def step_to_heading(self, step: int) -> None:
        """To the next line that follows a blank one."""
        starts = [index for index in range(self.row_count) if index == 0 or not self._lines[index - 1].text]
        onward = [
            index for index in starts[::step] if index not in self.selected() and (index - self.cursor) * step > 0
        ]
        self.move_cursor(onward[0] if onward else self.cursor)

    def fit_to_size(self) -> None:
        if self.row_width != self._laid_out_width:
            self._lay_out()
        super().fit_to_size()

    def _lay_out(self) -> None:
        """Keeps the cursor on the same thing, or failing that as far down the page."""
        target, rows_above = self.target, self.selected().start - self.top
        was_resized = self._laid_out_width != self.row_width
        old_count, self._laid_out_width = self.row_count, self.row_width
        self._lines = lay_out(self._page, self.row_width)
        near = self.cursor * self.row_count // old_count if was_resized and old_count else self.cursor
        same = [index for index, line in enumerate(self._lines) if target and line.target == target]
        self.cursor = max(0, min(min(same, key=lambda index: abs(index - near), default=near), self.row_count - 1))
        self.top = max(0, self.selected().start - rows_above)
