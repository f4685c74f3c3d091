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
    """From a row and the width that the column was given."""
    align: str = "r"
    sort_key: Callable[[Any], Any] | None = None
    widest: int = 0
    """What it may grow to where there is room."""
    dispensable: int = 0
    """Where columns do not fit, the one with the highest number goes first. Those with 0 stay."""


class Table(RowList, Generic[Row]):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id)
        self.columns: Sequence[Column] = ()
        self.rows: Sequence[Row] = ()
        self.sorted_by: tuple[str, bool] = ("", False)
        """A column's title, and whether it runs downward."""
        self.on_header_click: Callable[[Column], None] = lambda column: None

    def show(self, columns: Sequence[Column], rows: Sequence[Row], cursor: int | None = None) -> None:
        self.columns, self.rows = columns, rows
        self.place_cursor(self.cursor if cursor is None else cursor)
        self.refresh()

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def row_count(self) -> int:
        return len(self.rows)

    def in_order(self, rows: Sequence[Row], columns: Sequence[Column]) -> list[Row]:
        """Sorted as the user chose. Rows without a value come last either way."""
        title, descending = self.sorted_by
        sort_key = next((column.sort_key for column in columns if column.title == title), None)
        if sort_key is None:
            return list(rows)
        keys = list(map(sort_key, rows))
        known = sorted([at for at, key in enumerate(keys) if key is not None], key=keys.__getitem__, reverse=descending)
        return [rows[at] for at in known] + [row for row, key in zip(rows, keys, strict=True) if key is None]

    def row_text(self, index: int) -> Text:
        row = self.rows[index]
        return self._line(lambda column, width: column.cell(row, width))

    def search_text(self, index: int) -> str:
        return " ".join(
            str(column.cell(self.rows[index], _UNCLIPPED)) for column in self.columns if column.align == "l"
        )

    def heading_lines(self) -> list[Text]:
        title, descending = self.sorted_by
        arrow = "▼" if descending else "▲"

        def header(column: Column, _width: int) -> Text:
            return Text(title + arrow, "bold") if title and column.title == title else Text(column.title, style.MUTED)

        return [*super().heading_lines(), Text.assemble(" ", self._line(header))]

    def as_page(self) -> Page:
        columns = [column for column in self.columns if column.title]
        cells = [[str(column.cell(row, _UNCLIPPED)).strip(" ▸▾") for column in columns] for row in self.rows]
        return [Grid([column.title.strip() for column in columns], cells, "".join(column.align for column in columns))]

    @property
    def _heading_height(self) -> int:
        return super()._heading_height + 1

    def _line(self, cell: Callable[[Column, int], str | Text]) -> Text:
        parts: list[str | Text] = []
        for column, width in self._fitted():
            parts += (*padded(cell(column, width), width, column.align), " ")
        return Text.assemble(*parts[:-1])

    def _fitted(self) -> list[tuple[Column, int]]:
        columns = list(self.columns)
        while (room := self.row_width + 1 - sum(column.width + 1 for column in columns)) < 0:
            least_needed = max(columns, key=lambda column: column.dispensable)
            if not least_needed.dispensable:
                break
            columns.remove(least_needed)
        fitted = []
        for column in columns:
            extra = min(max(0, column.widest - column.width), max(room, 1 - column.width)) if column.widest else 0
            fitted.append((column, column.width + extra))
            room -= extra
        return fitted

    def on_click(self, event: events.Click) -> None:  # type: ignore[override]  # Textual calls both handlers.
        offset = event.get_content_offset(self)
        if offset and offset.y == self._heading_height - 1:
            right = 0
            for column, width in self._fitted():
                right += width + 1
                if offset.x <= right:
                    self.on_header_click(column)
                    return
