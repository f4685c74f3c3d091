"""Output that a terminal has cut at its width, with the lines put together again."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from .csv_cells import has_open_quote
from .headings import ends_across, parse_heading
from .lines import Line

_WIDTHS = range(40, 401)
_MESSAGE_WIDTH = 120
"""ncu pads each line of a message to this."""
_BORDER = re.compile(r" *-{3}[- ]*")
_REST_OF_A_BORDER = re.compile(r" ?-[- ]*")
_REST_OF_A_NUMBER = re.compile(r"[0-9.,]+")
_MESSAGE = re.compile(r" {4}(?:OPT|INF|WRN|ERR|OK |   ) {3}")
_PROCESS_LINE = re.compile(r"\[\d+\] ")
_ROW_START = re.compile(r'"\d+","[1-9]\d*","[^"\d]|"(?:ID|Process ID)","')


def unwrap(lines: list[Line]) -> list[Line]:
    """Return the lines as ncu printed them. They stay as they are unless the longest are plainly cut."""
    width = max(len(text) for _, text in lines)
    if width not in _WIDTHS:
        return lines
    pairs = [(text, following) for (_, text), (_, following) in pairwise(lines) if len(text) == width]
    if not any(_is_cut(text, following) for text, following in pairs):
        return lines
    return list(_rejoined(lines, width))


def mend_numbers(lines: Sequence[Line]) -> list[Line]:
    """Return the lines with each row whole that was broken within its value. The rest just fills the table's width."""
    mended: list[Line] = []
    table_width = 0
    for line in lines:
        _, text = line
        if text.endswith("---") and _BORDER.fullmatch(text):
            table_width = len(text)
        elif table_width and len(mended[-1][1]) + len(text) == table_width and _REST_OF_A_NUMBER.fullmatch(text):
            number, start = mended.pop()
            line = number, start + text
        mended.append(line)
    return mended


def _is_cut(text: str, following: str) -> bool:
    if text.startswith(('"ID","', '"Process ID","')):
        return '"' in following and not _ROW_START.match(following)
    if _BORDER.fullmatch(text):
        return bool(_REST_OF_A_BORDER.fullmatch(following))
    return not following.startswith("  ") and ends_across(text, following)


def _rejoined(lines: Sequence[Line], width: int) -> Iterator[Line]:
    table_width = 0
    index = 0
    while index < len(lines):
        number, text = lines[index]
        index += 1
        pieces = [text]
        while index < len(lines) and _goes_on(pieces, lines[index][1], width, table_width):
            pieces[-1] = pieces[-1].ljust(width)
            pieces.append(lines[index][1])
            index += 1
        text = "".join(pieces)
        if _BORDER.fullmatch(text):
            table_width = len(text)
        yield number, text


def _goes_on(pieces: Sequence[str], following: str, width: int, table_width: int) -> bool:
    """Return whether the following line is the next piece. A line may also be just as long as the terminal is wide."""
    first = pieces[0]
    last = pieces[-1]
    if not following or following.startswith("==PROF=="):
        return False
    if first.startswith('"'):  # A space at the cut may have been trimmed.
        is_full = len(last) == width or (len(last) == width - 1 and not last.endswith(('"', '",')))
        is_whole = last.endswith('"') and following.startswith('"') and not has_open_quote("".join(pieces))
        return is_full and not is_whole and not _ROW_START.match(following)
    if len(last) != width or not first.startswith("  "):
        return False
    if _BORDER.fullmatch(first):
        return bool(_REST_OF_A_BORDER.fullmatch(following))
    if not following.startswith("  "):  # Each of ncu's own lines is indented.
        return not _PROCESS_LINE.match(following)
    length = width * len(pieces)
    if _MESSAGE.match(first):
        return length < _MESSAGE_WIDTH
    if "Metric Name" in first:  # On the raw page it comes before any border.
        return not _BORDER.fullmatch(following)
    return length < table_width and not parse_heading("".join(pieces).strip(), 0)
