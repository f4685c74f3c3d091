"""Shares a long report's launches out among forked processes. Only for programs that have started no thread."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

from ..analysis.summary.rows import LaunchRow
from ..errors import InputError
from ..model import Launch, Report

MOST_PROCESSES = 4
"""A login node is shared."""
FEWEST_LAUNCHES = 200
"""For each process. Fewer are read sooner than one is started."""

MakeRow = Callable[[Launch], LaunchRow]


def rows_in_parallel(report: Report, make_row: MakeRow) -> Iterator[LaunchRow]:
    """In order, up to the first trouble. The caller reads on from there, and so meets it in the usual way."""
    ids = report.launch_ids()
    count = min(MOST_PROCESSES, _cores(), len(ids) // FEWEST_LAUNCHES)
    if count < 2:
        return
    own, *others = (ids[len(ids) * part // count : len(ids) * (part + 1) // count] for part in range(count))
    with suppress(InputError, OSError, EOFError), ExitStack() as cleanup:
        pipes = [_start(report, share, make_row, cleanup) for share in others]
        yield from map(make_row, map(report.launch, own))
        for pipe in pipes:
            yield from (LaunchRow(report, *fields) for fields in pipe.recv())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # Elsewhere forking is not safe.


def _start(report: Report, ids: Sequence[int], make_row: MakeRow, cleanup: ExitStack) -> Connection:
    forking = get_context("fork")
    receiving, sending = forking.Pipe(duplex=False)

    def work() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        receiving.close()  # Or sending would block for ever if the parent were killed.
        with suppress(InputError, OSError):
            sending.send([make_row(report.launch(launch_id))[1:] for launch_id in ids])

    process = forking.Process(target=work)
    with sending:
        process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)
    return cleanup.enter_context(receiving)
