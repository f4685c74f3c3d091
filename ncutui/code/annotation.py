"""Adds to instructions what only their cubin tells: where they were inlined, their scoreboards, and the spills."""

from collections.abc import Iterable

from ..model import Binary, Instruction, Place, Provenance
from .scoreboards import scoreboards_at

_UNKNOWN = Provenance(Place("", 0))


def annotated(instructions: Iterable[Instruction], binary: Binary, start: int) -> tuple[Instruction, ...]:
    """Return the instructions, which are in order, with all that is known. The kernel begins at the address `start`."""
    result = []
    provenance = _UNKNOWN
    subroutine: tuple[str, ...] = ()
    for instruction in instructions:
        offset = instruction.address - start
        if not 0 <= offset < len(binary.machine_code):  # It is in a function that was compiled apart.
            result.append(instruction)
            continue
        provenance = binary.provenances.get(offset, provenance)
        if offset in binary.subroutines:
            subroutine = (binary.subroutines[offset],)
        if not instruction.file and provenance.place.line > 0:
            instruction = instruction._replace(file=provenance.place.file, line=provenance.place.line)
        result.append(
            instruction._replace(
                inlined_at=provenance.inlined_at,
                functions=provenance.functions + subroutine,
                scoreboards=scoreboards_at(binary.machine_code, offset),
                is_labelled=offset in binary.labels,
                is_spill=offset in binary.spills,
                branch_table=tuple(start + target for target in binary.branch_tables.get(offset, ())),
            )
        )
    return tuple(result)
