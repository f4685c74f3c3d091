"""Tells FP16 arithmetic from the moves and conversions that ncu counts with it.

On compute capability 8.0 and 9.0, the compiler sets a register to a constant with `HFMA2.MMA`, whose pipe is idle in
most kernels. It deals real FP16 arithmetic out in turn to that pipe and to the ordinary one. So where the ordinary
pipe did none, and `HFMA2.MMA` is a small part of the instructions, that is taken for moves.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ...metrics.catalogue.fp16 import FP16_OPCODES, THREADS_BY_OPCODE
from ...model import Launch

MOVE = "HFMA2.MMA"
CONVERSION = "HADD2.F32"
"""Widens a half to a float."""

_MOST_MOVES = 0.2
"""As a fraction of all instructions. A loop around a single real `HFMA2.MMA` has a quarter."""


class Fp16Mix(NamedTuple):
    """A launch's FP16 instructions."""

    counts: Mapping[str, float]
    """By opcode with its modifiers."""
    not_arithmetic: tuple[str, ...]

    def arithmetic_fraction(self, opcode: str) -> float:
        """Return the part of an opcode's instructions, with whatever modifiers, that did arithmetic."""
        variants = {name: count for name, count in self.counts.items() if _opcode(name) == opcode}
        if not variants:
            return 1
        arithmetic = [count for name, count in variants.items() if name not in self.not_arithmetic]
        return sum(arithmetic) / sum(variants.values())


def fp16_mix(launch: Launch) -> Fp16Mix:
    """Return a launch's FP16 instructions. Where opcodes were not counted, all of them pass for arithmetic."""
    by_opcode = THREADS_BY_OPCODE.instances(launch.metrics).numbers()
    executed = {str(name): count for name, count in by_opcode.items() if count > 0}
    counts = {name: count for name, count in executed.items() if _opcode(name) in FP16_OPCODES}

    not_arithmetic = []
    has_other_arithmetic = any(name not in (MOVE, CONVERSION) for name in counts)
    if MOVE in counts and not has_other_arithmetic and counts[MOVE] < _MOST_MOVES * sum(executed.values()):
        not_arithmetic.append(MOVE)
    if CONVERSION in counts:
        not_arithmetic.append(CONVERSION)
    return Fp16Mix(counts, tuple(not_arithmetic))


def _opcode(with_modifiers: str) -> str:
    return with_modifiers.partition(".")[0]
