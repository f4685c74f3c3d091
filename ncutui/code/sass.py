"""Just enough of SASS to follow branches and registers."""

import re
from functools import lru_cache
from typing import NamedTuple

_INSTRUCTION = re.compile(r"(?:(?P<guard>@!?\w+) )?(?P<opcode>[A-Z0-9_]*)(?P<modifiers>\S*) ?(?P<operands>.*)")
_REGISTER = re.compile(r"\b(U?[RP])(\d+)(\.64)?")
_PREDICATE = re.compile(r"U?P[T\d]")
_NARROW = re.compile(r"\.[US](8|16)\b")
_ADDRESS = re.compile(r"0x[0-9a-f]+$")

_JUMPS = frozenset(["BRA", "JMP", "CALL", "JCAL", "CAL"])
_HAVE_TARGETS = _JUMPS | {"BSSY", "SSY", "PBK", "WARPSYNC", "RET"}
_ENDS = frozenset(["BRA", "BRX", "JMP", "JMX", "EXIT", "RET"])
_WRITE_NOTHING = _HAVE_TARGETS | _ENDS | {"BAR", "NANOSLEEP"}
_PREDICATE_FIRST = frozenset(["SHFL", "ATOM", "ATOMG", "ATOMS", "LOP3", "TEX", "TLD"])
DOUBLE_PRECISION = frozenset(["DADD", "DMUL", "DFMA", "DSETP", "DMMA"])
# How many registers a result spans, by modifier.
_SPANS = {"64": 2, "WIDE": 2, "128": 4, "256": 8}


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
    def jumps(self) -> bool:
        return self.opcode in _JUMPS

    @property
    def falls_through(self) -> bool:
        return self.is_conditional or self.opcode not in _ENDS


def opcode(sass: str) -> str:
    return _parts(sass).opcode


def narrow_bits(sass: str) -> int | None:
    """Return the width of an access that is smaller than a register."""
    narrow = _NARROW.search(_parts(sass).modifiers)
    if narrow is None:
        return None
    return int(narrow[1])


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
    name = parts.opcode
    operands = parts.operands.split(", ")
    results = _result_count(name, operands)
    span = _span(name, parts.modifiers.split("."))

    writes: set[str] = set()
    for operand in operands[:results]:
        writes |= _registers(operand, span)

    # A store's data and a double's inputs are as wide as a result would be; an address shows its own width.
    has_wide_inputs = name in DOUBLE_PRECISION or results == 0
    reads = _registers(parts.guard, 1)
    for operand in operands[results:]:
        is_wide = has_wide_inputs and "[" not in operand
        reads |= _registers(operand, span if is_wide else 1)

    has_condition_operand = name in _ENDS and len(operands) > 1
    is_conditional = bool(parts.guard) or has_condition_operand
    return Operation(name, frozenset(reads), frozenset(writes), is_conditional, target(sass))


def _parts(sass: str) -> _Parts:
    match = _INSTRUCTION.match(sass)
    assert match  # Every part of the pattern is optional.
    return _Parts(*match.groups(""))


def _result_count(name: str, operands: list[str]) -> int:
    """Return how many of the first operands are written."""
    if name in _WRITE_NOTHING or "[" in operands[0]:
        return 0
    if name in _PREDICATE_FIRST and _PREDICATE.fullmatch(operands[0]):
        return 2
    if len(operands) > 1 and _PREDICATE.fullmatch(operands[1]):
        return 2
    return 1


def _span(name: str, modifiers: list[str]) -> int:
    """Return how many registers a result takes."""
    if name in ("LDSM", "STSM") and modifiers[-1] in ("2", "4"):
        return int(modifiers[-1])
    span = max(_SPANS.get(modifier, 1) for modifier in modifiers)
    if name in DOUBLE_PRECISION:
        return max(span, 2)
    return span


def _registers(operand: str, span: int) -> set[str]:
    registers: set[str] = set()
    for bank, number, is_pair in _REGISTER.findall(operand):
        count = span
        if bank.endswith("P"):
            count = 1
        elif is_pair:
            count = 2
        registers.update(f"{bank}{int(number) + step}" for step in range(count))
    return registers
