"""How the mix of opcodes changed."""

from collections.abc import Mapping

from ...analysis.compare.code_changes import OpcodeChange, all_opcodes, opcode_changes
from ..change import change_text
from ..numbers import brief, counted
from ..page import Cells, Grid, Heading, Page, Prose, note

_MOST_OPCODES = 12


def opcode_mix(title: str, before: Mapping[str, float], after: Mapping[str, float]) -> Page:
    """Return a table of the opcodes whose counts changed most, under their total."""
    changes = opcode_changes(before, after)
    if not changes:
        return [Heading(title), Prose("The same in both.", 2)]
    shown = [all_opcodes(before, after), *changes[:_MOST_OPCODES]]
    rows = [_row(change) for change in shown]
    page: Page = [Heading(title), Grid(("Opcode", "Before", "After", "Change"), rows, "lrrr", indent=2)]
    if len(changes) > _MOST_OPCODES:
        rest = counted(len(changes) - _MOST_OPCODES, "opcode")
        page.append(note(f"and {rest} that changed less", indent=2))
    return page


def _row(change: OpcodeChange) -> Cells:
    return [change.opcode, brief(change.before), brief(change.after), change_text("", change.before, change.after)]
