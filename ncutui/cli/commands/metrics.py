"""`ncutui metrics`: each launch's raw metrics."""

from typing import TYPE_CHECKING

import click

from ..options import Printing, Reading, printing_options, reading_options

if TYPE_CHECKING:
    from ...analysis.summary.summary import Summary

GROUP_NAMES = ("compute", "roofline", "memory", "occupancy", "instruction", "scheduler", "branch")
"""Spelled out, so that --help need not import the groups."""

_TABLE_KEYS = ("launch", "kernel", "name", "value", "unit")


@click.command("metrics")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "--group",
    "groups",
    type=click.Choice(GROUP_NAMES, case_sensitive=False),
    multiple=True,
    help="Only this group's metrics, with labels and derived ones; may repeat.",
)
@click.option("--name", "names", multiple=True, metavar="GLOB", help="Only these metrics, as in 'dram__*'; may repeat.")
@reading_options
@printing_options
def command(
    paths: tuple[str, ...], groups: tuple[str, ...], names: tuple[str, ...], reading: Reading, printing: Printing
) -> None:
    """List every metric of each launch. JSON and CSV give base units.

    Example: ncutui metrics run.ncu-rep --launch 1 --group memory
    """
    from ...render import records
    from ...render.ascii import to_ascii
    from ...render.kernel import metric_list
    from ..loading import load
    from ..output import emit, needs_ascii

    summary = load(paths, reading).snapshot.summary
    printing = printing.with_table_of(*_TABLE_KEYS, reports=summary.reports)
    if names:
        _print_named(summary, groups, names, printing)
    elif groups:
        emit(
            printing,
            metric_list.GROUP_KEYS,
            lambda: metric_list.group_records(summary, groups),
            lambda: metric_list.groups_page(summary, groups),
        )
    elif printing.format == "text" and not printing.fields:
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


def _print_named(summary: "Summary", groups: tuple[str, ...], names: tuple[str, ...], printing: Printing) -> None:
    from ...render.kernel.metric_list import GROUP_KEYS, group_records
    from ...render.kernel.named_metrics import NameGlobs, named_records
    from ...render.records import METRIC_KEYS
    from ..messages import warn
    from ..output import emit

    if printing.is_for_people and not printing.fields:
        printing = printing.as_table_of(*_TABLE_KEYS, reports=summary.reports)
    globs = NameGlobs([glob for text in names for glob in text.split(",")])
    if groups:
        matching = [row for row in group_records(summary, groups) if globs.place_of(str(row["name"])) is not None]
        emit(printing, GROUP_KEYS, lambda: matching, list)
    else:
        emit(printing, METRIC_KEYS, lambda: named_records(summary, globs), list)
    for warning in globs.warnings():
        warn(warning)
