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
    from ...render import records
    from ...render.calls import calls_page
    from ...render.overview import kernels_page, launches_page
    from ...render.page import Page
    from ..loading import load
    from ..output import emit

    workspace, rows = load(paths, reading)
    if by == "launch":
        emit(
            printing,
            records.LAUNCH_KEYS,
            lambda: records.launches(workspace, rows),
            lambda: launches_page(workspace, rows),
        )
        return

    def page() -> Page:
        has_tree = any(report.calls for report in workspace.reports)
        return kernels_page(workspace, rows) + (calls_page(workspace, rows) if has_tree else [])

    emit(printing, records.KERNEL_KEYS, lambda: records.kernels(workspace, rows), page)
