"""Fits a page to a width."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from . import style
from .column_widths import GAP, Widths, column_widths
from .page import Block, Drawing, Grid, Heading, Line, Prose, Target
from .text import as_text, joined, shorten, wrap

PROSE_WIDTH = 110
_REMARK_INDENT = 4
_RULES = {1: "━", 2: "─"}
"""What follows a heading to the end of its line, by its level."""


def lay_out(page: Iterable[Block], width: int) -> list[Line]:
    """Return a page as lines of at most `width` cells."""
    lines: list[Line] = []
    for block in page:
        if isinstance(block, Heading) and lines and lines[-1].text:
            lines.append(Line(Text()))
        lines += _lines(block, max(width, 1))
    return lines


def _lines(block: Block, width: int) -> Iterable[Line]:
    match block:
        case Heading():
            return _heading(block, width)
        case Prose():
            return _prose(block, width)
        case Grid():
            return _grid(block, width - block.indent)
        case Drawing():
            return block.draw(width)


def _heading(heading: Heading, width: int) -> list[Line]:
    title = Text.assemble(heading.text)
    title.stylize_before(style.HEADING)
    *above, last = wrap(title, width)
    rule = _RULES.get(heading.level, "") * (width - last.cell_len - 1)
    ruled = Text.assemble(last, (f" {rule}", style.MUTED))
    return [Line(joined(part), heading.target) for part in (*above, ruled)]


def _prose(prose: Prose, width: int) -> list[Line]:
    parts = wrap(prose.text, min(width, PROSE_WIDTH) - prose.indent)
    return [Line(joined(" " * prose.indent, part), prose.target) for part in parts]


def _grid(grid: Grid, width: int) -> Iterator[Line]:
    remarks: Sequence[str | Text] = ()
    if grid.has_remarks:
        remarks = [row[-1] for row in grid.rows]
        grid = grid._replace(headers=grid.headers[:-1], rows=[row[:-1] for row in grid.rows], align=grid.align[:-1])
    for group, widths in enumerate(column_widths(grid, width)):
        is_continuation = group > 0
        if is_continuation:
            yield Line(Text())
        if grid.headers:
            yield from _row([Text(header, style.MUTED) for header in grid.headers], widths, grid, None)
        _, *figure_columns = widths
        for row, target, remark in zip_longest(grid.rows, grid.targets, remarks):
            if not is_continuation or any(row[column] for column in figure_columns):
                yield from _row(row, widths, grid, target)
            if remark and not is_continuation:
                yield from _prose(Prose(remark, grid.indent + _REMARK_INDENT, target), grid.indent + width)


def _row(row: Sequence[str | Text], widths: Widths, grid: Grid, target: Target | None) -> Iterator[Line]:
    shown = {column: width for column, width in widths.items() if width}
    cells = [_cell_lines(row[column], column, width, grid) for column, width in shown.items()]
    for pieces in zip_longest(*cells, fillvalue=Text()):
        parts: list[str | Text] = [" " * grid.indent]
        for (column, width), piece in zip(shown.items(), pieces, strict=True):
            padding = " " * (width - piece.cell_len)
            if grid.align[column] == "r":
                parts += [padding, piece]
            else:
                parts += [piece, padding]
            parts.append(" " * GAP)
        yield Line(joined(*parts), target)


def _cell_lines(cell: str | Text, column: int, width: int, grid: Grid) -> list[Text]:
    if column == grid.names:
        return _shortened(cell, width)
    if column == 0:
        return _hanging(cell, width)
    return wrap(cell, width)


def _shortened(name: str | Text, width: int) -> list[Text]:
    text = as_text(name).copy()
    text.plain = shorten(text.plain, width)
    return wrap(text, width)


def _hanging(label: str | Text, width: int) -> list[Text]:
    """Return a row's name, indented where it runs on so that it is not taken for the next row's."""
    text = as_text(label)
    lines = wrap(text, width)
    if len(lines) == 1 or width < 4 or "\n" in text.plain:
        return lines
    if any(cell_len(word) >= width for word in text.plain.split()):
        return lines
    first = lines[0]
    remainder = text.plain[len(first) :].lstrip()
    rest = wrap(text[len(text) - len(remainder) :], width - 1)
    return [first, *(Text.assemble(" ", line) for line in rest)]
