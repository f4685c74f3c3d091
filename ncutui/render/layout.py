"""Fits a page to a width."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from . import style
from .page import Block, Drawing, Grid, Heading, Line, Prose, Target

GAP = 2
PROSE_WIDTH = 110
_NARROWEST_WRAP = 14
_LONGEST_WORD = 20
_LONGEST_NUMBER = 32
_WRAPPER = Console(width=1, color_system=None)


def lay_out(page: Iterable[Block], width: int) -> list[Line]:
    lines: list[Line] = []
    for block in page:
        if isinstance(block, Heading) and lines and lines[-1].text:
            lines.append(Line(Text()))
        lines += _lines(block, max(width, 1))
    return lines


def as_text(content: str | Text) -> Text:
    """Never parsed as markup."""
    return content if isinstance(content, Text) else Text(content)


def wrap(content: str | Text, width: int) -> list[Text]:
    text = as_text(content)
    if text.cell_len <= width and "\n" not in text.plain:
        return [text]
    wrapped = list(text.wrap(_WRAPPER, max(width, 2), overflow="fold"))
    for line in wrapped:
        line.rstrip()
    return wrapped


def left_aligned(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def right_aligned(text: Text, width: int) -> Text:
    return Text.assemble(" " * (width - text.cell_len), text)


def shorten(name: str, width: int) -> str:
    """Cuts the middle: kernels' names differ at either end."""
    if cell_len(name) <= width or width < 3:
        return name
    head = (width - 1) * 2 // 5
    tail = set_cell_size(name[::-1], width - 1 - head)[::-1]
    return f"{set_cell_size(name, head)}…{tail}"


def fits(grid: Grid, width: int) -> bool:
    """Whether the table can be laid out with nothing wrapped."""
    columns = zip(*filter(None, [grid.headers, *grid.rows]), strict=True)
    return grid.indent + sum(max(cell_len(str(cell)) for cell in column) + GAP for column in columns) - GAP <= width


def _lines(block: Block, width: int) -> Iterable[Line]:
    match block:
        case Heading():
            return _heading(block, width)
        case Prose(text, indent, target):
            return [_line(indent, [part], target) for part in wrap(text, min(width, PROSE_WIDTH) - indent)]
        case Grid():
            return _grid(block, width - block.indent)
        case Drawing(draw):
            return draw(width)


def _line(indent: int, parts: Iterable[str | Text], target: Target | None = None) -> Line:
    text = Text.assemble(" " * indent, *parts)
    text.rstrip()
    return Line(text, target)


def _heading(heading: Heading, width: int) -> Iterator[Line]:
    title = Text.assemble(heading.text)
    title.stylize_before(style.HEADING)
    *above, last = wrap(title, width)
    rule = {1: "━", 2: "─"}.get(heading.level, "") * (width - last.cell_len - 1)
    for part in (*above, Text.assemble(last, (f" {rule}", style.MUTED))):
        yield _line(0, [part], heading.target)


def _grid(grid: Grid, width: int) -> Iterator[Line]:
    headers = grid.headers or [""] * len(grid.align)
    cells = [max((cell_len(str(row[index])) for row in grid.rows), default=0) for index in range(len(grid.align))]
    wanted = [max(cell, cell_len(header)) for cell, header in zip(cells, headers, strict=True)]
    roomy = sum(wanted) + GAP * (len(wanted) - 1) <= width
    needed = wanted if roomy else [_needed(grid, index, header, cells[index]) for index, header in enumerate(headers)]
    for number, columns in enumerate(_split_columns(needed, width)):
        widths = _share_width(columns, needed, wanted, cells, grid.align, width)
        if number:
            yield Line(Text())
        if grid.headers:
            yield from _row([Text(header, style.MUTED) for header in headers], widths, grid, None)
        for row, target in zip_longest(grid.rows, grid.targets):
            if not number or any(row[column] for column in columns[1:]):
                yield from _row(row, widths, grid, target)


def _needed(grid: Grid, column: int, header: str, widest: int) -> int:
    """The width below which a column would break a number or a word."""
    if grid.align[column] == "l":
        longest_word = max((cell_len(word) for row in grid.rows for word in str(row[column]).split()), default=0)
        widest = min(widest, max(_NARROWEST_WRAP, min(longest_word, _LONGEST_WORD)))
    return max(widest, *map(cell_len, header.split() or [""]))


def _split_columns(needed: Sequence[int], width: int) -> list[list[int]]:
    """Groups of columns that fit side by side. The first column names the rows, so each group repeats it."""
    groups = [[0]]
    for index in range(1, len(needed)):
        if len(groups[-1]) > 1 and sum(needed[column] + GAP for column in groups[-1]) + needed[index] > width:
            groups.append([0])
        groups[-1].append(index)
    return groups


def _share_width(
    columns: Sequence[int], needed: Sequence[int], wanted: Sequence[int], cells: Sequence[int], align: str, width: int
) -> dict[int, int]:
    widths = {column: needed[column] for column in columns}
    room = width - sum(widths.values()) - GAP * (len(columns) - 1)
    # Words give way before numbers do, unless a number is too long for any pane.
    floors = {column: min(cells[column], _LONGEST_NUMBER) if align[column] == "r" else 6 for column in columns}
    for floor in (floors, dict.fromkeys(columns, 2)):
        for column in sorted(columns, key=lambda column: floor[column] - widths[column]):
            cut = max(0, min(-room, widths[column] - floor[column]))
            widths[column] -= cut
            room += cut
    # Cells stop wrapping before headers do, and narrow columns before wide ones.
    for goal in (cells, wanted):
        short = sorted((column for column in columns if widths[column] < goal[column]), key=goal.__getitem__)
        for place, column in enumerate(short):
            extra = min(goal[column] - widths[column], max(0, room) // (len(short) - place))
            widths[column] += extra
            room -= extra
    return widths


def _row(row: Sequence[str | Text], widths: dict[int, int], grid: Grid, target: Target | None) -> Iterator[Line]:
    shown = {column: width for column, width in widths.items() if width}
    cells = [
        (_cut if column == grid.names else wrap if column else _hanging)(row[column], width)
        for column, width in shown.items()
    ]
    for pieces in zip_longest(*cells, fillvalue=Text()):
        parts: list[str | Text] = []
        for (column, width), piece in zip(shown.items(), pieces, strict=True):
            padding = " " * (width - piece.cell_len)
            parts += [padding, piece] if grid.align[column] == "r" else [piece, padding]
            parts.append(" " * GAP)
        yield _line(grid.indent, parts, target)


def _hanging(label: str | Text, width: int) -> list[Text]:
    """A row's name, indented where it runs on so that it is not taken for the next row's."""
    first, *rest = wrap(label, width)
    if not rest or width < 4 or "\n" in str(label) or max(map(cell_len, str(label).split() or [""])) >= width:
        return [first, *rest]
    text = as_text(label)
    start = len(text) - len(text.plain[len(first) :].lstrip())
    return [first, *(Text.assemble(" ", line) for line in wrap(text[start:], width - 1))]


def _cut(name: str | Text, width: int) -> list[Text]:
    text = as_text(name).copy()
    text.plain = shorten(text.plain, width)
    return wrap(text, width)
