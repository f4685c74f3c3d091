"""A rectangle of cells to draw on."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from rich.cells import cell_len
from rich.text import Text

from ..page import Line
from ..text import joined, left_aligned

# A cell holds so many braille dots.
DOTS_ACROSS = 2
DOTS_DOWN = 4

_BRAILLE = 0x2800
_DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))

_Cell = tuple[str, str]
"""A character and its style. The second cell of a wide character has no character."""

_EMPTY = (" ", "")


class Canvas:
    """Columns count from the left and rows from the top. What falls outside is not drawn."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._rows = [[_EMPTY] * width for _ in range(height)]

    def write(self, column: int, row: int, text: str, style: str = "") -> None:
        if not 0 <= row < self.height:
            return
        cells = self._rows[row]
        for character in text:
            size = 1 if character.isascii() else cell_len(character)
            if size and 0 <= column <= self.width - size:
                cells[column] = (character, style)
                if size == 2:
                    cells[column + 1] = ("", style)
            column += size

    def centre(self, column: int, width: int, row: int, text: str, style: str = "") -> None:
        """Write in the middle of the `width` cells that start at `column`."""
        self.write(column + (width - cell_len(text)) // 2, row, text, style)

    def is_free(self, column: int, row: int, width: int, over_dots: bool = False) -> bool:
        """Return whether these cells are on the canvas and empty, or with `over_dots`, hold only dots."""
        if not (0 <= row < self.height and 0 <= column <= self.width - width):
            return False
        used = [cell for cell in self._rows[row][column : column + width] if cell != _EMPTY]
        if over_dots:
            return all(_dots(cell) for cell in used)
        return not used

    def dot(self, x: int, y: int, style: str) -> None:
        """Set one braille dot. `x` and `y` count dots."""
        column, dot_x = divmod(x, DOTS_ACROSS)
        row, dot_y = divmod(y, DOTS_DOWN)
        if 0 <= column < self.width and 0 <= row < self.height:
            dots = _dots(self._rows[row][column]) | _DOT_BITS[dot_y][dot_x]
            self._rows[row][column] = (chr(_BRAILLE + dots), style)

    def box(self, column: int, row: int, width: int, height: int, style: str = "") -> None:
        edge = "─" * (width - 2)
        self.write(column, row, f"╭{edge}╮", style)
        for inner_row in range(row + 1, row + height - 1):
            self.write(column, inner_row, "│", style)
            self.write(column + width - 1, inner_row, "│", style)
        self.write(column, row + height - 1, f"╰{edge}╯", style)

    def lines(self) -> list[Text]:
        lines = []
        for cells in self._rows:
            line = Text()
            for style, run in groupby(cells, key=lambda cell: cell[1]):
                line.append("".join([character for character, _ in run]), style or None)
            line.rstrip()
            lines.append(line)
        return lines


def side_by_side(panels: Sequence[Sequence[Text]], width: int) -> list[Line]:
    """Return the panels next to each other, each starting `width` columns after the one before."""
    lines = []
    for pieces in zip_longest(*panels, fillvalue=Text()):
        padded = [left_aligned(piece, width) for piece in pieces]
        lines.append(Line(joined(*padded)))
    return lines


def _dots(cell: _Cell) -> int:
    """Return the bits of a cell's braille dots, or 0 if it holds anything else."""
    character, _ = cell
    dots = ord(character or " ") - _BRAILLE
    return dots if 0 <= dots < 256 else 0
