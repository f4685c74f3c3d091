"""How the copying of a file, from another host or from a pipe, is watched and steered."""

from collections.abc import Callable
from typing import NamedTuple

from ..cancellation import NEVER, Cancellation


class Transfer(NamedTuple):
    on_progress: Callable[[str, int, int], None] = lambda _name, _done, _total: None
    """Is given the file's name, the bytes done and their total."""
    cancellation: Cancellation = NEVER
    """Ends the copy in Cancelled, and leaves no process or partial file."""
    may_prompt: bool = True
    """Whether ssh may ask for a password on the terminal. It may not while the explorer owns that."""


QUIETLY = Transfer()
