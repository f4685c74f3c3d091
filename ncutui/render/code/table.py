"""A listing as a table: figures, a line number or offset, and the code."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from .. import style
from ..page import Cells, Drawing, Grid, Heading, Line, Page, Prose, note
from ..text import right_aligned
from .columns import PRESETS, ColumnMaker, make_columns, row_mark
from .stall_bars import stall_legend
from .syntax import sass_text, source_text

_CONTEXT_LINES = 2
_BAR_CHARACTERS = " ▏▎▍▌▋▊▉█▒▄▆░"


def code_page(view: CodeView, makers: Sequence[ColumnMaker] = PRESETS["overview"], top: int | None = None) -> Page:
    """Return each file's lines that have code, with a little around them; or all instructions; or the `top` rows."""
    listing = view.listing
    page: Page = [note(text) for text in listing.notes]
    if any(column.title == "Samples" for column in make_columns(view, makers)):
        page += _legend(view)
    if not view.by_line:
        if listing.has_sass:
            page.append(code_table(view, view.top_rows(top) if top else view.rows_with_code(), makers))
        return page
    shown = view.top_rows(top) if top else _lines_in_context(view)
    for path, group in groupby(shown, key=lambda index: listing.lines[index].file.path):
        lines = list(group)
        file = listing.lines[lines[0]].file
        page.append(Heading(path))
        if file.note:
            page.append(note(file.note))
        page.append(code_table(view, lines, makers))
    return page


def _legend(view: CodeView) -> Page:
    """Return what the bars and signs beside the samples mean."""
    listing = view.listing
    page: Page = []
    if stalls := stall_legend(listing):
        page.append(Prose(stalls))
    if any(map(view.has_inlined, view.rows_with_code())):
        sign = "↳ before a share: it includes the code inlined at that line."
        if any(map(listing.is_own_line_inferred, range(len(listing.instructions)))):
            sign += " Some calls were not recorded, so their lines are inferred."
        page.append(note(sign))
    return page


def position(view: CodeView, index: int) -> str:
    """Return a row's line number, or its offset in hexadecimal."""
    if view.by_line:
        return str(view.listing.lines[index].number)
    return f"{view.listing.offset(index):04x}"


def code_text(view: CodeView, index: int) -> Text:
    """Return a row's source or SASS, in colour."""
    if view.by_line:
        return source_text(view.listing.lines[index])
    return sass_text(view.listing.sass(index))


def code_table(view: CodeView, indices: Sequence[int], makers: Sequence[ColumnMaker]) -> Drawing:
    """Return these rows as a drawing, since code keeps its indentation and is cut rather than wrapped."""
    columns = make_columns(view, makers)
    position_header = "Line" if view.by_line else "Offset"
    position_width = max(len(position_header), len(position(view, indices[-1])))
    headers = [column.title for column in columns] + [position_header]
    widths = [column.width for column in columns] + [position_width]

    aligns = "".join(column.align for column in columns) + "r"

    rows = {}
    data: list[Cells] = []
    for index in indices:
        cells = [column.cell(index) for column in columns] + [style.muted(position(view, index))]
        rows[index] = cells
        figures = [cell.plain.rstrip(_BAR_CHARACTERS).removeprefix("↳") for cell in cells]
        data.append([*figures, code_text(view, index)])

    def draw(width: int) -> list[Line]:
        code_margin = " " * (sum(widths) + len(widths) + 2)
        texts = [_aligned([style.muted(header) for header in headers], widths, aligns)]
        for index, cells in rows.items():
            texts.append(
                Text.assemble(_aligned(cells, widths, aligns), " ", row_mark(view, index), " ", code_text(view, index))
            )
            for marker in view.markers.get(index, ()):
                texts.append(Text(f"{code_margin}↳ {marker.text}", style.BAD))
        for text in texts:
            text.rstrip()
            text.truncate(width, overflow="ellipsis")
        return [Line(text) for text in texts]

    return Drawing(draw, Grid([*headers, "Code"], data, aligns + "l"))


def _lines_in_context(view: CodeView) -> list[int]:
    shown: set[int] = set()
    for index in view.rows_with_code():
        shown.update(range(index - _CONTEXT_LINES, index + _CONTEXT_LINES + 1))
    return sorted(index for index in shown if 0 <= index < len(view.listing.lines))


def _aligned(cells: Sequence[Text], widths: Sequence[int], aligns: str) -> Text:
    padded = []
    for cell, width, align in zip(cells, widths, aligns, strict=True):
        if align == "r":
            padded.append(right_aligned(cell, width))
        else:
            padded.append(cell + " " * (width - cell.cell_len))
    return Text(" ").join(padded)
