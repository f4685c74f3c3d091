"""Reads from the machine code what an instruction waits for. The text of SASS leaves that out.

From Volta on an instruction has 128 bits, and the compiler's scheduling orders are near their top.
"""

from functools import cache

from ..model import Scoreboards

INSTRUCTION_BYTES = 16
_FIRST_BIT = 110
"""From here: 3 bits name the result's scoreboard, 3 the operands', and 6 are the mask to wait for."""
_ALL = 0b111111


def scoreboards_at(machine_code: bytes, offset: int) -> Scoreboards | None:
    """Return the scoreboards of the instruction at this offset, or None if it lies outside the function."""
    if not 0 <= offset <= len(machine_code) - INSTRUCTION_BYTES:
        return None
    encoding = machine_code[offset : offset + INSTRUCTION_BYTES]
    return _decode(int.from_bytes(encoding, "little") >> _FIRST_BIT & 0xFFF)


@cache
def _decode(bits: int) -> Scoreboards:
    for_result = bits & 0b111
    for_operands = bits >> 3 & 0b111
    raised = (1 << for_result | 1 << for_operands) & _ALL  # Number 7 means none.
    return Scoreboards(raised, awaited=bits >> 6)
