"""Two builds side by side, drawn a row at a time."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...analysis.compare.alignment import Match, Row, align
from ...analysis.compare.code_changes import LineCost
from ...analysis.compare.metric_changes import per_launch
from ...analysis.compare.sass_alignment import shape_of
from ...analysis.compare.sides import Change, Side, Sides
from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ...code.pressure import register_peak
from ...metrics.catalogue.launch import REGISTERS_PER_THREAD
from ...metrics.catalogue.timing import DURATION
from .. import style
from ..code.table import code_text, position
from ..numbers import brief, counted, duration, percent
from ..page import Cells, Drawing, Grid, Line
from ..text import right_aligned

_DIVIDER = Text("│", style.MUTED)
_ROOMY_CODE = 40
"""With less, indentation is squeezed and offsets and shares of samples are left to the words below."""
_TOKEN = re.compile(r"\w+(?:\.reuse)?|\S")


class _Measure(NamedTuple):
    title: str
    unit: str
    phrase: str


_MEASURES = {
    LineCost.TIME: _Measure("Time", "ns", "time"),
    LineCost.EXECUTED: _Measure("Execs", "", "instructions executed"),
    LineCost.CODE_SIZE: _Measure("Size", "", "instructions"),
}


class _Figure(NamedTuple):
    title: str
    width: int
    cell: Callable[[Side, int], Text]


class SidesDrawer:
    """Draws rows to one width. Each half has figures, a line number or offset, a sign, and the code."""

    def __init__(self, sides: Sides, width: int) -> None:
        self._sides = sides
        self._half = (width - 1) // 2
        self._figures = _figures(sides, is_roomy=True)
        if self._code_width < _ROOMY_CODE:
            self._figures = _figures(sides, is_roomy=False)

    @property
    def _code_width(self) -> int:
        return self._half - sum(figure.width + 1 for figure in self._figures) - 2

    def headings(self) -> list[Text]:
        titles = [right_aligned(Text(figure.title), figure.width) for figure in self._figures]
        header = Text(" ", style.MUTED).join([*titles, Text("  Source" if self._sides.by_line else "  SASS")])
        return [
            self._halves(_side_title("Before", self._sides.old), _side_title("After", self._sides.new)),
            self._halves(header, header),
        ]

    def row(self, row: Row, pan: int = 0) -> Text:
        """Return a row, with `pan` characters of its code scrolled off to the left."""
        old_code, new_code = codes(self._sides, row)
        old_sign, new_sign = signs(row)
        return self._halves(
            self._half_row(self._sides.old, row.old, old_sign, old_code, pan),
            self._half_row(self._sides.new, row.new, new_sign, new_code, pan),
        )

    def _half_row(self, side: Side, index: int | None, sign: Text, code: Text, pan: int) -> Text:
        if index is None:
            return Text()
        if self._code_width < _ROOMY_CODE:
            code = code[_indent(code) - _indent(code) // 4 :]
        cells = [right_aligned(figure.cell(side, index), figure.width) for figure in self._figures]
        return Text(" ").join([*cells, sign, code[pan:]])

    def _halves(self, left: Text, right: Text) -> Text:
        halves = [left.copy(), right.copy()]
        for half in halves:
            half.truncate(max(1, self._half), overflow="ellipsis", pad=True)
        return Text.assemble(halves[0], _DIVIDER, halves[1])


def sides_table(sides: Sides, rows: Sequence[Row]) -> Drawing:
    """Return these rows, to print or to save."""
    figures = _figures(sides, is_roomy=True)
    titles = [*(figure.title for figure in figures), "Change", "Code"]
    data: list[Cells] = []
    for row in rows:
        cells: Cells = []
        halves = zip((sides.old, sides.new), (row.old, row.new), signs(row), strict=True)
        for side, index, sign in halves:
            if index is None:
                cells += [""] * len(titles)
            else:
                cells += [*(figure.cell(side, index) for figure in figures), sign, _code(side, index)]
        data.append(cells)

    def draw(width: int) -> list[Line]:
        drawer = SidesDrawer(sides, width)
        texts = [*drawer.headings(), *map(drawer.row, rows)]
        for text in texts:
            text.rstrip()
        return [Line(text) for text in texts]

    headers = [f"{title} {side}" for side in ("before", "after") for title in titles]
    return Drawing(draw, Grid(headers, data, 2 * ("r" * len(figures) + "ll")))


def signs(row: Row) -> tuple[Text, Text]:
    if row.match is Match.SAME:
        return Text(" "), Text(" ")
    if row.match is Match.EDITED:
        return Text("~", f"bold {style.ATTENTION}"), Text("~", f"bold {style.ATTENTION}")
    return Text("-", f"bold {style.BAD}"), Text("+", f"bold {style.GOOD}")


def codes(sides: Sides, row: Row) -> tuple[Text, Text]:
    """Return a row's code on each side. In an edit, the words that differ are underlined."""
    old = _code(sides.old, row.old)
    new = _code(sides.new, row.new)
    if row.match is Match.EDITED:
        key = str if sides.by_line else shape_of
        old_words = list(_TOKEN.finditer(old.plain))
        new_words = list(_TOKEN.finditer(new.plain))
        old_keys, new_keys = ([(at, key(word[0])) for at, word in enumerate(each)] for each in (old_words, new_words))
        for words in align(old_keys, new_keys, Match.SAME):
            if words.match is not Match.SAME and words.old is not None:
                old.stylize("bold underline", *old_words[words.old].span())
            if words.match is not Match.SAME and words.new is not None:
                new.stylize("bold underline", *new_words[words.new].span())
    return old, new


