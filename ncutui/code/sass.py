"""Just enough of SASS to follow branches and registers."""

import re
from functools import lru_cache
from typing import NamedTuple

from . import registers
from .registers import DOUBLE_PRECISION as DOUBLE_PRECISION

_INSTRUCTION = re.compile(r"(?:(?P<guard>@!?\w+) )?(?P<opcode>[A-Z0-9_]*)(?P<modifiers>\S*) ?(?P<operands>.*)")
_CONDITION = re.compile(r"!?U?P\d")
_NARROW = re.compile(r"\.[US](8|16)\b")
_DEPBAR = re.compile(r"\bDEPBAR\.LE SB(\d)")
_ADDRESS = re.compile(r"0x[0-9a-f]+$")

CALLS = frozenset(["CALL", "JCAL", "CAL"])
BRANCHES = frozenset(["BRA", "JMP"])
_HAVE_TARGETS = CALLS | BRANCHES | {"BSSY", "SSY", "PBK", "WARPSYNC", "RET"}
INDIRECT_BRANCHES = frozenset(["BRX", "BRXU", "JMX"])
ENDS = BRANCHES | INDIRECT_BRANCHES | {"EXIT", "RET"}
_IF_DIVERGED_OR_NOT = frozenset(["DIV", "CONV"])


class _Parts(NamedTuple):
    """`@P0 LDG.E.64 R2, [R4.64]` has the guard `@P0`, the opcode `LDG` and the modifiers `.E.64`."""

    guard: str
    opcode: str
    modifiers: str
    operands: str


class Operation(NamedTuple):
    """What an instruction does to registers, and to the flow of control."""

    opcode: str
    reads: frozenset[str]
    writes: frozenset[str]
    is_conditional: bool
    target: int | None
    """The address that it names, for a branch, call or convergence point."""

    @property
    def falls_through(self) -> bool:
        return self.is_conditional or self.opcode not in ENDS


def opcode(sass: str) -> str:
    return _parts(sass).opcode


def guard(sass: str) -> str:
    """Return the predicate that an instruction runs under, such as `!P0`, or nothing."""
    return _parts(sass).guard.removeprefix("@")


def is_decided_by_guard(sass: str) -> bool:
    """Return whether a branch or exit is taken by just those threads for which its guard, if any, holds."""
    parts = _parts(sass)
    modifiers = parts.modifiers.split(".")[1:]
    is_indirect = parts.opcode in INDIRECT_BRANCHES
    return not is_indirect and not _is_conditional_end(parts.opcode, modifiers, parts.operands.split(", "))


def mnemonic(sass: str) -> str:
    """Return the opcode with its modifiers, as in `LDG.E.128`."""
    parts = _parts(sass)
    return parts.opcode + parts.modifiers


def narrow_bits(sass: str) -> int | None:
    """Return the width of an access that is smaller than a register."""
    narrow = _NARROW.search(_parts(sass).modifiers)
    if narrow is None:
        return None
    return int(narrow[1])


def depbar_mask(sass: str) -> int:
    """Return the scoreboard that a DEPBAR waits for as a bit mask, which is 0 for any other instruction."""
    depbar = _DEPBAR.search(sass)
    if depbar is None:
        return 0
    return 1 << int(depbar[1])


def target(sass: str) -> int | None:
    """Return the address that a branch, call or convergence point names."""
    if opcode(sass) not in _HAVE_TARGETS:
        return None
    address = _ADDRESS.search(sass)
    if address is None:
        return None
    return int(address[0], 16)


@lru_cache(maxsize=1 << 14)
def parse(sass: str) -> Operation:
    parts = _parts(sass)
    modifiers = parts.modifiers.split(".")[1:]
    operands = parts.operands.split(", ") if parts.operands else []
    writes, reads = registers.written_and_read(parts.opcode, modifiers, operands)
    reads |= registers.named_in(parts.guard)
    is_conditional = bool(parts.guard) or _is_conditional_end(parts.opcode, modifiers, operands)
    return Operation(parts.opcode, frozenset(reads), frozenset(writes), is_conditional, target(sass))


def _is_conditional_end(opcode: str, modifiers: list[str], operands: list[str]) -> bool:
    """Return whether a branch, exit or return has a condition besides its guard."""
    if opcode not in ENDS:
        return False
    if _IF_DIVERGED_OR_NOT.intersection(modifiers):
        return True
    return any(_CONDITION.fullmatch(operand) for operand in operands)


def _parts(sass: str) -> _Parts:
    match = _INSTRUCTION.match(sass)
    assert match  # Every part of the pattern is optional.
    return _Parts(*match.groups(""))
