"""`ncutui details`: each launch's findings, sections and charts."""

from collections.abc import Iterator

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option


@click.command("details")
@click.argument("path", type=click.Path(allow_dash=True))
@source_dir_option
@reading_options
@printing_options
def command(path: str, source_dirs: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """Print each launch's findings, sections and charts.

    As JSON or CSV, it prints each figure of the sections' tables.

    Example: ncutui details run.ncu-rep --launch 3 --format markdown
    """
    from ...model import Contents
    from ...render.documents import Record
    from ...render.kernel.details import details_page, details_records
    from ...render.page import Block
    from ...render.records import DETAIL_KEYS
    from ...render.summary.timeline import timeline_page
    from ..loading import load, with_listings
    from ..output import emit

    session = load([path], reading, source_dirs)
    summary = session.snapshot.summary
    inspector = session.snapshot.inspector

    def page() -> Iterator[Block]:
        if summary.has(Contents.TIMELINE):
            yield from timeline_page(summary)
        for row, listing in with_listings(session):
            yield from details_page(summary, row, inspector.assessment(row), listing)

    def records() -> Iterator[Record]:
        for row in summary.rows:
            yield from details_records(summary, row)

    table_keys = ("launch", "section", "label", "column", "value", "unit")
    emit(printing.with_table_of(*table_keys, reports=summary.reports), DETAIL_KEYS, records, page)
