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
        """Show the page that `build` returns, or why it failed: the report may have been overwritten."""
        try:
            self._page = build()
        except InputError as error:
            self._page = [Prose(Text(str(error), style.BAD))]
        if not keep_place:
            self._lines = []
            self.cursor = 0
            self.top = 0
        self._lay_out()
        self.place_cursor(self.cursor)
        self.refresh()

    @property
    def target(self) -> Target | None:
        """Where the cursor's line leads."""
        if self.cursor >= self.row_count:
            return None
        return self._lines[self.cursor].target

    @property
    def row_count(self) -> int:
        return len(self._lines)

    def row_text(self, index: int) -> Text:
        return self._lines[index].text

    def as_page(self) -> Page:
        return self._page

    def selected(self) -> range:
        """Return the cursor's line, with those around it that lead to the same place if they fit in view."""
        target = self.target
        if not target:
            return super().selected()
        start = self.cursor
        while start > 0 and self._lines[start - 1].target == target:
            start -= 1
        stop = self.cursor + 1
        while stop < self.row_count and self._lines[stop].target == target:
            stop += 1
        if self.size.height and stop - start > self.page_height:
            return super().selected()
        return range(start, stop)

    def styled_row(self, index: int) -> Text:
        text = fit(self.row_text(index), self.row_width)
        if self.is_current and index in self.selected():
            return Text.assemble(("▌", style.ACCENT), text)
        return Text.assemble(" ", text)

    def refresh_rows(self, rows: range) -> None:
        self.refresh_gutter(rows)

    def action_step(self, step: int) -> None:
        for index in self._lines_beyond_cursor(step):
            if self._lines[index].text:
                self.move_cursor(index)
                return

    def step_to_heading(self, step: int) -> None:
        """Move to the next line that follows a blank one."""
        for index in self._lines_beyond_cursor(step):
            if index == 0 or not self._lines[index - 1].text:
                self.move_cursor(index)
                return

    def go_to_first_target(self) -> None:
        """Move to the first link if it is near the top, so that Enter does something. The pane may have no size yet."""
        links = [index for index, line in enumerate(self._lines[:_NEAR_TOP]) if line.target]
        self.cursor = min(links, default=0)

    def fit_to_size(self) -> None:
        if self.row_width != self._laid_out_width:
            self._lay_out()
        super().fit_to_size()

    def _lines_beyond_cursor(self, step: int) -> range:
        """Return the lines below those that the cursor covers, or with a step of -1 above them, the nearest first."""
        here = self.selected()
        if step > 0:
            return range(here.stop, self.row_count)
        return range(here.start - 1, -1, -1)

    def _lay_out(self) -> None:
        """Break the page into lines. The cursor stays on the same thing, or failing that as far down the page."""
        target = self.target
        rows_above = self.selected().start - self.top
        old_count = self.row_count
        was_resized = self._laid_out_width != self.row_width

        self._laid_out_width = self.row_width
        self._lines = lay_out(self._page, self.row_width)

        near = self.cursor
        if was_resized and old_count:
            near = self.cursor * self.row_count // old_count
        same = [index for index, line in enumerate(self._lines) if target and line.target == target]
        nearest = min(same, key=lambda index: abs(index - near), default=near)
        self.cursor = self.nearest_row(nearest)
        self.top = max(0, self.selected().start - rows_above)
