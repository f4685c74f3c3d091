"""Fits text into a fixed number of cells."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text
from textual.strip import Strip

from ncutui.render.text import as_text

_RENDERER = Console(width=1)


def fit(content: str | Text, width: int, align: str = "l") -> Text:
    return Text.assemble(*padded(content, width, align))


def padded(content: str | Text, width: int, align: str) -> tuple[str | Text, str | Text]:
    """The content, cut if it is too long, and the spaces before or after it."""
    if (room := width - cell_len(str(content))) < 0:
        content = as_text(content).copy()
        content.truncate(max(width, 0), overflow="ellipsis" if width > 0 else "crop")
    return (" " * room, content) if align == "r" else (content, " " * room)


def spread(left: str | Text, right: str | Text, width: int) -> Text:
    """One text at each end of a line. The left one gives way."""
    right = as_text(right)
    return fit(Text.assemble(fit(left, width - right.cell_len - 1), " ", right) if right else left, width)


def to_strip(text: Text, width: int) -> Strip:
    return Strip(Text.assemble(text).render(_RENDERER)).adjust_cell_length(width).simplify()
