"""What a report holds of a launch's code."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple


class Place(NamedTuple):
    """A line of a source file."""

    file: str
    line: int


class Provenance(NamedTuple):
    """The source of a stretch of machine code."""

    place: Place
    inlined_at: tuple[Place, ...] = ()
    functions: tuple[str, ...] = ()
    """The symbol of the function that each of those calls inlined."""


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
    """The calls that it was inlined at, from the innermost outwards."""
    scoreboards: Scoreboards | None = None
    functions: tuple[str, ...] = ()
    """The symbols of the functions that it lies in, from the innermost outwards, short of the kernel."""
    is_labelled: bool = False
    """The cubin names it, as it does exits, shuffles and barriers."""
    is_spill: bool = False
    """The compiler has marked it as saving a register to local memory, or fetching it back."""
    branch_table: tuple[int, ...] = ()
    """The addresses that an indirect branch may go to."""


class Binary(NamedTuple):
    """A kernel as it was compiled."""

    cubin: bytes
    """Its whole module."""
    symbol: int
    """Its index in the cubin's symbol table."""
    machine_code: bytes
    provenances: Mapping[int, Provenance] = {}
    """The source of the code from each offset on. It is empty without line info."""
    subroutines: Mapping[int, str] = {}
    """The symbols of the functions that follow the kernel in its code, by their offsets."""
    labels: frozenset[int] = frozenset()
    spills: frozenset[int] = frozenset()
    branch_tables: Mapping[int, tuple[int, ...]] = {}
    """Where each indirect branch may go. Like labels and spills, they are offsets."""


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
