"""What a report holds of a launch's code."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple


class Place(NamedTuple):
    """A line of a source file."""

    file: str
    line: int


class Scoreboards(NamedTuple):
    """The counters by which a warp waits for slow instructions, as bit masks. A warp has six."""

    raised: int
    """Those that stay up until this instruction has read its operands, or delivered its result."""
    awaited: int
    """Those that must be down before it can start."""


class Instruction(NamedTuple):
    """`address` is the key of its per-instruction metrics. Other fields are empty where they are unknown."""

    address: int
    sass: str = ""
    ptx: str = ""
    file: str = ""
    line: int | None = None
    inlined_at: tuple[Place, ...] = ()
    """The calls that it was inlined at, from the innermost outwards. Read only for kernels that use a library."""
    scoreboards: Scoreboards | None = None


class Binary(NamedTuple):
    """A kernel as it was compiled."""

    cubin: bytes
    """Its whole module."""
    symbol: int
    """Its index in the cubin's symbol table."""
    machine_code: bytes


class Build(NamedTuple):
    """How a launch's module was compiled."""

    is_debug: bool = False
    """With nvcc -G, which turns optimisation off."""
    is_triton: bool = False


class Code(NamedTuple):
    sources: Mapping[str, str] = {}
    """The text of embedded source files, by path."""
    instructions: tuple[Instruction, ...] = ()
    """Those known without a disassembler."""
    standalone: Callable[[], bytes] | None = None
    """Builds a report of this launch alone, for the disassembler."""
    key: Hashable = None
    """Equal for launches of the same function in the same module."""
    binary: Callable[[], Binary | None] = lambda: None
    """Finds the kernel in its cubin. A range or graph does not name its kernels, and gives None."""
