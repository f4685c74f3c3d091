"""What a report holds of a launch's code."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple


class Instruction(NamedTuple):
    """`address` is the key of its per-instruction metrics. Other fields are empty where they are unknown."""

    address: int
    sass: str = ""
    ptx: str = ""
    file: str = ""
    line: int | None = None


class Code(NamedTuple):
    sources: Mapping[str, str] = {}
    """The text of embedded source files, by path."""
    instructions: tuple[Instruction, ...] = ()
    """Those known without a disassembler."""
    standalone: Callable[[], bytes] | None = None
    """Builds a report of this launch alone, for the disassembler."""
    key: Hashable = None
    """Equal for launches of the same function in the same module."""
