"""A rectangle of cells to draw on."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from rich.cells import cell_len
from rich.text import Text

from ..page import Line

_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_EMPTY = (" ", "")


class Canvas:
    """Columns count from the left and rows from the top. What falls outside is not drawn."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._rows = [[_EMPTY] * width for _ in range(height)]

    def write(self, column: int, row: int, text: str, style: str = "") -> None:
        if not 0 <= row < self.height:
            return
        for character in text:
            cells = 1 if character.isascii() else cell_len(character)
            if cells and 0 <= column <= self.width - cells:
                self._rows[row][column : column + cells] = [(character, style), ("", style)][:cells]
            column += cells

    def centre(self, column: int, width: int, row: int, text: str, style: str = "") -> None:
        self.write(column + (width - cell_len(text)) // 2, row, text, style)

    def is_free(self, column: int, row: int, width: int, over_dots: bool = False) -> bool:
        if not (0 <= row < self.height and 0 <= column <= self.width - width):
            return False
        return all(cell == _EMPTY or (over_dots and _dots(cell)) for cell in self._rows[row][column : column + width])

    def dot(self, x: int, y: int, style: str) -> None:
        """Sets one of a cell's two by four braille dots. `x` and `y` count dots."""
        if 0 <= x < 2 * self.width and 0 <= y < 4 * self.height:
            cells = self._rows[y // 4]
            cells[x // 2] = chr(_BRAILLE + (_dots(cells[x // 2]) | _DOTS[y % 4][x % 2])), style

    def box(self, column: int, row: int, width: int, height: int, style: str = "") -> None:
        self.write(column, row, f"╭{'─' * (width - 2)}╮", style)
        for inner in range(row + 1, row + height - 1):
            self.write(column, inner, "│", style)
            self.write(column + width - 1, inner, "│", style)
        self.write(column, row + height - 1, f"╰{'─' * (width - 2)}╯", style)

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
    """Each panel starts `width` columns after the one before."""
    lines = []
    for pieces in zip_longest(*panels, fillvalue=Text()):
        line = Text.assemble(*(part for piece in pieces for part in (piece, " " * (width - piece.cell_len))))
        line.rstrip()
        lines.append(Line(line))
    return lines


def _dots(cell: tuple[str, str]) -> int:
    dots = ord(cell[0] or " ") - _BRAILLE
    return dots if 0 <= dots < 256 else 0
