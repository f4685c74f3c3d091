"""Source lines or instructions, with their figures and a heat strip."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from rich.text import Text

from ncutui.analysis.kernel.code_view import CodeView
from ncutui.code.counters import SAMPLES
from ncutui.render import style
from ncutui.render.code.columns import CodeColumn, ColumnMaker, make_columns, row_mark
from ncutui.render.code.table import code_table, code_text, position
from ncutui.render.page import Page

from ..widgets.columns import Column
from ..widgets.table import Table

_NARROWEST_CODE = 30
_HEAT = " ░▒▓█"


class CodePane(Table[int]):
    """A table whose rows are indices into a listing's lines or its instructions, in rising order."""

    def __init__(self, view: CodeView) -> None:
        super().__init__()
        self.view = view
        self.placeholder = "Nothing is marked. Press M to show all."
        self.pan = 0
        """How many characters of the code are scrolled off to the left."""
        self._linked_line: int | None = None
        self._makers: Sequence[ColumnMaker] = ()
        self._strip = lru_cache(maxsize=1)(self._heat_strip)

    def set_columns(self, makers: Sequence[ColumnMaker], *, with_ptx: bool) -> None:
        view = self.view
        shows_ptx = with_ptx and not view.by_line
        columns = [_as_column(figure, place) for place, figure in enumerate(make_columns(view, makers))]
        columns.append(_position_column(view))
        columns.append(Column("", 1, lambda index, _: row_mark(view, index), is_fixed=True))
        columns.append(self._code_column(widest=50 if shows_ptx else 400))
        if shows_ptx:
            instructions = view.listing.instructions
            columns.append(_text_column("PTX", lambda index, _: instructions[index].ptx, widest=60))
        self._makers = makers
        self.columns = columns
        self.refresh()

    def set_rows(self, rows: Sequence[int]) -> None:
        if rows != self.rows:
            self._strip.cache_clear()
            self.show(self.columns, rows)

    def set_title(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self.refresh()

    def stand_on(self, index: int) -> None:
        """Put the cursor on a line or an instruction, or on the next one that is shown."""
        self.place_cursor(bisect_left(self.rows, index))

    def link(self, line: int | None) -> None:
        """Mark the instructions that are charged to this source line."""
        if line != self._linked_line:
            self._linked_line = line
            self.refresh_gutter(range(self.top, self.top + self.page_height))

    def styled_row(self, index: int) -> Text:
        row = super().styled_row(index)
        if self._linked_line is None or index == self.cursor:
            return row
        if self._linked_line not in self.view.listing.chain(self.rows[index]):
            return row
        return Text.assemble(("┃", style.ACCENT), row[1:])

    def edge(self, y: int) -> Text:
        """Return a cell of the heat strip, which takes the scroll bar's place."""
        strip = self._strip(self.page_height)
        return strip[y] if y < len(strip) else Text(" ")

    def search_text(self, index: int) -> str:
        listing = self.view.listing
        row = self.rows[index]
        if self.view.by_line:
            return listing.lines[row].text or ""
        return listing.instructions[row].sass

    def as_page(self) -> Page:
        if not self.rows:
            return []
        return [code_table(self.view, self.rows, self._makers)]

    def _code_column(self, widest: int) -> Column:
        def cell(index: int, _width: int) -> Text:
            return code_text(self.view, index)[self.pan :]

        title = "Source" if self.view.by_line else "SASS"
        return _text_column(title, cell, widest)

    def _heat_strip(self, height: int) -> list[Text]:
        """Return the whole pane's samples and marks, squeezed into this height."""
        samples = self.view.column(SAMPLES)
        if samples is None or not self.rows:
            return []
        stretches = np.array_split(np.asarray(self.rows), min(height, len(self.rows)))
        totals = [samples[stretch].sum() for stretch in stretches]
        heats = np.nan_to_num(totals).clip(min=0)
        hottest = heats.max() or 1
        levels = np.ceil((len(_HEAT) - 1) * heats / hottest).astype(int)
        marked = self.view.markers.keys()
        return [
            _heat_cell(level, is_marked=not marked.isdisjoint(stretch.tolist()))
            for level, stretch in zip(levels, stretches, strict=True)
        ]


def _heat_cell(level: int, *, is_marked: bool) -> Text:
    if not is_marked:
        return Text(_HEAT[level], style.ACCENT)
    return Text(_HEAT[level] if level else "!", style.BAD)


def _as_column(figure: CodeColumn, place: int) -> Column:
    """Return a figure as a column of the table. Where the pane is narrow, the last figures go first."""
    return Column(figure.title, figure.width, lambda index, _: figure.cell(index), figure.align, dispensable=place)


def _text_column(title: str, cell: Callable[[int, int], str | Text], widest: int) -> Column:
    return Column(title, _NARROWEST_CODE, cell, "l", widest=widest, narrowest=_NARROWEST_CODE // 3, is_fixed=True)


def _position_column(view: CodeView) -> Column:
    def cell(index: int, _width: int) -> Text:
        return Text(position(view, index), style.MUTED)

    if view.by_line:
        title = "Line"
        longest = str(max(line.number for line in view.listing.lines))
    else:
        title = "Offset"
        longest = position(view, len(view.listing.instructions) - 1)
    return Column(title, max(len(title), len(longest)), cell, is_fixed=True)
