"""`ncutui metrics`: each launch's raw metrics."""

import click

from ..options import Printing, Reading, printing_options, reading_options

GROUP_NAMES = ("compute", "roofline", "memory", "occupancy", "instruction", "scheduler", "branch")
"""Spelled out, so that --help need not import the groups."""


@click.command("metrics")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "--group",
    "groups",
    type=click.Choice(GROUP_NAMES, case_sensitive=False),
    multiple=True,
    help="Only this group's metrics, with labels and derived ones; may repeat.",
)
@reading_options
@printing_options
def command(paths: tuple[str, ...], groups: tuple[str, ...], reading: Reading, printing: Printing) -> None:
    """List every metric of each launch. JSON and CSV give base units.

    Example: ncutui metrics run.ncu-rep --launch 1 --group memory
    """
    from ...render import records
    from ...render.ascii import to_ascii
    from ...render.kernel import metric_list
    from ..loading import load
    from ..output import emit, needs_ascii

    summary = load(paths, reading).snapshot.summary
    if groups:
        emit(
            printing,
            metric_list.GROUP_KEYS,
            lambda: metric_list.group_records(summary, groups),
            lambda: metric_list.groups_page(summary, groups),
        )
    elif printing.format == "text":
        for index, row in enumerate(summary.rows):
            if index > 0:
                print()
            text = metric_list.metrics_text(summary, row)
            print(to_ascii(text) if needs_ascii(printing) else text)
    else:
        emit(
            printing,
            records.METRIC_KEYS,
            lambda: records.metrics(summary),
            lambda: metric_list.metrics_page(summary),
        )
