"""How the fetching of a remote file is watched and steered."""

from collections.abc import Callable
from typing import NamedTuple

from ..cancellation import NEVER, Cancellation


class Transfer(NamedTuple):
    on_progress: Callable[[str, int, int], None] = lambda _name, _done, _total: None
    """Is given the file's name, the bytes done and their total."""
    cancellation: Cancellation = NEVER
    may_prompt: bool = True
    """Whether ssh may ask for a password on the terminal. It may not while the explorer owns that."""


QUIETLY = Transfer()
