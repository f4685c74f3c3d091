from collections.abc import Iterator

import click

from .options import Printing, Reading, printing_options, reading_options, source_dir_option

# Finding source lines takes about a second a kernel.
MOST_KERNELS_LOCATED = 12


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
    from ..code.counters import SAMPLES
    from ..render.details import details_page, details_records
    from ..render.page import Block
    from ..render.records import DETAIL_KEYS
    from ..render.timeline import timeline_page
    from .loading import load, warn
    from .output import emit

    workspace, rows = load([path], reading, source_dirs)

    def page() -> Iterator[Block]:
        sampled = {row.full_name for row in rows if workspace.metric(row, SAMPLES)}
        if len(sampled) > MOST_KERNELS_LOCATED:
            warn(f"hot spots are given as offsets; for source lines, choose at most {MOST_KERNELS_LOCATED} kernels")
            sampled.clear()
        if workspace.reports[0].spans:
            yield from timeline_page(workspace)
        for row in rows:
            yield from details_page(workspace, row, workspace.listing(row) if row.full_name in sampled else None)

    emit(printing, DETAIL_KEYS, lambda: (record for row in rows for record in details_records(workspace, row)), page)
