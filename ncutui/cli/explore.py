import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import click

from ..errors import InputError
from ..samples import SAMPLES, sample_path
from .options import Printing, Reading, printing_options, reading_options, source_dir_option

if TYPE_CHECKING:
    from ..analysis.workspace import Workspace
    from ..profiling import Request, Run


@click.command("explore")
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True))
@click.option(
    "--sample", type=click.Choice(list(SAMPLES)), is_flag=False, flag_value="zoo", help="Open a bundled report."
)
@click.option("--baseline", type=click.Path(), help="An earlier report to compare with.")
@source_dir_option
@reading_options
@printing_options
def command(
    paths: tuple[str, ...],
    sample: str | None,
    baseline: str | None,
    source_dirs: tuple[str, ...],
    reading: Reading,
    printing: Printing,
) -> None:
    """Open the explorer on reports or folders. This is the default command.

    With no path it offers a picker. Where stdout is no terminal, it prints the summary instead.

    Example: ncutui after.ncu-rep --baseline before.ncu-rep
    """
    if sample:
        paths = (str(sample_path(sample)), *paths)
        baseline = baseline or (str(sample_path("before")) if sample == "after" else None)
    if has_screen() and printing.format == "text":
        explore(paths, reading=reading, baseline=baseline, source_dirs=source_dirs, ascii_only=printing.ascii)
    elif paths:
        from .summary import print_summary

        print_summary(paths, reading, printing)
    else:
        raise click.UsageError("name a report, or pass --sample")


def has_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def explore(
    paths: tuple[str, ...] = (),
    *,
    reading: Reading,
    request: "Request | None" = None,
    baseline: str | None = None,
    source_dirs: tuple[str, ...] = (),
    ascii_only: bool = False,
) -> None:
    from ..analysis.query import Selection
    from ..analysis.rulebook import RuleBook
    from ..analysis.workspace import Workspace
    from ..render.ascii import locale_is_utf8
    from .loading import opener

    workspace = Workspace(rules=RuleBook(reading.rules))
    before = Workspace(rules=workspace.rules, disassembler=workspace.disassembler)
    errors = _open_into(workspace, paths, reading, source_dirs)
    errors += _open_into(before, (baseline,) if baseline else (), reading, source_dirs)
    minimum = "" if reading.min_speedup is None else f" speedup>={reading.min_speedup:g}"
    _take_terminal()
    status, runs = import_module("ncutui.screens.start").explore(
        workspace,
        baseline=before if baseline else None,
        run=request and _prepare(request),
        selection=Selection(reading.launch, reading.kernel),
        filter_text=(reading.filter + minimum).strip(),
        errors=errors,
        open_report=opener(reading),
        ascii_only=ascii_only or not locale_is_utf8(),
    )
    for run in runs:
        if run.report_path.exists():
            click.echo(f"Report: {run.report_path}", err=True)
    sys.exit(status)


def _prepare(request: "Request") -> "Run":
    from ..profiling import Run

    return Run(request)


def _open_into(
    workspace: "Workspace", paths: tuple[str, ...], reading: Reading, source_dirs: tuple[str, ...]
) -> list[str]:
    """Opens what can be read, and returns why the rest cannot. It is an error if nothing can."""
    from ..readers import expand_folders
    from .loading import open_showing_progress

    workspace.source_dirs = source_dirs
    errors = []
    for path in expand_folders(paths):
        try:
            report = open_showing_progress(path, reading)
            report.check_readable()
            workspace.reports.append(report)
        except InputError as error:
            errors.append(str(error))
    if errors and not workspace.reports:
        raise InputError(errors[0])
    return errors


def _take_terminal() -> None:
    """Textual draws on stderr, which may be redirected, and reads keys from stdin, which may have been the report."""
    if not sys.stderr.isatty():
        os.dup2(1, 2)
    if not sys.stdin.isatty():
        try:
            os.dup2(os.open("/dev/tty", os.O_RDONLY), 0)
        except OSError as error:
            raise InputError("the explorer needs a terminal for its keys; try `ncutui summary`") from error
