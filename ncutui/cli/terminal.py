"""What the standard streams lead to, and how to redirect them."""

import os
import stat
import sys

from ..errors import InputError

_STDIN = 0
_STDOUT = 1
_STDERR = 2


def has_screen() -> bool:
    """Return whether stdout is a terminal that can show the explorer."""
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def has_input() -> bool:
    """Return whether a file or a pipe was given as stdin."""
    try:
        mode = os.fstat(_STDIN).st_mode
    except OSError:
        return False
    return stat.S_ISREG(mode) or stat.S_ISFIFO(mode)


def take_terminal() -> None:
    """Lead stderr and stdin to the terminal, as Textual draws on one and reads keys from the other."""
    if not sys.stderr.isatty():
        os.dup2(_STDOUT, _STDERR)
    if not sys.stdin.isatty():  # It may have been the report.
        try:
            os.dup2(os.open("/dev/tty", os.O_RDONLY), _STDIN)
        except OSError as error:
            raise InputError("the explorer needs a terminal for its keys; try `ncutui summary`") from error


def discard_stdout() -> None:
    """Drop all further output after a write has failed, or Python would complain at exit of what is buffered."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
