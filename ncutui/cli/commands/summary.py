"""`ncutui summary`: the kernels, launches, operators or ranges, in a table."""

from collections.abc import Sequence

import click

from ..budgets import Budgets, budgets_option, check_budgets
from ..messages import warn
from ..options import Printing, Reading, printing_options, reading_options


@click.command("summary")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "--by",
    type=click.Choice(["kernel", "launch", "operator", "nvtx", "step", "rank"]),
    default="kernel",
    help="What each row stands for.",
)
@click.option("--metric", "metrics", multiple=True, metavar="NAME", help="Add this metric as a column; may repeat.")
@budgets_option
@reading_options
@printing_options
def command(
    paths: tuple[str, ...], by: str, metrics: tuple[str, ...], budgets: Budgets, reading: Reading, printing: Printing
) -> None:
    """List kernels, operators or ranges by total time, or launches in order.

    --top gives those that take longest.

    Example: ncutui summary run.ncu-rep --filter 'speedup>20' --format json
    """
    if metrics and by not in ("kernel", "launch"):
        raise click.UsageError("--metric needs --by kernel or launch")
    print_summary(paths, reading, printing, by, budgets, list(dict.fromkeys(metrics)))


def print_summary(
    paths: tuple[str, ...],
    reading: Reading,
    printing: Printing,
    by: str = "kernel",
    budgets: Budgets = (),
    metrics: Sequence[str] = (),
) -> None:
    from ...analysis.summary.summary import Summary
    from ...analysis.summary.top import longest_launches
    from ...model import Contents
    from ...model.text import inert
    from ...render import records
    from ...render.page import Page
    from ...render.summary.calls import calls_page
    from ...render.summary.metric_columns import page_with_metrics, records_with_metrics
    from ...render.summary.overview import kernels_page, launches_page, operators_page, ranges_page
    from ...render.summary.ranks import RANK_KEYS, rank_records, ranks_page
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
            return kernels_page(summary) + calls_page(summary, most_children=printing.top)
        return kernels_page(summary)

    keys, to_records, to_page = {
        "kernel": (records.KERNEL_KEYS, records.kernels, kernels_and_calls_page),
        "launch": (records.LAUNCH_KEYS, records.launches, launches_page),
        "operator": (records.OPERATOR_KEYS, records.operators, operators_page),
        "nvtx": (records.RANGE_KEYS, records.ranges, ranges_page),
        "step": (STEP_KEYS, step_records, steps_page),
        "rank": (RANK_KEYS, rank_records, ranks_page),
    }[by]
    if not metrics:
        emit(printing, keys, lambda: to_records(summary), lambda: to_page(summary))
        return

    if taken := set(metrics) & set(keys):
        raise click.UsageError(f"every row has a key '{min(taken)}' already; --metric takes the name of a metric")
    rows = summary.kernels if by == "kernel" else summary.rows
    columns = session.snapshot.metric_columns
    emit(
        printing,
        (*keys, *metrics),
        lambda: records_with_metrics(to_records(summary), rows, metrics, columns),
        lambda: page_with_metrics(to_page(summary), rows, metrics, columns),
    )
    for name in filter(columns.is_absent, metrics):
        warn(f"no launch has a value for {inert(name)}; `ncutui metrics` lists their names")
