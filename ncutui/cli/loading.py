"""Opens what a command was given in a session, with the launches chosen that its options ask for."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from ..analysis.summary.query_syntax import parse_query
from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary
from ..errors import InputError
from ..hosts.transfer import QUIETLY, Transfer
from ..metrics.catalogue.code import SAMPLES
from ..render.numbers import brief
from ..render.text import shorten
from ..session import Session, Settings
from .messages import fail_at_the_end, warn
from .options import Reading

if TYPE_CHECKING:
    from ..code.listing import Listing

MOST_KERNELS_LOCATED = 12
"""Finding source lines takes about a second a kernel."""

Paths = Sequence[str]
"""The files and folders of one run."""

_ERASE_LINE = "\r\x1b[K"


def open_session(
    paths: Iterable[str], reading: Reading, source_dirs: Sequence[str] = (), baselines: Iterable[Paths] = ()
) -> Session:
    """Return a session with the reports open and the filter set, but nothing read. It closes when the command ends."""
    parse_query(reading.query_text)  # A mistake in it shows before anything slow is done.
    session = Session(Settings(reading.rules, source_dirs, reading.decimal))
    click.get_current_context().call_on_close(session.close)
    session.set_filter(reading.query_text)
    with _showing_progress() as transfer:
        for baseline in baselines:
            session.open_baseline(baseline, transfer)
        session.open(paths, transfer)
    return session


def load(
    paths: Iterable[str], reading: Reading, source_dirs: Sequence[str] = (), baselines: Iterable[Paths] = ()
) -> Session:
    """Return a session that has read the reports, having said what is amiss with them."""
    session = open_session(paths, reading, source_dirs, baselines)
    snapshot = session.read(only=reading.launch, may_fork=True)
    earlier = [diff.before for diff in snapshot.comparison.diffs]
    for summary in (*earlier, snapshot.summary):
        _say_what_is_amiss(session, summary, reading)
    if snapshot.summary.all_rows and not snapshot.summary.rows and not earlier:
        warn("no launch matches")
    return session


def with_listings(session: Session) -> Iterator[tuple[LaunchRow, "Listing | None"]]:
    """Yield each chosen row with its code, if it has hot spots to place there and there are not too many."""
    snapshot = session.snapshot
    rows = snapshot.summary.rows
    sampled = {row.full_name for row in rows if snapshot.metric_columns.value(row, SAMPLES.name)}
    if len(sampled) > MOST_KERNELS_LOCATED:
        warn(f"hot spots are given as offsets; for source lines, choose at most {MOST_KERNELS_LOCATED} kernels")
        sampled.clear()
    for row in rows:
        if row.full_name in sampled:
            yield row, snapshot.inspector.listing(row)
        else:
            yield row, None


def _say_what_is_amiss(session: Session, summary: Summary, reading: Reading) -> None:
    for error in summary.errors:
        fail_at_the_end(error)
    for warning in summary.warnings:
        warn(warning)
    absent = set(reading.launch) - {row.id for row in summary.all_rows}
    if absent:
        names = ", ".join(report.name for report in summary.reports)
        raise InputError(f"there is no launch {min(absent)} in {names}; `ncutui summary --by launch` lists them")
    if not summary.rows:
        for name in parse_query(reading.query_text).metrics:
            if all(session.snapshot.metric_columns.value(row, name) is None for row in summary.all_rows):
                warn(f"no launch has a value for {name}")
    if not summary.all_rows:
        warn("there are no launches")


@contextmanager
def _showing_progress() -> Iterator[Transfer]:
    """Give a transfer whose progress shows on stderr, if that is a terminal."""
    was_shown = False

    def show(name: str, done: int, total: int) -> None:
        nonlocal was_shown
        was_shown = True
        amount = f"{brief(done, 'byte')} of {brief(total, 'byte')}"
        click.echo(f"{_ERASE_LINE}Copying {shorten(name, 40)}: {amount}", err=True, nl=False)

    try:
        yield Transfer(show) if sys.stderr.isatty() else QUIETLY
    finally:
        if was_shown:
            click.echo(_ERASE_LINE, err=True, nl=False)
