"""What commands say on stderr."""

import click

_UNREAD_INPUT = "ncutui.unread_input"


def say(message: str) -> None:
    click.echo(f"ncutui: {message}", err=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def fail_at_the_end(message: str) -> None:
    """Report one bad file among several. The others are still printed."""
    say(message)
    click.get_current_context().meta[_UNREAD_INPUT] = True


def has_unread_input(context: click.Context) -> bool:
    return bool(context.meta.get(_UNREAD_INPUT))
