import click

from .options import Printing, Reading, printing_options, reading_options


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
    from ..render import records
    from ..render.overview import kernels_page, launches_page
    from .loading import load
    from .output import emit

    workspace, rows = load(paths, reading)
    keys, to_records, to_page = {
        "kernel": (records.KERNEL_KEYS, records.kernels, kernels_page),
        "launch": (records.LAUNCH_KEYS, records.launches, launches_page),
    }[by]
    emit(printing, keys, lambda: to_records(workspace, rows), lambda: to_page(workspace, rows))
