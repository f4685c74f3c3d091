"""What commands say on stderr, and the exit status that follows from it."""

from collections.abc import Iterable, Sequence

import click

from ..errors import InputError
from ..model.text import inert

EXIT_FAILED_GATE = 1

_UNREAD_INPUT = "ncutui.unread_input"
_GATE_FAILURES = "ncutui.gate_failures"


def say(message: str) -> None:
    click.echo(f"ncutui: {message}", err=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def fail_at_the_end(message: str) -> None:
    """Report one bad file among several. The others are still printed."""
    say(message)
    click.get_current_context().meta[_UNREAD_INPUT] = True


def fail_gate(reasons: Iterable[str]) -> None:
    """Note why a gate fails, if it does. Call this before printing, so that it holds though nobody reads the output."""
    click.get_current_context().meta.setdefault(_GATE_FAILURES, []).extend(reasons)


def conclude(context: click.Context) -> int:
    """Say why a gate failed, and return the command's exit status."""
    reasons = context.meta.get(_GATE_FAILURES, ())
    for reason in reasons:
        say(f"failed: {reason}")
    if reasons:
        return EXIT_FAILED_GATE
    if context.meta.get(_UNREAD_INPUT):
        return InputError.exit_status
    return 0


def named(paths: Sequence[object]) -> str:
    """Return the path of a run's report, or of its first with how many more there are."""
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return inert(f"{paths[0]}{more}")
