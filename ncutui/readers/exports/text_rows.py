"""One row of a table in ncu's text: by the table's columns or, where those are lost, by its words."""

import re
from typing import NamedTuple

from .labels import is_known

_BORDER = re.compile(r" *(-{3,}) (-{3,})((?: -{3,}){1,3})")
_UNIT = re.compile(
    r"%|[\w%]{1,20}/\w{1,20}|[KMGT]?(?:byte|hz)|[nuµm]?s(?:econd)?"
    r"|(?:cycle|inst|warp|block|thread|sector|request|cluster|SM|pass)s?"
)
_VALUE = re.compile(r"-?[0-9][0-9.,'’\u00a0\u202f]*|n/a|-?nan|-?inf")
_MOST_WORDS_IN_A_LABEL = 8


class Row(NamedTuple):
    label: str
    unit: str
    value: str
    """In a summary, the average."""


class Columns(NamedTuple):
    """Where the columns of a table lie in its lines. One space parts each from the next."""

    label_start: int
    label_end: int
    unit_end: int
    value_start: int
    """A summary has a minimum and a maximum before this."""
    value_end: int

    @property
    def is_summary(self) -> bool:
        return self.value_start > self.unit_end

    def row(self, line: str) -> Row | None:
        """Return the row on this line, or None if the line does not keep to the columns."""
        start, label_end, unit_end, value_start, _ = self
        gaps = line[:start] + line[label_end : label_end + 1] + line[unit_end : unit_end + 1]
        gaps += line[value_start : value_start + 1]
        if gaps.strip() or line[start].isspace():
            return None
        return Row(line[start:label_end].strip(), line[label_end:unit_end].strip(), line[value_start:].strip())


def columns_under(line: str) -> Columns | None:
    """Return the columns that this line draws, if it is a table's border."""
    border = _BORDER.fullmatch(line)
    if not border:
        return None
    return Columns(*border.span(1), border.end(2), line.rindex(" "), len(line))


def loose_row(text: str, *, is_summary: bool) -> Row | None:
    """Return the row that the words make, if they are a label, perhaps a unit, and a value."""
    words = [word for word in text.replace("\t", " ").split(" ") if word]
    value_count = 3 if is_summary else 1
    before, values = words[:-value_count], words[-value_count:]
    if not before:
        return None
    are_numbers = all(map(_VALUE.fullmatch, values))
    if is_known(" ".join(before)):
        if are_numbers or not (is_summary or _UNIT.fullmatch(values[0])):
            return Row(" ".join(before), "", values[-1])
    elif are_numbers and len(before) > 1 and _UNIT.fullmatch(before[-1]):
        return Row(" ".join(before[:-1]), before[-1], values[-1])
    return None


def starts_with_label(text: str) -> bool:
    words = text.split(maxsplit=_MOST_WORDS_IN_A_LABEL)[:_MOST_WORDS_IN_A_LABEL]
    return any(is_known(" ".join(words[:count])) for count in range(1, len(words) + 1))
