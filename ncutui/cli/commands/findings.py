"""`ncutui findings`: the rules' messages."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ..options import Printing, Reading, printing_options, reading_options, source_dir_option

if TYPE_CHECKING:
    from ...session import Session

_LEFT_OUT = "Launches with no further finding: {:,}. What is wrong inside a kernel takes counters, which a trace lacks."


@click.command("findings")
@click.argument("path", type=click.Path(allow_dash=True))
@source_dir_option
@reading_options
@printing_options
def command(path: str, source_dirs: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """Print the rule messages, the most promising first.

    --top gives those that would save most time, in whichever launch.

    Example: ncutui findings run.ncu-rep --kernel matmul
    """
    from ...analysis.summary.advised import said_once
    from ...render import records
    from ...render.kernel.findings import findings_page
    from ...render.labels import launch_title
    from ...render.page import Block, Heading, blank_line, note
    from ..loading import load, with_listings
    from ..output import emit

    session = load([path], reading, source_dirs)
    if printing.top is not None:
        _print_top(session, printing.top, printing)
        return
    summary = session.snapshot.summary
    inspector = session.snapshot.inspector

    def page() -> Iterator[Block]:
        left_out = 0
        for row, (_, listing) in zip(said_once(summary.rows), with_listings(session), strict=True):
            assessment = inspector.assessment(row)
            is_only_traced = assessment.launch.start_ns is not None and not row.counters
            if is_only_traced and len(summary.rows) > 1 and not (assessment.problems() or assessment.skipped):
                left_out += 1
                continue
            yield Heading(launch_title(summary, row), 1)
            yield from findings_page(assessment, listing)
        if left_out:
            yield blank_line()
            yield note(_LEFT_OUT.format(left_out))

    emit(printing, records.FINDING_KEYS, lambda: records.findings(summary, inspector), page)


def _print_top(session: "Session", count: int, printing: Printing) -> None:
    from ...analysis.summary.top import most_promising_launches
    from ...render import records
    from ...render.kernel.top_findings import top_findings_page, top_records
    from ..output import emit

    summary = most_promising_launches(session.snapshot.summary, count)
    inspector = session.snapshot.inspector
    emit(
        printing,
        records.FINDING_KEYS,
        lambda: top_records(summary, inspector, count),
        lambda: top_findings_page(summary, inspector, count),
    )
