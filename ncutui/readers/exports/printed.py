"""An export as it was printed, whether as CSV or as text. No number is read yet: that takes the whole file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Process
from ...model.launch import Shape

_SHAPE = re.compile(r"\(\s*([0-9]{1,10}),\s*([0-9]{1,10}),\s*([0-9]{1,10})\s*\)")


class Caption(NamedTuple):
    """Where a value stands and what it is called. The raw page has no sections, and a header has no table."""

    section: str
    table: str
    label: str
    unit: str


class Entry(NamedTuple):
    """One value, with the number of its line."""

    caption: Caption
    text: str
    line: int


class Message(NamedTuple):
    """What one of ncu's rules says."""

    line: int
    section: str
    """Its title in text, and its ID in CSV."""
    tag: str
    """Its severity, such as OPT or WRN."""
    text: str
    rule: str = ""
    estimate: str = ""
    scope: str = ""


@dataclass
class PrintedLaunch:
    id: int
    name: str
    process: Process
    stream: int | None = None
    grid: Shape | None = None
    block: Shape | None = None
    capability: str = ""
    ranges: tuple[str, ...] = ()
    entries: list[Entry] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)


class Printout(NamedTuple):
    launches: list[PrintedLaunch]
    lost_lines: list[int]
    """The numbers of the lines that are cut short or damaged."""

    def entries(self) -> Iterator[Entry]:
        return (entry for launch in self.launches for entry in launch.entries)


def shape(text: str) -> Shape | None:
    """Return a grid or block that is printed as `(x, y, z)`, or None."""
    match = _SHAPE.fullmatch(text)
    if not match:
        return None
    x, y, z = map(int, match.groups())
    return x, y, z
