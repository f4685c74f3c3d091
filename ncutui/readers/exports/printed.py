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
    caption: Caption
    text: str
    line: int


class Message(NamedTuple):
    line: int
    section: str
    """Its title in text, and its ID in CSV."""
    tag: str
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

    def entries(self) -> Iterator[Entry]:
        return (entry for launch in self.launches for entry in launch.entries)


def shape(text: str) -> Shape | None:
    match = _SHAPE.fullmatch(text)
    return (int(match[1]), int(match[2]), int(match[3])) if match else None
