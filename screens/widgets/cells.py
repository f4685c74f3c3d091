"""Fits text into a fixed number of cells."""

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text
from textual.strip import Strip

from ncutui.render.text import as_text

_RENDERER = Console(width=1)


def fit(content: str | Text, width: int, align: str = "l") -> Text:
    """Return the content, cut or padded to exactly this width."""
    return Text.assemble(*padded(content, width, align))


def padded(content: str | Text, width: int, align: str) -> tuple[str | Text, str | Text]:
    """Return the content, cut if it is too long, and the spaces before or after it."""
    room = width - cell_len(str(content))
    if room < 0:
        content = _cut(content, width)
    spaces = " " * room
    if align == "r":
        return spaces, content
    return content, spaces


def spread(left: str | Text, right: str | Text, width: int) -> Text:
    """Return a line with one text at each end. The left one gives way."""
    right = as_text(right)
    if not right:
        return fit(left, width)
    left = fit(left, width - right.cell_len - 1)
    return fit(Text.assemble(left, " ", right), width)


def to_strip(text: Text, width: int) -> Strip:
    """Return a line as Textual draws it."""
    segments = Text.assemble(text).render(_RENDERER)  # Assembling makes a span of the text's own style.
    return Strip(segments).adjust_cell_length(width).simplify()


def _cut(content: str | Text, width: int) -> Text:
    text = as_text(content).copy()
    if width > 0:
        text.truncate(width, overflow="ellipsis")
    else:
        text.truncate(0, overflow="crop")
    return text
