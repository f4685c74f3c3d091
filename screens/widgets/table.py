"""A table of any rows, whose columns are data."""

from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import not_
from typing import ClassVar, Generic, NamedTuple, TypeVar

from rich.text import Span, Text
from textual import events
from textual.binding import BindingType

from ncutui.render import style
from ncutui.render.page import Grid, Page
from ncutui.render.text import shorten

from .cells import padded
from .columns import Column, Fitted, fit_columns
from .keys import key
from .rows import RowList

Row = TypeVar("Row")

_UNCLIPPED = 1 << 16


class SortOrder(NamedTuple):
    title: str = ""
    """The column's. It is empty for rows that are not sorted."""
    descending: bool = False


class Table(RowList, Generic[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("greater_than_sign,shift+right", "scroll_columns(1)", "Show the columns to the right", "scroll"),
        key("less_than_sign,shift+left", "scroll_columns(-1)", "Show the columns to the left"),
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.columns: Sequence[Column] = ()
        self.rows: Sequence[Row] = ()
        self.sorted_by = SortOrder()
        self._scrolled = 0
        """How many columns the user has scrolled past."""
        self._fitted_to: tuple[Sequence[Column], int, int] | None = None
        self._last_fitted = Fitted([], 0, 0)

    def show(self, columns: Sequence[Column], rows: Sequence[Row], cursor: int | None = None) -> None:
        self.columns = columns
        self.rows = rows
        self.place_cursor(self.cursor if cursor is None else cursor)
        self.refresh()

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def row_count(self) -> int:
        return len(self.rows)

    def sort_by(self, column: Column) -> None:
        """Act on a click on a column's title. Most tables cannot be sorted."""

    def in_order(self, rows: Sequence[Row], columns: Sequence[Column]) -> list[Row]:
        """Return the rows sorted as the user chose. Those without a value come last either way."""
        sort_keys = {column.title: column.sort_key for column in columns}
        sort_key = sort_keys.get(self.sorted_by.title)
        if sort_key is None:
            return list(rows)
        values = list(map(sort_key, rows))
        is_known = [value is not None for value in values]
        known = sorted(compress(count(), is_known), key=values.__getitem__, reverse=self.sorted_by.descending)
        unknown = compress(rows, map(not_, is_known)) if len(known) < len(rows) else ()
        return [*map(rows.__getitem__, known), *unknown]

    def row_text(self, index: int) -> Text:
        row = self.rows[index]
        return self._line(lambda column, width: column.cell(row, width))

    def search_text(self, index: int) -> str:
        row = self.rows[index]
        words = [_whole_cell(column, row) for column in self.columns if column.align == "l"]
        return " ".join(words)

    def heading_lines(self) -> list[Text]:
        fitted = self._fitted
        headers = self._line(self._header)
        left = "<" if fitted.to_the_left else " "
        right = ""
        if fitted.to_the_right:
            room = self.row_width + 1 - headers.cell_len
            more = f" {fitted.to_the_right} more >"
            right = (more if len(more) <= room else ">").rjust(room)
        return [*super().heading_lines(), Text.assemble((left, style.ACCENT), headers, (right, style.ACCENT))]

    def as_page(self) -> Page:
        columns = [column for column in self.columns if column.title]
        titles = [column.title.strip() for column in columns]
        aligns = "".join(column.align for column in columns)
        cells = [[_whole_cell(column, row).strip(" ▸▾") for column in columns] for row in self.rows]
        return [Grid(titles, cells, aligns)]

    @property
    def _heading_height(self) -> int:
        return super()._heading_height + 1

    def _header(self, column: Column, width: int) -> Text:
        if not column.title or column.title != self.sorted_by.title:
            return Text(_fitted_title(column, width), style.MUTED)
        arrow = "▼" if self.sorted_by.descending else "▲"
        return Text(_fitted_title(column, width - 1) + arrow, "bold")

    def _line(self, cell: Callable[[Column, int], str | Text]) -> Text:
        plain = ""
        spans: list[Span] = []
        for column, width in self._fitted.shown:  # Strings join far sooner than texts do.
            for part in padded(cell(column, width), width, column.align):
                if isinstance(part, Text):
                    spans.append(Span(len(plain), len(plain) + len(part), part.style))
                    spans += [span.move(len(plain)) for span in part.spans]
                plain += str(part)
            plain += " "
        return Text(plain[:-1], spans=[span for span in spans if span.style])

    def on_click(self, event: events.Click) -> None:  # Textual calls the base class's handler too.
        offset = event.get_content_offset(self)
        if offset is None or offset.y != self._heading_height - 1:
            return
        if offset.x == 0:
            self.action_scroll_columns(-1)
            return
        right = 0
        for column, width in self._fitted.shown:
            right += width + 1
            if offset.x < right:
                self.sort_by(column)
                return
        self.action_scroll_columns(1)

    # Scrolling sideways

    @property
    def _fitted(self) -> Fitted:
        inputs = (self.columns, self.row_width, self._scrolled)
        if inputs != self._fitted_to:
            self._fitted_to = inputs
            self._last_fitted = fit_columns(*inputs)
        return self._last_fitted

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "scroll_columns":
            return bool(self._fitted.to_the_left or self._fitted.to_the_right)
        return True

    def action_scroll_columns(self, step: int) -> None:
        """Scroll until another column has come into view on that side."""
        before = self._fitted
        self._scrolled = max(0, before.to_the_left + step)
        while step > 0 and 0 < self._fitted.to_the_right >= before.to_the_right:
            self._scrolled += 1
        self.refresh()

    def reveal(self, title: str) -> None:
        """Scroll to the column with this title, unless it is in view."""
        for scrolled in (self._scrolled, *range(len(self.columns))):
            if any(column.title == title for column, _ in fit_columns(self.columns, self.row_width, scrolled).shown):
                self._scrolled = scrolled
                self.refresh()
                return


def _whole_cell(column: Column, row: object) -> str:
    return str(column.cell(row, _UNCLIPPED))


def _fitted_title(column: Column, width: int) -> str:
    if column.short_title and len(column.title) > width:
        return shorten(column.short_title, width)
    return shorten(column.title, width)
