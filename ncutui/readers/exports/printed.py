"""An export as it was printed, whether as CSV or as text. No number is read yet: that takes the whole file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Process
from ...model.launch import Shape

_SHAPE = re.compile(r"\(?\s*([0-9]{1,10})\s*,\s*([0-9]{1,10})\s*,\s*([0-9]{1,10})\s*\)?")
_THOUSANDS_MARK = re.compile(r"(?<=[0-9])[,.'’\s](?=[0-9]{2})")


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
    line: int
    """Where it starts in the file."""
    name: str = ""
    """Empty if it was not printed."""
    process: Process = field(default=Process())
    id: int = 0
    """The least that its ID can be. Text prints none, and launches of a later run follow on."""
    count: int = 1
    """How many launches the values are the averages of."""
    device: str = ""
    stream: int | None = None
    grid: Shape | None = None
    block: Shape | None = None
    capability: str = ""
    ranges: tuple[str, ...] = ()
    entries: list[Entry] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    is_csv: bool = False

    @property
    def page(self) -> str:
        """The kind of page that it is on."""
        has_sections = any(entry.caption.section for entry in self.entries[:1])
        return ("details" if has_sections else "raw") + (" CSV" if self.is_csv else " text")


@dataclass
class Printout:
    """What was read, and what was not."""

    launches: list[PrintedLaunch] = field(default_factory=list)
    lost_lines: list[int] = field(default_factory=list)
    """The numbers of the lines that are cut short or damaged."""
    unread_launches: list[int] = field(default_factory=list)
    """Where something that looks like a launch starts, whose values could not be read."""
    mixed_launches: list[int] = field(default_factory=list)
    """Where a launch starts whose lines cannot be told from those of another process."""
    nameless_rows: list[int] = field(default_factory=list)
    """Where a launch starts whose Kernel Name cell is empty."""

    def entries(self) -> Iterator[Entry]:
        return (entry for launch in self.launches for entry in launch.entries)

    def extend(self, other: "Printout") -> None:
        self.launches += other.launches
        self.lost_lines += other.lost_lines
        self.unread_launches += other.unread_launches
        self.mixed_launches += other.mixed_launches
        self.nameless_rows += other.nameless_rows


def shape(text: str) -> Shape | None:
    """Return a grid or block that is printed as `(x, y, z)` or, by the GUI, as `x, y, z`. None if it is neither."""
    match = _SHAPE.fullmatch(text) or _SHAPE.fullmatch(_THOUSANDS_MARK.sub("", text))
    if not match:
        return None
    x, y, z = map(int, match.groups())
    return x, y, z
