"""`ncutui summary`: the kernels, launches, operators or ranges, in a table."""

import click

from ..budgets import Budgets, budgets_option, check_budgets
from ..options import Printing, Reading, printing_options, reading_options


@click.command("summary")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "--by",
    type=click.Choice(["kernel", "launch", "operator", "nvtx", "step"]),
    default="kernel",
    help="What each row stands for.",
)
@budgets_option
@reading_options
@printing_options
def command(paths: tuple[str, ...], by: str, budgets: Budgets, reading: Reading, printing: Printing) -> None:
    """List kernels, operators or ranges by total time, or launches in order.

    --top gives those that take longest.

    Example: ncutui summary run.ncu-rep --filter 'speedup>20' --format json
    """
    print_summary(paths, reading, printing, by, budgets)


def print_summary(
    paths: tuple[str, ...], reading: Reading, printing: Printing, by: str = "kernel", budgets: Budgets = ()
) -> None:
    from ...analysis.summary.summary import Summary
    from ...analysis.summary.top import longest_launches
    from ...model import Contents
    from ...render import records
    from ...render.page import Page
    from ...render.summary.calls import calls_page
    from ...render.summary.overview import kernels_page, launches_page, operators_page, ranges_page
    from ...render.summary.step import STEP_KEYS, step_records, steps_page
    from ..loading import load
    from ..output import emit

    session = load(paths, reading)
    check_budgets(session, budgets)
    summary = session.snapshot.summary
    if by == "launch" and printing.top is not None:
        summary = longest_launches(summary)

    def kernels_and_calls_page(summary: Summary) -> Page:
        if summary.has(Contents.CALL_TREE):
            return kernels_page(summary) + calls_page(summary)
        return kernels_page(summary)

    keys, to_records, to_page = {
        "kernel": (records.KERNEL_KEYS, records.kernels, kernels_and_calls_page),
        "launch": (records.LAUNCH_KEYS, records.launches, launches_page),
        "operator": (records.OPERATOR_KEYS, records.operators, operators_page),
        "nvtx": (records.RANGE_KEYS, records.ranges, ranges_page),
        "step": (STEP_KEYS, step_records, steps_page),
    }[by]
    emit(printing, keys, lambda: to_records(summary), lambda: to_page(summary))
