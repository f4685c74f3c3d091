"""`ncutui explore`: the explorer, or where there is no terminal, what stands in for it."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from ...samples import SAMPLES, sample_path
from ..messages import named
from ..options import Printing, Reading, printing_options, reading_options, source_dir_option
from ..terminal import has_screen, take_terminal

if TYPE_CHECKING:
    from ...profiling import Request


@click.command("explore")
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True))
@click.option(
    "--sample", type=click.Choice(list(SAMPLES)), is_flag=False, flag_value="zoo", help="Open a bundled report."
)
@click.option(
    "--baseline",
    "baselines",
    type=click.Path(),
    multiple=True,
    help="An earlier report to compare with; may repeat, oldest first.",
)
@source_dir_option
@reading_options
@printing_options
def command(
    paths: tuple[str, ...],
    sample: str | None,
    baselines: tuple[str, ...],
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Open the explorer on reports or folders. This is the default command.

    With no path it offers a picker. Where stdout is no terminal, it prints the summary, or the diff from
    the baselines.

    Example: ncutui after.ncu-rep --baseline before.ncu-rep
    """
    if sample:
        paths = (str(sample_path(sample)), *paths)
    if has_screen() and printing.allows_explorer:
        if sample == "after" and not baselines:
            baselines = (str(sample_path("before")),)
        explore(paths, reading=reading, baselines=baselines, source_dirs=source_dirs, ascii_only=printing.ascii)
    elif paths:
        print_instead(paths, baselines, source_dirs, reading, printing)
    else:
        raise click.UsageError("name a report, or pass --sample")


def print_instead(
    paths: tuple[str, ...],
    baselines: tuple[str, ...],
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Print what stands in for the explorer where there is no terminal."""
    from .diff import print_diff, print_steps
    from .summary import print_summary

    if len(baselines) > 1:
        print_steps([*([path] for path in baselines), paths], reading, printing)
    elif baselines:
        print_diff(baselines, paths, source_dirs, reading, printing)
    else:
        print_summary(paths, reading, printing)


def explore(
    paths: tuple[str, ...] = (),
    *,
    reading: Reading,
    request: "Request | None" = None,
    baselines: tuple[str, ...] = (),
    source_dirs: tuple[str, ...] = (),
    ascii_only: bool = False,
) -> None:
    """Show reports, or a run as it goes, until the user quits. It then exits."""
    from ...render.ascii import locale_is_utf8
    from ..loading import open_session

    with open_session(paths, reading, source_dirs, [[path] for path in baselines]) as session:
        take_terminal()
        if request:
            from ...profiling import Run

            session.start_run(Run(request))
        # The explorer lies outside the library, which does not import it.
        start = import_module("ncutui.screens.start")
        status = start.explore(session, ascii_only=ascii_only or not locale_is_utf8())
    written = [named(saved) for run in session.runs if (saved := run.report_paths())]
    for names in dict.fromkeys(written):  # A run that wrote nothing leaves its report's name to the next.
        click.echo(f"Report: {names}", err=True)
    sys.exit(status)
