"""Wrapping, cutting and aligning one piece of text."""

import re

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

_WRAPPER = Console(width=1, color_system=None)
_DOT = " · "
_ARROW = " → "
_LAUNCH_ID = re.compile(r" #\d+$")
_SHORTEST_NAME = 6


def as_text(content: str | Text) -> Text:
    """Return a string as rich text, without parsing it as markup."""
    if isinstance(content, Text):
        return content
    return Text(content)


def wrap(content: str | Text, width: int) -> list[Text]:
    """Return text as lines of at most `width` cells. A list such as `a · b · c` breaks between its items."""
    text = as_text(content)
    if text.cell_len <= width and "\n" not in text.plain:
        return [text]
    if _DOT in text.plain:
        text = Text("\n").join(_broken_between_items(line, width) for line in text.split(allow_blank=True))
    lines = list(text.wrap(_WRAPPER, max(width, 2), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def _broken_between_items(line: Text, width: int) -> Text:
    """Return a line with a break in place of each dot after which the next item does not fit."""
    items = line.plain.split(_DOT)
    if max(map(cell_len, items)) > width:
        return line
    pieces = []
    start = 0
    end = len(items[0])
    for item in items[1:]:
        next_end = end + len(_DOT) + len(item)
        if cell_len(line.plain[start:next_end]) > width:
            pieces.append(line[start:end])
            start = end + len(_DOT)
        end = next_end
    return Text("\n").join([*pieces, line[start:]])


def shorten(name: str, width: int) -> str:
    """Return a name that fits, cut in the middle: kernels' names differ at either end."""
    if cell_len(name) <= width or width < 3:
        return name
    head_width = (width - 1) * 2 // 5
    tail_width = width - 1 - head_width
    head = set_cell_size(name, head_width)
    tail = set_cell_size(name[::-1], tail_width)[::-1]
    return f"{head}…{tail}"


def shorten_title(title: str, width: int) -> str:
    """Return a title such as `gemm #1 · 419 µs · memory-bound (L1 95%)` that fits, with no number cut.

    A figure in brackets goes first, then the parts after the second, and then the middle of the name.
    """
    parts = title.split(_DOT)
    if cell_len(title) > width and len(parts) > 2:
        parts[-1] = parts[-1].partition(" (")[0]
    while cell_len(_DOT.join(parts)) > width and len(parts) > 2:
        parts.pop()
    name = _LAUNCH_ID.sub("", parts[0])
    label = parts[0].removeprefix(name)
    for rest in (_DOT.join([label, *parts[1:]]), label):
        if cell_len(name + rest) <= width or width - cell_len(rest) >= _SHORTEST_NAME:
            return _shorten_each(name, width - cell_len(rest)) + rest
    return _shorten_each(name, width)


def _shorten_each(names: str, width: int) -> str:
    """Return a name that fits, or two such as `before → after`, each cut by itself so that the arrow stays."""
    before, arrow, after = names.partition(_ARROW)
    room = width - len(arrow)
    if not arrow or room < _SHORTEST_NAME:
        return shorten(names, width)
    before = shorten(before, max(room // 2, room - cell_len(after)))
    return before + arrow + shorten(after, room - cell_len(before))


def left_aligned(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def right_aligned(text: Text, width: int) -> Text:
    return Text.assemble(" " * (width - text.cell_len), text)


def joined(*parts: str | Text | tuple[str, str]) -> Text:
    """Return the parts as one line, without spaces at its end."""
    line = Text.assemble(*parts)
    line.rstrip()
    return line
