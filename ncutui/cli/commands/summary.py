"""`ncutui summary`: the kernels or the launches, in a table."""

import click

from ..options import Printing, Reading, printing_options, reading_options


@click.command("summary")
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("--by", type=click.Choice(["kernel", "launch"]), default="kernel", help="What each row stands for.")
@reading_options
@printing_options
def command(paths: tuple[str, ...], by: str, reading: Reading, printing: Printing) -> None:
    """List kernels by total time, or launches in order.

    Example: ncutui summary run.ncu-rep --filter 'speedup>20' --format json
    """
    print_summary(paths, reading, printing, by)


def print_summary(paths: tuple[str, ...], reading: Reading, printing: Printing, by: str = "kernel") -> None:
    from ...model import Contents
    from ...render import records
    from ...render.page import Page
    from ...render.summary.calls import calls_page
    from ...render.summary.overview import kernels_page, launches_page
    from ..loading import load
    from ..output import emit

    summary = load(paths, reading).snapshot.summary
    if by == "launch":
        emit(printing, records.LAUNCH_KEYS, lambda: records.launches(summary), lambda: launches_page(summary))
        return

    def page() -> Page:
        if summary.has(Contents.CALL_TREE):
            return kernels_page(summary) + calls_page(summary)
        return kernels_page(summary)

    emit(printing, records.KERNEL_KEYS, lambda: records.kernels(summary), page)
