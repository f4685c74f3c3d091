"""Source lines or instructions, with their figures and a heat strip."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rich.text import Text

from ncutui.analysis.kernel.code_view import CodeView
from ncutui.code.counters import SAMPLES
from ncutui.render import style
from ncutui.render.code.columns import CodeColumn, ColumnMaker, make_columns, row_mark
from ncutui.render.code.table import code_table, code_text, position
from ncutui.render.page import Page

from ..widgets.table import Column, Table

_NARROWEST_CODE = 30
_HEAT = " ░▒▓█"


class CodePane(Table[int]):
    """Its rows are indices into one side of a listing, in rising order."""

    def __init__(self) -> None:
        super().__init__()
        self.side: CodeView | None = None
        self._linked_line: int | None = None
        self.pan = 0
        self._makers: Sequence[ColumnMaker] = ()
        self._strip = lru_cache(maxsize=1)(self._heat_strip)

    def set_columns(self, side: CodeView, makers: Sequence[ColumnMaker], *, with_ptx: bool = False) -> None:
        self.side, self._makers = side, makers
        listing = side.listing
        figures = [_as_column(figure, place) for place, figure in enumerate(make_columns(side, makers))]
        last = len(listing.lines if side.by_line else listing.instructions) - 1
        digits = len(str(max(line.number for line in listing.lines))) if side.by_line else len(position(side, last))
        ptx = Column("PTX", _NARROWEST_CODE, lambda index, _: listing.instructions[index].ptx, "l", widest=60)
        self.columns = [
            *figures,
            Column(
                "Line" if side.by_line else "Offset",
                max(digits, 4 if side.by_line else 6),
                lambda index, _: Text(position(side, index), style.MUTED),
            ),
            Column("", 1, lambda index, _: row_mark(side, index)),
            Column(
                "Source" if side.by_line else "SASS",
                _NARROWEST_CODE,
                lambda index, _: code_text(side, index)[self.pan :],
                "l",
                widest=50 if with_ptx else 400,
            ),
            *([ptx] if with_ptx else []),
        ]
        self.refresh()

    def set_rows(self, rows: Sequence[int]) -> None:
        if rows != self.rows:
            self._strip.cache_clear()
            self.show(self.columns, rows)

    def stand_on(self, index: int) -> None:
        """On that row, or the next one that is shown."""
        self.place_cursor(bisect_left(self.rows, index))

    def link(self, line: int | None) -> None:
        """Marks the instructions of this source line."""
        if line != self._linked_line:
            self._linked_line = line
            self.refresh_gutter(range(self.top, self.top + self.page_height))

    def styled_row(self, index: int) -> Text:
        row, line = super().styled_row(index), self._linked_line
        is_linked = self.side and line is not None and self.side.listing.line_of(self.rows[index]) == line
        return Text.assemble(("┃", style.ACCENT), row[1:]) if is_linked and index != self.cursor else row

    def edge(self, y: int) -> Text:
        """The whole pane's samples and marks, squeezed into its height."""
        strip = self._strip(self.page_height)
        return strip[y] if y < len(strip) else Text(" ")

    def search_text(self, index: int) -> str:
        assert self.side
        listing, row = self.side.listing, self.rows[index]
        return (listing.lines[row].text or "") if self.side.by_line else listing.instructions[row].sass

    def as_page(self) -> Page:
        return [code_table(self.side, self.rows, self._makers)] if self.side and self.rows else []

    def _heat_strip(self, height: int) -> list[Text]:
        samples = self.side.column(SAMPLES) if self.side else None
        if self.side is None or samples is None or not self.rows:
            return []
        stretches = np.array_split(np.asarray(self.rows), min(height, len(self.rows)))
        heats = np.nan_to_num([samples[stretch].sum() for stretch in stretches]).clip(min=0)
        levels = np.ceil((len(_HEAT) - 1) * heats / (heats.max() or 1)).astype(int)
        marked = [not self.side.markers.keys().isdisjoint(stretch.tolist()) for stretch in stretches]
        return [
            Text(_HEAT[level] if level or not is_marked else "!", style.BAD if is_marked else style.ACCENT)
            for level, is_marked in zip(levels, marked, strict=True)
        ]


def _as_column(figure: CodeColumn, place: int) -> Column:
    """Where the pane is narrow, the last figures go first."""
    return Column(figure.title, figure.width, lambda index, _: figure.cell(index), figure.align, dispensable=place)