def row_in_words(sides: Sides, row: Row, pan: int = 0) -> list[Text]:
    """Return four lines: the place and figures of each side, with its code beneath."""
    lines = []
    halves = zip(("Before", "After"), (sides.old, sides.new), (row.old, row.new), codes(sides, row), strict=True)
    for label, side, index, code in halves:
        facts = "nothing" if index is None else " · ".join(_facts(side, index))
        lines.append(Text.assemble((label.ljust(7), f"bold {style.ACCENT}"), facts))
        lines.append(Text.assemble("  ", code[_indent(code) + pan :]))
    return lines


def change_in_words(sides: Sides, change: Change) -> str:
    """Return `time 5.21 ms → 310 µs in 4 rows`."""
    measure = _MEASURES[sides.cost]
    if not change.before and not change.after:
        return f"no {measure.phrase} on either side"
    words = f"{measure.phrase} {brief(change.before, measure.unit)} → {brief(change.after, measure.unit)}"
    if len(change.rows) > 1:
        words += f" in {counted(len(change.rows), 'row')}"
    return words


def tally(sides: Sides) -> str:
    """Return `Instructions: 61 the same, 2 edited, 5 removed, 9 added.`"""
    matches = Counter(row.match for row in sides.rows)
    unrelated = [row for row in sides.rows if row.match is Match.UNRELATED]
    removed = sum(row.old is not None for row in unrelated)
    added = sum(row.new is not None for row in unrelated)
    noun = "Lines" if sides.by_line else "Instructions"
    counts = {"the same": matches[Match.SAME], "edited": matches[Match.EDITED], "removed": removed, "added": added}
    listed = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    return f"{noun}: {listed}."


def _figures(sides: Sides, *, is_roomy: bool) -> list[_Figure]:
    measure = _MEASURES[sides.cost]
    both = (sides.old, sides.new)

    def cost(side: Side, index: int) -> Text:
        value = float(side.costs[sides.cost][index])
        return Text(brief(value, measure.unit).replace(" ", "") if value else "")

    figures = [_Figure(measure.title, 6, cost)]
    if is_roomy and sides.cost is LineCost.TIME:
        figures.append(_Figure("Samples", 7, _samples_cell))
    if any(CodeView(side.listing, by_line=False).has_excess for side in both):
        figures.append(_Figure("Excess", 6, _excess_cell) if is_roomy else _Figure("Exc.", 4, _excess_cell))
    if is_roomy or sides.by_line:
        figures.append(_Figure("Line" if sides.by_line else "At", max(map(_position_width, both)), _position_cell))
    return figures


def _samples_cell(side: Side, index: int) -> Text:
    sample_pct = side.sample_pct(index)
    return Text(percent(sample_pct) if sample_pct else "")


def _excess_cell(side: Side, index: int) -> Text:
    excess_pct = side.excess_pct(index)
    return Text(percent(excess_pct, 0) if excess_pct else "", style.BAD)


def _position_cell(side: Side, index: int) -> Text:
    return Text(position(CodeView(side.listing, side.by_line), index), style.MUTED)


def _position_width(side: Side) -> int:
    if side.by_line:
        return max(len("Line"), len(str(max(line.number for line in side.listing.lines))))
    return len(_position_cell(side, len(side.listing.instructions) - 1))


def _code(side: Side, index: int | None) -> Text:
    return Text() if index is None else code_text(CodeView(side.listing, side.by_line), index).copy()


def _indent(code: Text) -> int:
    return len(code) - len(code.plain.lstrip())


def _side_title(label: str, side: Side) -> Text:
    title = Text.assemble((label, style.HEADING), " ", duration(per_launch(side.listing.launch, DURATION)))
    registers = side.listing.launch.get(REGISTERS_PER_THREAD)
    if registers and (peak := register_peak(side.listing)):
        title.append(f" · peak {peak.registers} of {registers:.0f} regs")
    return title


def _facts(side: Side, index: int) -> list[str]:
    listing = side.listing
    line = index if side.by_line else listing.own_line_of(index)
    facts = [] if side.by_line else [f"{listing.offset(index):04x}"]
    if line is not None:
        facts.append(listing.lines[line].place)
    if LineCost.TIME in side.costs and (sample_pct := side.sample_pct(index)):
        facts.append(f"{duration(float(side.costs[LineCost.TIME][index]))}, {percent(sample_pct)} of samples")
    if excess_pct := side.excess_pct(index):
        facts.append(f"{percent(excess_pct, 0)} excess")
    if executed := side.value(counters.EXECUTED, index):
        facts.append(f"{brief(executed)} executed")
    return facts
