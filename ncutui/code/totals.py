"""A listing's figures, added up by function, by file and by loop."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..readers.kernel_names import demangled
from . import counters
from .listing import Listing
from .sources import base_name


class Figures(NamedTuple):
    """Of some instructions together. Each is None where it was not collected."""

    instructions: int | None
    samples: float | None
    executed: float | None
    excessive_sectors: float | None
    excessive_wavefronts: float | None
    live_registers: float | None
    """The most at any of them."""


class Part(NamedTuple):
    """A function or a file."""

    name: str
    own: list[int]
    """Its instructions, without those that were inlined into it."""
    with_inlined: list[int]


def figures_of(listing: Listing, instructions: Sequence[int]) -> Figures:
    def total(name: str) -> float | None:
        column = listing.by_instruction(name)
        if column is None:
            return None
        return float(column[list(instructions)].sum())

    live = listing.by_instruction(counters.LIVE_REGISTERS)
    most_live = None
    if live is not None and instructions:
        most_live = float(live[list(instructions)].max())
    return Figures(
        instructions=len(instructions) if listing.has_machine_code else None,
        samples=total(counters.SAMPLES),
        executed=total(counters.EXECUTED),
        excessive_sectors=total(counters.EXCESS_SECTORS),
        excessive_wavefronts=total(counters.EXCESS_WAVEFRONTS),
        live_registers=most_live,
    )


def by_function(listing: Listing) -> list[Part]:
    """Return the kernel and each function that was inlined or is called, with most samples first."""
    return _parts(listing, lambda index: functions_around(listing, index))


def by_file(listing: Listing) -> list[Part]:
    """Return each source file, with most samples first."""
    return _parts(listing, lambda index: [listing.lines[line].file.path for line in listing.chain(index)])


def functions_around(listing: Listing, instruction: int) -> list[str]:
    """Return the names of the functions that an instruction lies in, from the innermost to the kernel."""
    found = listing.instructions[instruction]
    names = [demangled(symbol.rpartition("$")[2]) for symbol in found.functions]  # A subroutine's has a prefix.
    if not names and listing.is_own_line_inferred(instruction):
        names = [f"code from {base_name(found.file)}"]
    return [*names, listing.launch.full_name]


def _parts(listing: Listing, names_of: Callable[[int], Iterable[str]]) -> list[Part]:
    """`names_of` gives the parts that an instruction lies in, from the innermost outwards."""
    own = defaultdict(list)
    with_inlined = defaultdict(list)
    for index in range(len(listing.instructions)):
        names = list(dict.fromkeys(names_of(index)))
        for name in names:
            with_inlined[name].append(index)
        if names:
            own[names[0]].append(index)

    def weight(part: Part) -> tuple[float, int]:
        return figures_of(listing, part.with_inlined).samples or 0, len(part.with_inlined)

    parts = [Part(name, own[name], instructions) for name, instructions in with_inlined.items()]
    return sorted(parts, key=weight, reverse=True)
