"""Which registers an instruction writes and reads. SASS names only the first register of a wide operand."""

import re
from collections.abc import Sequence

DOUBLE_PRECISION = frozenset(["DADD", "DMUL", "DFMA", "DSETP", "DMMA"])

_REGISTER = re.compile(r"\b(U?[RP])(\d{1,3})(?!\d)(\.64|\.F32x2)?")
_PREDICATE = re.compile(r"U?P[T\d]")
_BRACKET = re.compile(r"(\w{0,8})\[([^][]*)]")
_SHAPE_WITH_CROSSES = re.compile(r"(\d{1,3})x(\d{1,3})x(\d{1,3})")
_SHAPE = re.compile(r"(16|8)(8)(\d{1,3})")
_TYPE = re.compile(r"(?:BF|[FSU])(\d+)")
_DIMENSIONS = re.compile(r"(\d)D")
_CHANNEL_MASK = re.compile(r"0x[0-9a-f]")
_TENSOR_MEMORY_SHAPE = re.compile(r"16dp(128|256)bit")
_REPEATS = re.compile(r"x(\d{1,3})")

_WRITE_NOTHING = frozenset(["BAR", "BRA", "BRX", "BRXU", "CALL", "EXIT", "JMP", "JMX", "NANOSLEEP", "RET", "WARPSYNC"])
_READ_A_CODE_ADDRESS = frozenset(["BRX", "BRXU", "CALL", "JMX", "RET"])
# These may write a predicate and then a register. Others write their register first.
_PREDICATE_FIRST = frozenset(["ATOM", "ATOMG", "IMNMX", "LOP3", "MATCH", "R2UR", "SHFL", "SUATOM", "ULOP3"])
_TEXTURE = frozenset(["TEX", "TLD", "TLD4", "TXD"])
_CONVERSIONS = frozenset(["F2F", "F2I", "I2F", "UF2F", "UF2I", "UI2F"])
_WARP_MATRIX = frozenset(["BMMA", "DMMA", "HMMA", "IMMA", "OMMA", "QMMA"])
_WARPGROUP_MATRIX = frozenset(["BGMMA", "HGMMA", "IGMMA", "QGMMA"])
_GLOBAL_ACCESS = frozenset(["ATOM", "ATOMG", "LD", "LDG", "RED", "REDG", "ST", "STG"])
_TENSOR_COPY = frozenset(["UTMALDG", "UTMAPF", "UTMAREDG", "UTMASTG"])

_WIDTHS = {"64": 2, "S64": 2, "U64": 2, "F64": 2, "F32x2": 2, "128": 4, "F32x4": 4, "256": 4}
"""Registers in an operand, by modifier. A 256-bit access has two operands."""
_MOST_REGISTERS = 256
"""That a thread has."""
_WARP_BITS = 32 * 32
"""What one register holds, across a warp."""

Modifiers = Sequence[str]


def written_and_read(opcode: str, modifiers: Modifiers, operands: Sequence[str]) -> tuple[set[str], set[str]]:
    """Return the registers that an instruction writes, and those that it reads."""
    results = _result_count(opcode, modifiers, operands)
    data_widths = iter(_data_widths(opcode, modifiers, operands))
    address_widths = iter(_address_widths(opcode, modifiers, operands))
    written: set[str] = set()
    read: set[str] = set()
    for position, operand in enumerate(operands):
        if "[" in operand:
            read |= _in_brackets(operand, next(address_widths, 1))
        width = 1
        if not _PREDICATE.fullmatch(operand.removeprefix("!")):
            width = next(data_widths, 1)
        registers = named_in(_BRACKET.sub("", operand), width)
        if position < results:
            written |= registers
        else:
            read |= registers
    return written, read


def named_in(operand: str, width: int = 1) -> set[str]:
    """Return the registers of an operand that is this many registers wide, unless it shows its own width."""
    registers: set[str] = set()
    for bank, first, pair_suffix in _REGISTER.findall(operand):
        count = 2 if pair_suffix else min(width, _MOST_REGISTERS)
        registers.update(f"{bank}{int(first) + step}" for step in range(count))
    return registers


