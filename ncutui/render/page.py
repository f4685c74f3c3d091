"""A page is a list of blocks. It has no width yet, so one page serves the terminal, Markdown and CSV."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from rich.text import Text

from ..analysis.engine.assessment import Problem
from ..analysis.kernel.block_settings import Setting
from ..analysis.summary.rows import LaunchRow
from . import style


class ToMetric(NamedTuple):
    name: str
    description: str = ""


class ToSection(NamedTuple):
    id: str


class ToUrl(NamedTuple):
    address: str


class ToCode(NamedTuple):
    address: int


class ToLine(NamedTuple):
    file: str
    """A path, or the end of one."""
    number: int


class ToProblem(NamedTuple):
    """The worst line of a finding."""

    problem: Problem


class ToLaunch(NamedTuple):
    row: LaunchRow


class ToFold(NamedTuple):
    """Shows or hides the rest of something, in place."""

    key: Hashable


class ToSetting(NamedTuple):
    """Asks for another value in the occupancy calculator."""

    setting: Setting


class ToScreen(Enum):
    """Another screen for the same launch, as `module:Class`."""

    SIDES = "sides.screen:SidesScreen"
    WHAT_IF = "what_if.screen:WhatIfScreen"


ToSource = ToCode | ToLine | ToProblem
Target = ToMetric | ToSection | ToUrl | ToSource | ToLaunch | ToFold | ToSetting | ToScreen
"""Where Enter leads from a line of a page."""

Cells = list[str | Text]
"""One row of a table."""


class Heading(NamedTuple):
    """A title. Level 1 is a launch, 2 a section, 3 an item in one."""

    text: str | Text
    level: int = 3
    target: Target | None = None


class Prose(NamedTuple):
    """A paragraph, wrapped to the width."""

    text: str | Text
    indent: int = 0
    target: Target | None = None


class Grid(NamedTuple):
    """A table. When it is too wide, left-aligned columns wrap and then it splits; a number is never cut."""

    headers: Sequence[str]
    """Empty for a table without a header line."""
    rows: Sequence[Sequence[str | Text]]
    align: str
    """`l` or `r` for each column."""
    targets: Sequence[Target | None] = ()
    """Empty, or one for each row."""
    indent: int = 0
    names: int | None = None
    """The column of kernels' names, which are cut in the middle rather than wrapped."""
    has_remarks: bool = False
    """Whether the last column holds sentences, which a terminal shows beneath each row."""


class Line(NamedTuple):
    text: Text
    target: Target | None = None


class Drawing(NamedTuple):
    """Lines made to measure. `draw` is given the width, and must not exceed it."""

    draw: Callable[[int], Sequence[Line]]
    data: Grid | None = None
    """The same figures as a table, for CSV."""


Block = Heading | Prose | Grid | Drawing
Page = list[Block]


def note(text: str, indent: int = 0) -> Prose:
    """Return a paragraph that stands back from the figures around it."""
    return Prose(style.muted(text), indent)


def blank_line() -> Prose:
    return Prose("")


def facts_grid(facts: Mapping[str, str]) -> Grid:
    """Return a table of labels and facts, without those that are empty."""
    rows: list[Cells] = [[Text(label, style.MUTED), fact] for label, fact in facts.items() if fact]
    return Grid((), rows, "ll")
