"""Opens what a command was given, and picks the launches that its options ask for."""

import sys
from collections.abc import Callable, Iterable

import click

from ..analysis.overview import LaunchRow
from ..analysis.query import Selection, parse_query
from ..analysis.rulebook import RuleBook
from ..analysis.workspace import Workspace
from ..errors import InputError
from ..model import Report
from ..model.text import inert
from ..readers import Progress, expand_folders, open_report
from ..render.numbers import brief
from .options import Reading

_ERASE_LINE = "\r\x1b[K"


def opener(reading: Reading, on_progress: Progress | None = None) -> Callable[[str], Report]:
    """Opens a path as the options ask. It prints nothing, so the explorer can use it too."""
    return lambda path: open_report(path, decimal=reading.decimal, on_progress=on_progress)


def open_showing_progress(path: str, reading: Reading) -> Report:
    """For commands: the transfer of a remote file shows on stderr, if that is a terminal."""
    shown = False

    def show(done: int, total: int) -> None:
        nonlocal shown
        shown = True
        amount = f"{brief(done, 'byte')} of {brief(total, 'byte')}"
        click.echo(f"{_ERASE_LINE}Copying {inert(path)[-40:]}: {amount}", err=True, nl=False)

    try:
        return opener(reading, show if sys.stderr.isatty() else None)(path)
    finally:
        if shown:
            click.echo(_ERASE_LINE, err=True, nl=False)


def load(paths: Iterable[str], reading: Reading) -> tuple[Workspace, list[LaunchRow]]:
    workspace, rows = load_and_select(paths, reading)
    if workspace.rows and not rows:
        warn("no launch matches")
    return workspace, rows


def load_and_select(paths: Iterable[str], reading: Reading) -> tuple[Workspace, list[LaunchRow]]:
    query = parse_query(reading.filter)
    workspace = Workspace(rules=RuleBook(reading.rules))
    click.get_current_context().call_on_close(workspace.close)
    workspace.reports += (open_showing_progress(path, reading) for path in expand_folders(paths))
    if reading.launch:
        workspace.read_all(lambda launch: launch.id in reading.launch)
    elif reading.rules:  # The user's code may keep state between launches.
        workspace.read_all()
    else:
        workspace.read_all_in_parallel()
    for warning in workspace.warnings:
        warn(warning)
    if absent := set(reading.launch) - {row.id for row in workspace.rows}:
        raise InputError(f"there is no launch {min(absent)}; `ncutui summary --by launch` lists them")
    rows = query.select(Selection(kernel=reading.kernel).select(workspace.rows, workspace), workspace)
    for name in query.metrics:
        if not rows and all(workspace.metric(row, name) is None for row in workspace.rows):
            warn(f"no launch has a value for {name}")
    if reading.min_speedup is not None:
        rows = [row for row in rows if row.speedup_pct is not None and row.speedup_pct >= reading.min_speedup]
    if not workspace.rows:
        warn("there are no launches")
    return workspace, rows


def warn(message: str) -> None:
    click.echo(f"ncutui: warning: {message}", err=True)