def _result_count(opcode: str, modifiers: Modifiers, operands: Sequence[str]) -> int:
    """Return how many of the first operands are written."""
    if not operands or opcode in _WRITE_NOTHING or "[" in operands[0]:
        return 0
    if opcode in ("VOTE", "VOTEU"):
        return len(operands) - 1
    if opcode in ("PLOP3", "UPLOP3"):
        return 2
    predicates = _leading_predicates(operands)
    if opcode in _TEXTURE or "256" in modifiers:
        return predicates + 2
    if not predicates:
        return 1 + _leading_predicates(operands[1:])  # Carries follow the sum.
    if opcode in _PREDICATE_FIRST:
        return predicates + 1
    return predicates


def _leading_predicates(operands: Sequence[str]) -> int:
    for count, operand in enumerate(operands):
        if not _PREDICATE.fullmatch(operand):
            return count
    return len(operands)


def _data_widths(opcode: str, modifiers: Modifiers, operands: Sequence[str]) -> list[int]:
    """Return how many registers each operand takes, predicates left out. Those after the last take one."""
    if opcode in _WARP_MATRIX:
        return _warp_matrix_widths(opcode, modifiers)
    if opcode in _WARPGROUP_MATRIX:
        return _warpgroup_matrix_widths(modifiers, operands)
    if opcode in _CONVERSIONS:
        return _conversion_widths(opcode, modifiers)
    if opcode in _TEXTURE:
        return _texture_widths(operands)
    if opcode in ("IMAD", "UIMAD") and "WIDE" in modifiers:
        return [2, 1, 1, 2]
    if opcode in ("IMAD", "UIMAD") and "HI" in modifiers:
        return [1, 1, 1, 2]
    if opcode in ("SULD", "SUST"):
        return [_width(modifiers)] * 2  # The surface's handle follows.
    if opcode == "MATCH":
        return [1, _width(modifiers)]
    if opcode == "SYNCS" and "ARRIVE" in modifiers:
        return [2]  # The barrier's state.
    if opcode == "MOVM" and "U4TO8" in modifiers:
        return [2]
    return [_common_width(opcode, modifiers)] * len(operands)


def _common_width(opcode: str, modifiers: Modifiers) -> int:
    """Return the width of an instruction whose operands are all alike."""
    if opcode in DOUBLE_PRECISION or opcode in _READ_A_CODE_ADDRESS:
        return 2
    if opcode in ("FADD2", "FFMA2", "FMUL2"):
        return 2
    if opcode in ("CS2R", "CS2UR", "LEPC"):
        return 1 if "32" in modifiers else 2
    if opcode in ("SHF", "USHF"):
        return 1  # A 64-bit shift names both halves itself.
    if opcode in ("LDSM", "STSM"):
        return _matrix_count(modifiers)
    if opcode in ("LDTM", "STTM"):
        return _tensor_memory_width(modifiers)
    return _width(modifiers)


def _width(modifiers: Modifiers) -> int:
    return max((_WIDTHS.get(modifier, 1) for modifier in modifiers), default=1)


def _matrix_count(modifiers: Modifiers) -> int:
    if "4" in modifiers:
        return 4
    if "2" in modifiers:
        return 2
    return 1


def _tensor_memory_width(modifiers: Modifiers) -> int:
    (bits,) = _numbers(_TENSOR_MEMORY_SHAPE, modifiers) or [64]
    (repeats,) = _numbers(_REPEATS, modifiers) or [1]
    return bits // 64 * repeats


def _conversion_widths(opcode: str, modifiers: Modifiers) -> list[int]:
    """Return the widths of the result and the input. A type that is not named has 32 bits."""
    types = [modifier for modifier in modifiers if _TYPE.fullmatch(modifier)]
    if opcode.endswith("F2F"):
        return [_width([name]) for name in types]
    floats = _width([name for name in types if "F" in name])
    integers = _width([name for name in types if "F" not in name])
    if opcode.endswith("F2I"):
        return [integers, floats]
    return [floats, integers]


