"""A listing as a page and as records."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from ...analysis.kernel.code_view import CodeView
from ...code import counters
from ...code.listing import Listing
from .. import style
from ..documents import Record
from ..page import Drawing, Grid, Heading, Line, Page, Prose
from .columns import PRESETS, ColumnMaker, make_columns, row_mark
from .syntax import sass_text, source_text

_COUNTS = {
    "samples": counters.SAMPLES,
    "executed": counters.EXECUTED,
    "excessive_sectors": counters.EXCESS_SECTORS,
    "excessive_wavefronts": counters.EXCESS_WAVEFRONTS,
}
_CONTEXT_LINES = 2


def code_page(view: CodeView, makers: Sequence[ColumnMaker] = PRESETS["overview"]) -> Page:
    """Each file's lines that have code, with a little around them; or all instructions."""
    listing = view.listing
    page: Page = [Prose(Text(note, style.MUTED)) for note in listing.notes]
    if not view.by_line:
        return [*page, code_table(view, range(len(listing.instructions)), makers)] if listing.instructions else page
    reach = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    shown = sorted(
        {index + step for index in _lines_with_code(listing) for step in reach} & {*range(len(listing.lines))}
    )
    for path, indices in groupby(shown, key=lambda index: listing.lines[index].file.path):
        lines = list(indices)
        note = listing.lines[lines[0]].file.note
        page += [Heading(path), *([Prose(Text(note, style.MUTED))] if note else []), code_table(view, lines, makers)]
    return page


def code_records(view: CodeView) -> Iterator[Record]:
    listing = view.listing
    for index in _lines_with_code(listing) if view.by_line else range(len(listing.instructions)):
        line_index = index if view.by_line else listing.line_of(index)
        line = None if line_index is None else listing.lines[line_index]
        counts = {key: view.value(name, index) for key, name in _COUNTS.items()}
        yield {
            "file": line and line.file.path,
            "line": line and line.number,
            "text": line and line.text,
            **({} if view.by_line else {"offset": listing.offset(index), "sass": listing.sass(index)}),
            **{key: None if count is None else round(count) for key, count in counts.items()},
            "markers": [marker.text for marker in view.markers.get(index, ())],
        }


def position(view: CodeView, index: int) -> str:
    return str(view.listing.lines[index].number) if view.by_line else f"{view.listing.offset(index):04x}"


def code_text(view: CodeView, index: int) -> Text:
    return source_text(view.listing.lines[index]) if view.by_line else sass_text(view.listing.sass(index))


def _lines_with_code(listing: Listing) -> list[int]:
    return [index for index, line in enumerate(listing.lines) if line.instructions or index in listing.line_markers]


def code_table(view: CodeView, indices: Sequence[int], makers: Sequence[ColumnMaker]) -> Drawing:
    """A drawing, as code keeps its indentation and is cut rather than wrapped."""
    columns = make_columns(view, makers)
    headers = [*(column.title for column in columns), "Line" if view.by_line else "Offset"]
    widths = [*(column.width for column in columns), max(len(headers[-1]), len(position(view, indices[-1])))]
    rows = [
        [*(column.cell(index) for column in columns), Text(position(view, index), style.MUTED)] for index in indices
    ]

    def figures(cells: Sequence[Text]) -> Text:
        return Text(" ").join(
            Text.assemble(" " * (width - cell.cell_len), cell) for cell, width in zip(cells, widths, strict=True)
        )

    def draw(width: int) -> list[Line]:
        texts = [figures([Text(header, style.MUTED) for header in headers])]
        for index, cells in zip(indices, rows, strict=True):
            texts.append(Text.assemble(figures(cells), " ", row_mark(view, index), " ", code_text(view, index)))
            margin = " " * (sum(widths) + len(widths) + 2)
            texts += [Text(f"{margin}↳ {marker.text}", style.BAD) for marker in view.markers.get(index, ())]
        for text in texts:
            text.rstrip()
            text.truncate(width, overflow="ellipsis")
        return [Line(text) for text in texts]

    data: list[list[str | Text]] = [
        [*(cell.plain.rstrip(" ▏▎▍▌▋▊▉█") for cell in cells), code_text(view, index)]
        for index, cells in zip(indices, rows, strict=True)
    ]
    return Drawing(draw, Grid([*headers, "Code"], data, "r" * len(headers) + "l"))
