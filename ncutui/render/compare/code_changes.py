"""How a kernel's code changed, line by line."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from ...analysis.compare.code_changes import LineChange, LineCost, compiled_opcodes, line_changes
from ...analysis.compare.metric_changes import executed_opcodes
from ...metrics.catalogue.code import EXCESSIVE_GLOBAL_SECTORS, EXECUTED, SHARED_WAVEFRONTS
from ...metrics.catalogue.timing import DURATION
from .. import style
from ..change import change_text
from ..column_widths import GAP
from ..layout import lay_out
from ..numbers import brief, counted
from ..page import Cells, Drawing, Grid, Heading, Line, Page, Prose, ToCode, note
from ..text import as_text
from .opcodes import opcode_mix

if TYPE_CHECKING:
    from ...code.listing import Listing

_MOST_LINES = 10
_NARROWEST_CODE = 14


class _Table(NamedTuple):
    title: str
    judged_as: str = ""
    """A metric that is better in the same direction."""
    unit: str = ""


_TABLES = {
    LineCost.TIME: _Table("Time by line, from its share of the samples", DURATION.name, "ns"),
    LineCost.EXCESS_SECTORS: _Table("Excessive sectors by line", EXCESSIVE_GLOBAL_SECTORS.name),
    LineCost.EXCESS_WAVEFRONTS: _Table("Excessive wavefronts by line", SHARED_WAVEFRONTS.name),
    LineCost.EXECUTED: _Table("Instructions executed by line", EXECUTED.name),
    LineCost.CODE_SIZE: _Table("Instructions in the code by line"),
}


def code_changes(before: "Listing", after: "Listing") -> Page:
    """Return the lines that changed most, and the compiled opcode mix where the executed one was not counted."""
    page = _notes(before, after)
    if before.lines and after.lines:
        for cost, changes in line_changes(before, after).items():
            if changes:
                page += _line_table(_TABLES[cost], changes, before, after)

    is_counted = executed_opcodes(before.launch) and executed_opcodes(after.launch)
    if before.has_sass and after.has_sass and not is_counted:
        page += opcode_mix("Opcode mix: instructions in the code", compiled_opcodes(before), compiled_opcodes(after))

    if not page:
        page.append(Prose("No line's figures changed notably."))
    return [Heading("Code", 2), *page]


def _notes(before: "Listing", after: "Listing") -> Page:
    file_notes = [file.note for file in (*before.files, *after.files) if file.note]
    notes = dict.fromkeys([*before.notes, *after.notes, *file_notes])
    return [note(text) for text in notes]


def _line_table(table: _Table, changes: Sequence[LineChange], before: "Listing", after: "Listing") -> Page:
    shown = changes[:_MOST_LINES]
    rows = [[_line_label(change, before, after), *_figures(change, table)] for change in shown]
    targets = [_target(change, after) for change in shown]
    grid = Grid(("Line", "Before", "After", "Change"), rows, "lrrr", targets, indent=2)
    page: Page = [Heading(table.title), Drawing(partial(_draw_clipped, grid), grid)]
    if len(changes) > _MOST_LINES:
        rest = counted(len(changes) - _MOST_LINES, "line")
        page.append(note(f"and {rest} that changed less", indent=2))
    return page


def _line_label(change: LineChange, before: "Listing", after: "Listing") -> Text:
    """Return the line's place and text, and beneath them its earlier text if it was edited."""
    lines = []
    if change.old_line is not None:
        lines.append(before.lines[change.old_line])
    if change.new_line is not None:
        lines.append(after.lines[change.new_line])
    old_text = (lines[0].text or "").strip()
    new_text = (lines[-1].text or "").strip()
    label = Text.assemble((lines[-1].place, style.ACCENT), " ", new_text)
    if old_text and new_text and old_text.replace(" ", "") != new_text.replace(" ", ""):
        label.append(f"\nwas {old_text}", style.MUTED)
    return label


def _figures(change: LineChange, table: _Table) -> Cells:
    old = brief(change.before, table.unit)
    new = brief(change.after, table.unit)
    if change.old_line is None:
        return ["", new, "new"]
    if change.new_line is None:
        return [old, "", "gone"]
    return [old, new, change_text(table.judged_as, change.before, change.after)]


def _target(change: LineChange, after: "Listing") -> ToCode | None:
    if change.new_line is None:
        return None
    first_instruction = after.lines[change.new_line].instructions[0]
    return ToCode(after.instructions[first_instruction].address)


def _draw_clipped(grid: Grid, width: int) -> list[Line]:
    """Draw the table with its first column cut to fit, as wrapped code is hard to read."""
    _, *figure_columns = zip(grid.headers, *grid.rows, strict=True)
    figures_width = sum(max(map(len, column)) + GAP for column in figure_columns)
    code_width = max(_NARROWEST_CODE, width - grid.indent - figures_width)
    rows = []
    for label, *figures in grid.rows:
        lines = as_text(label).split()
        for line in lines:
            line.truncate(code_width, overflow="ellipsis")
        rows.append([Text("\n").join(lines), *figures])
    return lay_out([grid._replace(rows=rows)], width)