def _warp_matrix_widths(opcode: str, modifiers: Modifiers) -> list[int]:
    """Return the widths of D, A, B and C in D = A × B + C."""
    shape = _numbers(_SHAPE, modifiers) or _numbers(_SHAPE_WITH_CROSSES, modifiers)
    if not shape:
        return []
    m, n, k = shape
    input_bits, sum_bits = _element_bits(opcode, modifiers)
    a = m * k * input_bits // _WARP_BITS
    b = n * k * input_bits // _WARP_BITS
    c = m * n * sum_bits // _WARP_BITS
    if "SP" in modifiers:
        a //= 2
    return [max(1, width) for width in (c, a, b, c)]


def _element_bits(opcode: str, modifiers: Modifiers) -> tuple[int, int]:
    """Return the bits in an element of a matrix instruction's inputs, and in one of its sums."""
    if opcode == "DMMA":
        return 64, 64
    sum_bits = _sum_bits(modifiers)
    if opcode == "BMMA":
        return 1, sum_bits
    if opcode == "OMMA" or "S4" in modifiers or "U4" in modifiers:
        return 4, sum_bits
    if opcode in ("IMMA", "QMMA"):
        return 8, sum_bits
    if "TF32" in modifiers:
        return 32, sum_bits
    return 16, sum_bits


def _sum_bits(modifiers: Modifiers) -> int:
    if "F16" in modifiers and "F32" not in modifiers:
        return 16
    return 32


def _warpgroup_matrix_widths(modifiers: Modifiers, operands: Sequence[str]) -> list[int]:
    """Return the widths of D, of A if it is in registers, of the descriptors, and of C. Four warps share a matrix."""
    shape = _numbers(_SHAPE_WITH_CROSSES, modifiers)
    if not shape or len(operands) < 2:
        return []
    m, n, _ = shape
    sums = m * n * _sum_bits(modifiers) // (4 * _WARP_BITS)
    if "[" in operands[1]:
        return [sums, 1, sums]
    return [sums, 4, 1, sums]


def _texture_widths(operands: Sequence[str]) -> list[int]:
    """Return the widths of the two results, the later channels first. Coordinates count as one register each."""
    channels = 4
    if operands and _CHANNEL_MASK.fullmatch(operands[-1]):
        channels = int(operands[-1], 16).bit_count()
    return [max(0, channels - 2), min(2, channels)]


def _address_widths(opcode: str, modifiers: Modifiers, operands: Sequence[str]) -> list[int]:
    """Return how many registers each operand in brackets takes. Those after the last take one."""
    if opcode in _GLOBAL_ACCESS and "E" in modifiers:
        is_offset = any(".U32" in operand for operand in operands)
        return [1 if is_offset else 2]
    if opcode == "LDGSTS":
        return [1, 2]
    if opcode in _WARPGROUP_MATRIX:
        return [4]  # The descriptors of A and B.
    if opcode == "UBLKCP":
        # Shared memory comes with the address of its barrier when it is written to.
        return [2, 2 if modifiers[:1] == ["S"] else 1]
    if opcode in ("SULD", "SUST"):
        return _numbers(_DIMENSIONS, modifiers)
    if opcode in _TENSOR_COPY:
        (coordinates,) = _numbers(_DIMENSIONS, modifiers) or [1]
        shared_addresses = {"UTMAPF": 0, "UTMALDG": 2}.get(opcode, 1)  # A load names its barrier too.
        return [shared_addresses + coordinates, 2]
    return []


def _in_brackets(operand: str, width: int) -> set[str]:
    """Return the registers of an address such as `desc[UR4][R2.64+0x10]`."""
    registers: set[str] = set()
    for prefix, inside in _BRACKET.findall(operand):
        if prefix in ("desc", "gdesc"):
            registers |= named_in(inside, max(2, width))
        else:
            registers |= named_in(inside, width)
    return registers


def _numbers(pattern: re.Pattern[str], modifiers: Modifiers) -> list[int]:
    """Return the numbers in the first modifier of this pattern, or none."""
    for modifier in modifiers:
        if match := pattern.fullmatch(modifier):
            return [int(number) for number in match.groups()]
    return []
