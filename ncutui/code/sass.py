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


class Operation(NamedTuple):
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
    return _parts(sass)[1]


def narrow_bits(sass: str) -> int | None:
    """The width of an access that is smaller than a register."""
    narrow = _NARROW.search(_parts(sass)[2])
    return int(narrow[1]) if narrow else None


def target(sass: str) -> int | None:
    address = _ADDRESS.search(sass) if opcode(sass) in _HAVE_TARGETS else None
    return int(address[0], 16) if address else None


@lru_cache(maxsize=1 << 14)
def parse(sass: str) -> Operation:
    guard, name, modifier_text, operand_text = _parts(sass)
    modifiers, operands = modifier_text.split("."), operand_text.split(", ")
    results = _result_count(name, operands)
    span = _span(name, modifiers)
    # A store's data and a double's inputs are as wide as a result would be; an address shows its own width.
    input_span = span if name in DOUBLE_PRECISION or not results else 1
    inputs = [_registers(operand, 1 if "[" in operand else input_span) for operand in operands[results:]]
    outputs = [_registers(operand, span) for operand in operands[:results]]
    is_conditional = bool(guard) or (name in _ENDS and len(operands) > 1)
    return Operation(
        name, _registers(guard, 1).union(*inputs), frozenset().union(*outputs), is_conditional, target(sass)
    )


def _parts(sass: str) -> tuple[str, ...]:
    match = _INSTRUCTION.match(sass)
    assert match  # Every part of the pattern is optional.
    return match.groups("")


def _result_count(name: str, operands: list[str]) -> int:
    if name in _WRITE_NOTHING or "[" in operands[0]:
        return 0
    first, second = (bool(_PREDICATE.fullmatch(operand)) for operand in [*operands, ""][:2])
    return 2 if second or (first and name in _PREDICATE_FIRST) else 1


def _span(name: str, modifiers: list[str]) -> int:
    if name in ("LDSM", "STSM") and modifiers[-1] in ("2", "4"):
        return int(modifiers[-1])
    return max(2 if name in DOUBLE_PRECISION else 1, *(_SPANS.get(modifier, 1) for modifier in modifiers))


def _registers(operand: str, span: int) -> frozenset[str]:
    return frozenset(
        f"{bank}{int(number) + step}"
        for bank, number, is_pair in _REGISTER.findall(operand)
        for step in range(1 if bank.endswith("P") else 2 if is_pair else span)
    )
