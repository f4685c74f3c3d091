"""What `profile` and `proton` share: their common options, and a run with or without the explorer."""

import os
import signal
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from ..options import Printing, Reading, bundled_options
from .explore import explore, has_screen, print_instead

if TYPE_CHECKING:
    from ...profiling import Request, Run

EXIT_FAILED_RUN = 1
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Running:
    """Where and how the program runs, as typed."""

    folder: str
    env: tuple[str, ...]
    build: str
    via: str
    ncu: str
    baseline: str | None

    def request_fields(self) -> dict[str, Any]:
        from ...profiling import parse_environment, split_words

        return {
            "folder": self.folder,
            "environment": parse_environment(self.env),
            "build": split_words(self.build),
            "via": split_words(self.via),
            "ncu": self.ncu,
        }


via_option = click.option("--via", default="", metavar="COMMAND", help="A launcher to put in front: sudo, 'srun -G1'.")
ncu_option = click.option("--ncu", default="", type=click.Path(), help="The ncu to use, if not the one on PATH.")
running_options = bundled_options(
    Running,
    "running",
    click.option("--folder", default="", type=click.Path(), help="Where to build, run and save; by default, here."),
    click.option("--env", multiple=True, metavar="NAME=VALUE", help="Set a variable for the run; may repeat."),
    click.option("--build", default="", metavar="COMMAND", help="Run this before each profile, as in 'make -j'."),
    via_option,
    ncu_option,
    click.option("--baseline", type=click.Path(), help="An earlier profile to compare with."),
)


def run_request(
    request: "Request", baseline: str | None, source_dirs: tuple[str, ...], reading: Reading, printing: Printing
) -> None:
    from ...profiling import Run, ask_for_password, needs_password

    Run(request).close()  # Mistakes show now, in the shell, and before sudo asks for anything.
    if needs_password(request):
        ask_for_password(request)
    if printing.format == "text" and has_screen() and not _has_input():
        explore(reading=reading, request=request, baseline=baseline, source_dirs=source_dirs, ascii_only=printing.ascii)
    else:
        _run_headless(request, baseline, source_dirs, reading, printing)


def _has_input() -> bool:
    """Whether a file or a pipe was given as stdin. It is for the program, so the explorer cannot have it."""
    with suppress(OSError):
        mode = os.fstat(0).st_mode
        return stat.S_ISREG(mode) or stat.S_ISFIFO(mode)
    return False


def _run_headless(
    request: "Request", baseline: str | None, source_dirs: tuple[str, ...], reading: Reading, printing: Printing
) -> None:
    import shlex

    from ...errors import InputError
    from ...model.text import inert
    from ...profiling import Run
    from ...profiling.outcome import first_launch

    _check_before_running(baseline, reading)
    run = Run(request, on_line=_say, stdin=0 if _has_input() else subprocess.DEVNULL)
    if request.build:
        _say(f"ncutui: building: {inert(shlex.join(request.build))}")
    _say(f"ncutui: {'then ' * bool(request.build)}running: {run.command_line}")
    with _stopping_on_signals(run) as signals:
        _follow(run)

    status = run.status()
    try:
        if first_launch(run.report_path):
            _say(f"ncutui: saved {inert(str(run.report_path))} after {status.elapsed:.1f} s")
            print_instead((str(run.report_path),), baseline, source_dirs, reading, printing)
            sys.stdout.flush()
    except (InputError, OSError):
        if not (status.failure or signals):  # Else how the run ended matters more.
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if status.failure:
        _say(f"ncutui: {status.failure.cause}")
        _say(f"ncutui: {status.failure.advice}")
        sys.exit(EXIT_FAILED_RUN)
    if signals:
        _say("ncutui: stopped before the end")
        sys.exit(128 + signals[0])


def _check_before_running(baseline: str | None, reading: Reading) -> None:
    """A mistake in these would otherwise show only after minutes of profiling."""
    from ..loading import open_session

    open_session([], reading, baseline=[baseline] if baseline else []).close()


@contextmanager
def _stopping_on_signals(run: "Run") -> Iterator[list[int]]:
    """Gives the signals that came. One that is ignored, as SIGHUP is under nohup, stays so."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            run.stop()

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {number: signal.signal(number, stop) for number in numbers if signal.getsignal(number) != signal.SIG_IGN}
    try:
        yield received
    finally:
        run.close()
        for number, handler in before.items():
            signal.signal(number, handler)


def _follow(run: "Run") -> None:
    run.start()
    said = {""}
    while not run.wait(_POLL_SECONDS):
        status = run.status()
        note = "stopping; what was collected is kept" if status.phase == "stopping" else status.hint
        if note not in said:
            said.add(note)
            _say(f"ncutui: {note}")


def _say(line: str) -> None:
    with suppress(OSError):  # The run goes on, or is stopped properly, though nobody listens any more.
        click.echo(line, err=True)
