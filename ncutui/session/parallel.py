"""Shares a long report's launches out among forked processes. Only for programs that have started no thread."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise
from multiprocessing import get_context
from multiprocessing.connection import Connection

from ..analysis.summary.rows import LaunchRow
from ..errors import InputError
from ..model import Launch, Report
from ..signal_handlers import ENDING_SIGNALS

MOST_PROCESSES = 4
"""A login node is shared."""
FEWEST_LAUNCHES = 200
"""For each process. Fewer are read sooner than one is started."""

MakeRow = Callable[[Launch], LaunchRow]


def rows_in_parallel(report: Report, make_row: MakeRow) -> Iterator[LaunchRow]:
    """Yield the rows in order, up to the first trouble. The caller reads on from there, and meets it as usual."""
    ids = report.launch_ids()
    processes = min(MOST_PROCESSES, _cores(), len(ids) // FEWEST_LAUNCHES)
    if processes < 2:
        return
    own_share, *other_shares = _shares(ids, processes)
    with suppress(InputError, OSError, EOFError), ExitStack() as cleanup:
        pipes = [_start(report, share, make_row, cleanup) for share in other_shares]
        for launch_id in own_share:
            yield make_row(report.launch(launch_id))
        for pipe in pipes:
            for fields in pipe.recv():
                yield LaunchRow(report, *fields)


def _cores() -> int:
    if sys.platform != "linux":  # Elsewhere forking is not safe.
        return 1
    return len(os.sched_getaffinity(0))


def _shares(ids: Sequence[int], count: int) -> list[Sequence[int]]:
    """Return the IDs cut into so many stretches of about the same length."""
    cuts = [len(ids) * part // count for part in range(count + 1)]
    return [ids[start:stop] for start, stop in pairwise(cuts)]


def _start(report: Report, ids: Sequence[int], make_row: MakeRow, cleanup: ExitStack) -> Connection:
    """Fork a process to read these launches, and return the pipe on which it sends their rows."""
    forking = get_context("fork")
    receiving, sending = forking.Pipe(duplex=False)

    def work() -> None:
        for number in ENDING_SIGNALS:
            if callable(signal.getsignal(number)):  # The parent tidies up, and says why it ends.
                signal.signal(number, signal.SIG_DFL)
        receiving.close()  # Or sending would block for ever if the parent were killed.
        with suppress(InputError, OSError):
            rows = [make_row(report.launch(launch_id)) for launch_id in ids]
            sending.send([row[1:] for row in rows])  # Without the report, which cannot be pickled.

    process = forking.Process(target=work)
    with sending:
        process.start()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)
    return cleanup.enter_context(receiving)
