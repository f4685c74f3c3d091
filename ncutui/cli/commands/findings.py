"""`ncutui findings`: the rules' messages."""

from collections.abc import Iterator

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option


@click.command("findings")
@click.argument("path", type=click.Path(allow_dash=True))
@source_dir_option
@reading_options
@printing_options
def command(path: str, source_dirs: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """Print the rule messages, the most promising first.

    Example: ncutui findings run.ncu-rep --kernel matmul
    """
    from ...render import records
    from ...render.kernel.findings import findings_page
    from ...render.labels import launch_title
    from ...render.page import Block, Heading
    from ..loading import load, with_listings
    from ..output import emit

    session = load([path], reading, source_dirs)
    summary = session.snapshot.summary
    inspector = session.snapshot.inspector

    def page() -> Iterator[Block]:
        for row, listing in with_listings(session):
            yield Heading(launch_title(summary, row), 1)
            yield from findings_page(inspector.assessment(row), listing)

    emit(printing, records.FINDING_KEYS, lambda: records.findings(summary, inspector), page)
