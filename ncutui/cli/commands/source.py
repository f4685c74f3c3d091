"""`ncutui source`: source lines or SASS, with their counters."""

import heapq
from collections.abc import Iterable, Iterator, Mapping

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option


@click.command("source")
@click.argument("path", type=click.Path(allow_dash=True))
@click.option("--sass", is_flag=True, help="Print instructions instead of source lines.")
@source_dir_option
@reading_options
@printing_options
def command(path: str, sass: bool, source_dirs: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """Print source lines or SASS, with samples and markers.

    --top gives those with most samples.

    Example: ncutui source run.ncu-rep --launch 1 --sass
    """
    from ...analysis.kernel.code_view import CodeView
    from ...render import records
    from ...render.code.table import code_page
    from ...render.documents import Record
    from ...render.labels import launch_title
    from ...render.page import Block, Heading
    from ..loading import load
    from ..messages import warn
    from ..output import emit

    session = load([path], reading, source_dirs)
    summary = session.snapshot.summary
    inspector = session.snapshot.inspector

    def page() -> Iterator[Block]:
        for row in summary.rows:
            listing = inspector.listing(row)
            yield Heading(launch_title(summary, row), 1)
            shows_sass = (sass and listing.has_sass) or not listing.lines
            yield from code_page(CodeView(listing, by_line=not shows_sass))

    notes: list[str] = []

    def rows() -> Iterable[Record]:
        found = records.source(summary, inspector, sass=sass, on_note=notes.append)
        if printing.top is None:
            return found
        return heapq.nlargest(printing.top, found, key=_heat)

    place = ("offset", "sass") if sass else ("file", "line", "text")
    keys = records.SASS_KEYS if sass else records.SOURCE_KEYS
    emit(printing.with_table_of("launch", "samples", "executed", *place), keys, rows, page)
    for note in dict.fromkeys(notes):
        warn(note)


def _heat(record: Mapping[str, object]) -> tuple[object, object]:
    return record["samples"] or 0, record["executed"] or 0
