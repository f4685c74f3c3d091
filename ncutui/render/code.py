"""A listing as a page and as records."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from ..analysis.kernel.code_view import CodeView
from ..code import counters
from ..code.listing import Listing
from ..code.spots import at_line
from . import style
from .code_columns import PRESETS, ColumnMaker, make_columns, row_mark
from .documents import Record
from .numbers import counted, percent, share
from .page import Drawing, Grid, Heading, Line, Page, Prose, ToCode
from .syntax import sass_text, source_text

_COUNTS = {
    "samples": counters.SAMPLES,
    "executed": counters.EXECUTED,
    "excessive_sectors": counters.EXCESS_SECTORS,
    "excessive_wavefronts": counters.EXCESS_WAVEFRONTS,
}
_CONTEXT_LINES = 2
_HOT_SPOTS = 8
_MOST_MARKED = 40
_LONGEST_QUOTED = 200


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


def hot_spots_page(listing: Listing) -> Page:
    """The marked lines and the most sampled ones, each leading to its place in the listing."""
    view = CodeView(listing, by_line=bool(listing.lines))
    samples = view.column(counters.SAMPLES)
    sampled = [] if samples is None else [at for at in (-samples).argsort()[:_HOT_SPOTS].tolist() if samples[at]]
    places = sorted(
        {*sampled, *list(view.markers)[:_MOST_MARKED]}, key=lambda at: (-(view.value(counters.SAMPLES, at) or 0), at)
    )
    page: Page = [Prose(Text(note, style.MUTED)) for note in listing.notes]
    if not places:
        first = listing.instructions[:1]
        return page + [
            Prose(f"Browse its {counted(len(listing.instructions), 'instruction')}", target=ToCode(each.address))
            for each in first
        ]
    for at in places:
        instruction = at_line(listing, at).instruction if view.by_line else at
        target = None if instruction is None else ToCode(listing.instructions[instruction].address)
        place = listing.lines[at].place if view.by_line else listing.place(at)
        heat = share(view.value(counters.SAMPLES, at), listing.launch.metrics.number(counters.SAMPLES))
        sampled_share = "" if heat is None else f"  {percent(heat)} of samples"
        page.append(Heading(Text.assemble(row_mark(view, at), " ", place, (sampled_share, "not bold")), target=target))
        text = code_text(view, at)
        page.append(Prose(text[len(text) - len(text.plain.lstrip()) :][:_LONGEST_QUOTED], 2, target))
        page += [Prose(Text(marker.text, style.BAD), 2, target) for marker in view.markers.get(at, ())]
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
