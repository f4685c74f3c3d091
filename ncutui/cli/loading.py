"""Opens what a command was given, and picks the launches that its options ask for."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import click

from ..analysis.engine.rulebook import RuleBook
from ..analysis.summary.query import parse_query
from ..analysis.summary.rows import LaunchRow
from ..errors import InputError
from ..model import Report
from ..model.text import inert
from ..readers import Progress, expand_folders, open_report
from ..render.numbers import brief
from ..session.workspace import Workspace
from .main import fail_at_the_end
from .options import Reading

if TYPE_CHECKING:
    from ..code.listing import Listing

MOST_KERNELS_LOCATED = 12
"""Finding source lines takes about a second a kernel."""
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


def open_workspace(
    paths: Iterable[str], reading: Reading, source_dirs: Sequence[str] = (), like: Workspace | None = None
) -> Workspace:
    workspace = like.sibling() if like else Workspace(rules=RuleBook(reading.rules))
    workspace.source_dirs = source_dirs
    workspace.open(expand_folders(paths), partial(open_showing_progress, reading=reading))
    return workspace


def load(paths: Iterable[str], reading: Reading, source_dirs: Sequence[str] = ()) -> tuple[Workspace, list[LaunchRow]]:
    workspace, rows = load_and_select(paths, reading, source_dirs)
    if workspace.rows and not rows:
        warn("no launch matches")
    return workspace, rows


def load_and_select(
    paths: Iterable[str], reading: Reading, source_dirs: Sequence[str] = ()
) -> tuple[Workspace, list[LaunchRow]]:
    query = parse_query(reading.query_text)
    workspace = open_workspace(paths, reading, source_dirs)
    click.get_current_context().call_on_close(workspace.close)
    for error in workspace.errors:
        fail_at_the_end(error)
    if reading.rules:  # The user's code may keep state between launches, and may be slow.
        workspace.read_all(only=reading.launch)
    else:
        workspace.read_all_in_parallel()
    for warning in workspace.warnings:
        warn(warning)
    if absent := set(reading.launch) - {row.id for row in workspace.rows}:
        names = ", ".join(report.name for report in workspace.reports)
        raise InputError(f"there is no launch {min(absent)} in {names}; `ncutui summary --by launch` lists them")
    rows = query.select(workspace.rows, workspace)
    for name in query.metrics:
        if not rows and all(workspace.metric(row, name) is None for row in workspace.rows):
            warn(f"no launch has a value for {name}")
    if not workspace.rows:
        warn("there are no launches")
    return workspace, rows


def with_listings(workspace: Workspace, rows: Sequence[LaunchRow]) -> Iterator[tuple[LaunchRow, "Listing | None"]]:
    """Each row with its code, if it has hot spots to place there and there are not too many."""
    from ..code.counters import SAMPLES

    sampled = {row.full_name for row in rows if workspace.metric(row, SAMPLES)}
    if len(sampled) > MOST_KERNELS_LOCATED:
        warn(f"hot spots are given as offsets; for source lines, choose at most {MOST_KERNELS_LOCATED} kernels")
        sampled.clear()
    return ((row, workspace.listing(row) if row.full_name in sampled else None) for row in rows)


def warn(message: str) -> None:
    click.echo(f"ncutui: warning: {message}", err=True)
