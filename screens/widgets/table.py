"""A table of any rows, whose columns are data."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events

from ncutui.render import style
from ncutui.render.page import Grid, Page

from .cells import padded
from .rows import RowList

Row = TypeVar("Row")

_UNCLIPPED = 1 << 16


class Column(NamedTuple):
    title: str
    width: int
    cell: Callable[[Any, int], str | Text]
    """Makes the text, from a row and the width that the column was given."""
    align: str = "r"
    sort_key: Callable[[Any], Any] | None = None
    widest: int = 0
    """What it may grow to where there is room."""
    dispensable: int = 0
    """Where columns do not fit, the one with the highest number goes first. Those with 0 stay."""


class SortOrder(NamedTuple):
    title: str = ""
    """The column's. It is empty for rows that are not sorted."""
    descending: bool = False


class Table(RowList, Generic[Row]):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.columns: Sequence[Column] = ()
        self.rows: Sequence[Row] = ()
        self.sorted_by = SortOrder()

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
        known = [index for index, value in enumerate(values) if value is not None]
        unknown = [index for index, value in enumerate(values) if value is None]
        known.sort(key=values.__getitem__, reverse=self.sorted_by.descending)
        return [rows[index] for index in known + unknown]

    def row_text(self, index: int) -> Text:
        row = self.rows[index]
        return self._line(lambda column, width: column.cell(row, width))

    def search_text(self, index: int) -> str:
        row = self.rows[index]
        words = [_whole_cell(column, row) for column in self.columns if column.align == "l"]
        return " ".join(words)

    def heading_lines(self) -> list[Text]:
        return [*super().heading_lines(), Text.assemble(" ", self._line(self._header))]

    def as_page(self) -> Page:
        columns = [column for column in self.columns if column.title]
        titles = [column.title.strip() for column in columns]
        aligns = "".join(column.align for column in columns)
        cells = [[_whole_cell(column, row).strip(" ▸▾") for column in columns] for row in self.rows]
        return [Grid(titles, cells, aligns)]

    @property
    def _heading_height(self) -> int:
        return super()._heading_height + 1

    def _header(self, column: Column, _width: int) -> Text:
        if not column.title or column.title != self.sorted_by.title:
            return Text(column.title, style.MUTED)
        arrow = "▼" if self.sorted_by.descending else "▲"
        return Text(column.title + arrow, "bold")

    def _line(self, cell: Callable[[Column, int], str | Text]) -> Text:
        parts: list[str | Text] = []
        for column, width in _fitted(self.columns, self.row_width):
            parts += padded(cell(column, width), width, column.align)
            parts.append(" ")
        return Text.assemble(*parts[:-1])

    def on_click(self, event: events.Click) -> None:  # Textual calls the base class's handler too.
        offset = event.get_content_offset(self)
        if offset is None or offset.y != self._heading_height - 1:
            return
        right = 0
        for column, width in _fitted(self.columns, self.row_width):
            right += width + 1
            if offset.x <= right:
                self.sort_by(column)
                return


def _whole_cell(column: Column, row: object) -> str:
    return str(column.cell(row, _UNCLIPPED))


def _fitted(columns: Sequence[Column], width: int) -> list[tuple[Column, int]]:
    """Return the columns that fit, each with its width. Those that can grow also shrink, if that is not enough."""
    kept = list(columns)
    room = width + 1 - sum(column.width + 1 for column in kept)
    while room < 0:
        least_needed = max(kept, key=lambda column: column.dispensable)
        if not least_needed.dispensable:
            break
        kept.remove(least_needed)
        room += least_needed.width + 1

    fitted = []
    for column in kept:
        extra = 0
        if column.widest:
            most_growth = max(0, column.widest - column.width)
            most_shrinkage = column.width - 1
            extra = min(most_growth, max(room, -most_shrinkage))
        fitted.append((column, column.width + extra))
        room -= extra
    return fitted
