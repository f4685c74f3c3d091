"""`ncutui source`: source lines or SASS, with their counters."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option

if TYPE_CHECKING:
    from ...code.listing import Listing
    from ...render.page import Page

_PRESETS = ("overview", "stalls", "memory", "instructions", "registers", "loops")


@click.command("source")
@click.argument("path", type=click.Path(allow_dash=True))
@click.option("--sass", is_flag=True, help="Print instructions instead of source lines.")
@click.option("--by", type=click.Choice(["function", "file", "loop"]), help="Print totals instead of code.")
@click.option(
    "--columns", type=click.Choice(_PRESETS), default="overview", help="The figures beside the code, as text."
)
@click.option("--metric", "metrics", metavar="NAME", multiple=True, help="Add a per-instruction metric; may repeat.")
@source_dir_option
@reading_options
@printing_options
def command(
    path: str,
    sass: bool,
    by: str | None,
    columns: str,
    metrics: tuple[str, ...],
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Print source lines or SASS, with samples and markers.

    --top gives those with most samples; with --columns, those of each launch.

    Example: ncutui source run.ncu-rep --launch 1 --sass
    """
    if by and (sass or metrics or columns != "overview"):
        raise click.UsageError("--by prints totals, so --sass, --columns and --metric do not go with it")

    from ...render import records
    from ...render.documents import Record
    from ...render.labels import launch_title
    from ...render.page import Block, Heading
    from ..loading import load
    from ..messages import warn
    from ..output import emit

    session = load([path], reading, source_dirs)
    summary = session.snapshot.summary
    inspector = session.snapshot.inspector
    metrics = tuple(dict.fromkeys(metrics))

    def page() -> Iterator[Block]:
        for row in summary.rows:
            listing = inspector.listing(row)
            yield Heading(launch_title(summary, row), 1)
            if by:
                yield from _totals_page(listing, by)
            else:
                yield from _code_page(listing, columns, metrics, printing.top, sass=sass)

    notes: list[str] = []

    def rows() -> Iterable[Record]:
        if by:
            found = records.code_totals(summary, inspector, by, notes.append)
        else:
            found = records.source(summary, inspector, sass=sass, on_note=notes.append, metrics=metrics)
        if printing.top is None:
            return found
        return heapq.nlargest(printing.top, found, key=_heat)

    if by:
        keys: Sequence[str] = records.CODE_TOTAL_KEYS[by]
        place: Sequence[str] = ("file", "line", "offset", "trips") if by == "loop" else [by]
    elif sass:
        keys = list(dict.fromkeys([*records.SASS_KEYS, *metrics]))
        place = ("offset", "sass")
    else:
        keys = list(dict.fromkeys([*records.SOURCE_KEYS, *metrics]))
        place = ("file", "line", "text")
    if columns == "overview":
        table_keys = ("launch", "samples", "executed", *metrics, *place)
        emit(printing.with_table_of(*table_keys, reports=summary.reports), keys, rows, page)
    else:  # Only the page has a preset's figures. It and `rows` choose their own top rows.
        emit(replace(printing, top=None), keys, rows, page)
    for note in dict.fromkeys(notes):
        warn(note)


def _code_page(listing: "Listing", preset: str, metrics: Sequence[str], top: int | None, *, sass: bool) -> "Page":
    from ...analysis.kernel.code_view import CodeView
    from ...render.code.columns import PRESETS, chosen_column
    from ...render.code.outline import registers_page
    from ...render.code.table import code_page
    from ...render.page import note

    page: Page = [note(text) for text in listing.notes_on_metrics(metrics)]
    if preset == "registers":
        page += registers_page(listing)
    chosen = [chosen_column(name) for name in metrics if name in listing.counters.names]
    shows_sass = (sass and listing.has_sass) or not listing.lines
    view = CodeView(listing, by_line=not shows_sass, with_inlined=True)
    return page + code_page(view, [*chosen, *PRESETS[preset]], top)


def _totals_page(listing: "Listing", by: str) -> "Page":
    from ...render.code.outline import TOTALS_PAGES
    from ...render.page import note

    return [*map(note, listing.notes), *TOTALS_PAGES[by](listing)]


def _heat(record: Mapping[str, object]) -> tuple[object, object]:
    return record["samples"] or 0, record["executed"] or 0
