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

    As JSON or CSV, it prints the sections' header tables.

    Example: ncutui details run.ncu-rep --launch 3 --format markdown
    """
    from ...render.details import details_page, details_records
    from ...render.page import Block
    from ...render.records import DETAIL_KEYS
    from ...render.timeline import timeline_page
    from ..loading import load, with_listings
    from ..output import emit

    workspace, rows = load([path], reading, source_dirs)

    def page() -> Iterator[Block]:
        if workspace.reports[0].spans:
            yield from timeline_page(workspace)
        for row, listing in with_listings(workspace, rows):
            yield from details_page(workspace, row, listing)

    emit(printing, DETAIL_KEYS, lambda: (record for row in rows for record in details_records(workspace, row)), page)
