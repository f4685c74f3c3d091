"""Opens what a command was given, and picks the launches that its options ask for."""

from collections.abc import Iterable

import click

from ..analysis.overview import LaunchRow
from ..analysis.query import parse_query
from ..analysis.rulebook import RuleBook
from ..analysis.workspace import Workspace
from ..errors import InputError
from ..readers import expand_folders, open_report
from .options import Reading


def load(paths: Iterable[str], reading: Reading) -> tuple[Workspace, list[LaunchRow]]:
    query = parse_query(reading.filter)
    workspace = Workspace(rules=RuleBook(reading.rules))
    click.get_current_context().call_on_close(workspace.close)
    workspace.reports += map(open_report, expand_folders(paths))
    workspace.read_all((lambda launch: launch.id in reading.launch) if reading.launch else None)
    for warning in workspace.warnings:
        warn(warning)
    if absent := set(reading.launch) - {row.id for row in workspace.rows}:
        raise InputError(f"there is no launch {min(absent)}; `ncutui summary --by launch` lists them")
    rows = query.select(workspace.rows, workspace)
    for name in query.metrics:
        if not rows and all(workspace.metric(row, name) is None for row in workspace.rows):
            warn(f"no launch has a value for {name}")
    if pattern := reading.kernel:
        named = {full for full, short in workspace.names.items() if pattern.search(short) or pattern.search(full)}
        rows = [row for row in rows if row.full_name in named]
    if reading.min_speedup is not None:
        rows = [row for row in rows if row.speedup_pct is not None and row.speedup_pct >= reading.min_speedup]
    if not rows:
        warn("no launch matches" if workspace.rows else "there are no launches")
    return workspace, rows


def warn(message: str) -> None:
    click.echo(f"ncutui: warning: {message}", err=True)
