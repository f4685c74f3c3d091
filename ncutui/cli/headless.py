"""A profiling run without the explorer. Its output and progress go to stderr."""

import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import click

from ..errors import InputError, RunError
from ..model.text import inert
from ..profiling import Request, Run
from ..profiling.outcome import first_launch
from ..signal_handlers import ENDING_SIGNALS, handlers_replaced
from .messages import named
from .terminal import discard_stdout, has_input

_POLL_SECONDS = 0.2


def run_headless(request: Request, print_report: Callable[[tuple[str, ...]], None]) -> None:
    """Profile, and have the reports printed if there are any. It exits if the run fails or is stopped."""
    run = Run(request, on_line=_echo, stdin=0 if has_input() else subprocess.DEVNULL)
    if request.build:
        _say(f"building: {inert(shlex.join(request.build))}")
        _say(f"then running: {run.command_line}")
    else:
        _say(f"running: {run.command_line}")
    with _stopping_on_signals(run) as signals:
        _follow(run)

    status = run.status()
    try:
        if paths := tuple(str(path) for path in run.report_paths() if first_launch(path)):
            _say(f"saved {named(paths)} after {status.elapsed:.1f} s")
            print_report(paths)
            sys.stdout.flush()
    except (InputError, OSError):
        if not (status.failure or signals):  # Else how the run ended matters more.
            raise
        discard_stdout()
    if status.failure:
        _say(status.failure.cause)
        _say(status.failure.advice)
        sys.exit(RunError.exit_status)
    if signals:
        _say("stopped before the end")
        sys.exit(128 + signals[0])


@contextmanager
def _stopping_on_signals(run: Run) -> Iterator[list[int]]:
    """Stop the run at the first signal, and give the list of those that came."""
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            run.stop()

    # Under nohup SIGHUP is ignored, and should stay so.
    numbers = [number for number in ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    with handlers_replaced(dict.fromkeys(numbers, stop)), closing(run):
        yield received


def _follow(run: Run) -> None:
    """Start the run and wait for its end or a stop, saying each of its hints once."""
    run.start()
    said = set()
    while not run.wait(_POLL_SECONDS):
        status = run.status()
        if status.phase == "stopping":
            _say("stopping; what was collected is kept")
            return
        if status.hint and status.hint not in said:
            said.add(status.hint)
            _say(status.hint)


def _say(message: str) -> None:
    _echo(f"ncutui: {message}")


def _echo(line: str) -> None:
    with suppress(OSError):  # The run goes on, or is stopped properly, though nobody listens any more.
        click.echo(line, err=True)
