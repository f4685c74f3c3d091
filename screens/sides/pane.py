"""The source or the SASS of two builds, in one list, so that they scroll together."""

from functools import lru_cache, partial

from rich.text import Text

from ncutui.analysis.compare.alignment import Match, Row
from ncutui.analysis.compare.sides import Sides
from ncutui.code.pressure import register_peak
from ncutui.render.compare.sides import SidesDrawer, change_in_words, codes, sides_table
from ncutui.render.page import Page

from ..widgets.rows import RowList


class SidesPane(RowList):
    def __init__(self, sides: Sides) -> None:
        super().__init__()
        self.sides = sides
        self.pan = 0
        """How many characters of the code are scrolled off to the left."""
        self._drawer = lru_cache(maxsize=1)(partial(SidesDrawer, sides))
        self._ranks = {number: rank for rank, change in enumerate(sides.changes) for number in change.rows}

    @property
    def current(self) -> Row:
        return self.sides.rows[self.cursor]

    @property
    def row_count(self) -> int:
        return len(self.sides.rows)

    def row_text(self, index: int) -> Text:
        return self._drawer(self.row_width).row(self.sides.rows[index], self.pan)

    def heading_lines(self) -> list[Text]:
        return [Text.assemble(" ", line) for line in self._drawer(self.row_width).headings()]

    @property
    def _heading_height(self) -> int:
        return 2

    def search_text(self, index: int) -> str:
        return "\n".join(code.plain for code in codes(self.sides, self.sides.rows[index]))

    def as_page(self) -> Page:
        return [sides_table(self.sides, self.sides.rows)]

    def step_changes(self, step: int) -> str:
        """Go to the next largest change, or from elsewhere to the largest, and return a message that says which."""
        if self.cursor not in self._ranks:
            return self.go_to_change(0)
        return self.go_to_change((self._ranks[self.cursor] + step) % len(self.sides.changes))

    def go_to_peak(self) -> str:
        """Go to the instruction at which the later version has most registers live. The pane must show SASS."""
        peak = register_peak(self.sides.new.listing)
        assert peak
        rows = [number for number, row in enumerate(self.sides.rows) if row.new == peak.instruction]
        self.move_cursor(min(rows, default=self.cursor))
        return f"{peak.registers} registers are live here, at the peak."

    def go_to_change(self, rank: int) -> str:
        changes = self.sides.changes
        if not changes:
            return "Nothing changed notably."
        change = changes[rank]
        self.move_cursor(change.focus)
        kind = ", the same code" if self.current.match is Match.SAME else ""
        return f"Change {rank + 1:,} of {len(changes):,}{kind}: {change_in_words(self.sides, change)}"
