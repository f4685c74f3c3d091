"""How a table's columns share the width, and where the table splits if they cannot."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from .page import Grid

GAP = 2
_NARROWEST_WRAP = 14
_NARROWEST_WORDS = 6
_NARROWEST_COLUMN = 2
_LONGEST_WORD = 20
_LONGEST_NUMBER = 32

Widths = dict[int, int]
"""By column."""


class _Column(NamedTuple):
    place: int
    is_numeric: bool
    widest_cell: int
    wanted: int
    """The width at which neither a cell nor the header wraps."""
    needed: int
    """The width below which a number or a word would break."""


def fits(grid: Grid, width: int) -> bool:
    """Return whether the table can be laid out with nothing wrapped."""
    return grid.indent + _total([column.wanted for column in _measure(grid)]) <= width


def column_widths(grid: Grid, width: int) -> list[Widths]:
    """Return the widths of each group of columns that stand side by side. There is one group if all of them fit."""
    columns = _measure(grid)
    if _total([column.wanted for column in columns]) > width:
        columns = [column._replace(needed=_needed(grid, column)) for column in columns]
    return [_share(group, width) for group in _split(columns, width)]


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + GAP * (len(widths) - 1)


def _header(grid: Grid, index: int) -> str:
    return grid.headers[index] if grid.headers else ""


def _measure(grid: Grid) -> list[_Column]:
    columns = []
    for index, side in enumerate(grid.align):
        widest_cell = max((cell_len(str(row[index])) for row in grid.rows), default=0)
        wanted = max(widest_cell, cell_len(_header(grid, index)))
        columns.append(_Column(index, side == "r", widest_cell, wanted, needed=wanted))
    return columns


def _needed(grid: Grid, column: _Column) -> int:
    for_header = _longest_word(_header(grid, column.place))
    if column.is_numeric:
        return max(column.widest_cell, for_header)
    longest_word = max((_longest_word(str(row[column.place])) for row in grid.rows), default=0)
    for_words = max(_NARROWEST_WRAP, min(longest_word, _LONGEST_WORD))
    return max(min(column.widest_cell, for_words), for_header)


def _longest_word(text: str) -> int:
    return max(map(cell_len, text.split()), default=0)


def _split(columns: Sequence[_Column], width: int) -> list[list[_Column]]:
    """Return groups of columns that fit side by side. The first column names the rows, so each group repeats it."""
    first, *rest = columns
    groups = [[first]]
    for column in rest:
        with_column = _total([each.needed for each in (*groups[-1], column)])
        if len(groups[-1]) > 1 and with_column > width:
            groups.append([first])
        groups[-1].append(column)
    return groups


def _share(columns: Sequence[_Column], width: int) -> Widths:
    widths = {column.place: column.needed for column in columns}
    # Words give way before numbers do, unless a number is too long for any pane.
    _shrink(widths, {column.place: _floor(column) for column in columns}, width)
    _shrink(widths, dict.fromkeys(widths, _NARROWEST_COLUMN), width)
    # Cells stop wrapping before headers do.
    _grow(widths, {column.place: column.widest_cell for column in columns}, width)
    _grow(widths, {column.place: column.wanted for column in columns}, width)
    return widths


def _floor(column: _Column) -> int:
    if column.is_numeric:
        return min(column.widest_cell, _LONGEST_NUMBER)
    return _NARROWEST_WORDS


def _shrink(widths: Widths, floors: Mapping[int, int], width: int) -> None:
    """Narrow the columns towards their floors until they fit, starting with the one that can spare most."""
    for column in sorted(widths, key=lambda column: floors[column] - widths[column]):
        excess = _total(list(widths.values())) - width
        spare = widths[column] - floors[column]
        widths[column] -= max(0, min(excess, spare))


def _grow(widths: Widths, goals: Mapping[int, int], width: int) -> None:
    """Widen the columns towards their goals while there is room, narrow ones first."""
    short = [column for column in widths if widths[column] < goals[column]]
    short.sort(key=goals.__getitem__)
    for turn, column in enumerate(short):
        room = max(0, width - _total(list(widths.values())))
        fair_part = room // (len(short) - turn)
        widths[column] = min(goals[column], widths[column] + fair_part)
