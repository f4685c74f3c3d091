"""What a launch's warps executed, by opcode. A report counts this, so it needs no disassembly."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from ...metrics.catalogue import compute, memory
from ...model import Launch

GLOBAL_LOADS = ("LDG", "LD", "LDGSTS")
GLOBAL_STORES = ("STG", "ST")
SHARED_LOADS = ("LDS", "LDSM")
SHARED_STORES = ("STS", "STSM")
LOCAL_ACCESSES = ("LDL", "STL")
GLOBAL_ATOMICS = ("RED", "REDG", "ATOM", "ATOMG")
SHARED_ATOMICS = ("ATOMS",)
SHUFFLES = ("SHFL",)
BARRIERS = ("BAR",)
LOAD_STORE = (
    *GLOBAL_LOADS,
    *GLOBAL_STORES,
    *SHARED_LOADS,
    *SHARED_STORES,
    *LOCAL_ACCESSES,
    *GLOBAL_ATOMICS,
    *SHARED_ATOMICS,
    *SHUFFLES,
)

FLOAT = ("FFMA", "FADD", "FMUL")
HALF = ("HFMA2", "HMUL2", "HADD2")
DOUBLE = ("DFMA", "DADD", "DMUL", "DSETP")
MULTIPLY_ADDS = ("FFMA", "HFMA2", "IDP")
"""On floats, on pairs of halves, and on fours of bytes (dp4a)."""
SPECIAL = ("MUFU",)
CONVERSIONS = ("F2F", "F2I", "I2F", "FRND")
MATRIX = (
    *("HMMA", "IMMA", "BMMA", "DMMA", "QMMA", "OMMA"),
    *("HGMMA", "IGMMA", "QGMMA", "BGMMA"),
    *("UTCHMMA", "UTCIMMA", "UTCQMMA", "UTCOMMA"),
)
BULK_LOADS = ("UTMALDG", "UBLKCP")

ADDRESSING = ("IMAD", "IADD", "IADD3", "VIADD", "LEA", "ISETP", "BRA", "UIADD3", "MOV", "SHF")
"""What addresses and loops are mostly made of."""
PROLOGUE = ("LDC", "LDCU", "ULDC", "S2R", "S2UR", "EXIT")
"""What a thread does once, however much work it has."""

_ACCESS_BYTES = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16, "256": 32}
_WORD_BYTES = 4


class _GenericAccess(NamedTuple):
    """An instruction for a pointer whose address space the compiler could not tell."""

    opcode: str
    access: str
    shared: str
    not_shared: tuple[str, ...]


_GENERIC_ACCESSES = (
    _GenericAccess("LD", memory.LOAD, shared="LDS", not_shared=("LDG", "LDGSTS", "LDL")),
    _GenericAccess("ST", memory.STORE, shared="STS", not_shared=("STG", "STL")),
)


class InstructionMix:
    """Counts of warp instructions. It is false if the report has none."""

    def __init__(self, counts: Mapping[str, float]) -> None:
        """`counts` are by opcode with its modifiers, as in `LDG.E.128`."""
        self._by_opcode: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for spelling, count in counts.items():
            self._by_opcode[spelling.partition(".")[0]][spelling] = count
        self._totals: defaultdict[str, float] = defaultdict(float)
        for opcode, variants in self._by_opcode.items():
            self._totals[opcode] = sum(variants.values())
        self.total = sum(self._totals.values())

    @classmethod
    def of(cls, launch: Launch) -> "InstructionMix":
        if not launch.get(compute.INSTRUCTIONS_BY_VARIANT):
            return _UNKNOWN
        counts = compute.INSTRUCTIONS_BY_VARIANT.instances(launch.metrics).numbers()
        mix = cls({str(spelling): count for spelling, count in counts.items()})
        for generic in _GENERIC_ACCESSES:
            mix._find_shared(launch, generic)
        return mix

    def _find_shared(self, launch: Launch, generic: _GenericAccess) -> None:
        """Count as shared those generic accesses that L1 saw as neither global nor local."""
        count = self.count(generic.opcode)
        if not count:
            return
        requests = [launch.get(memory.L1_REQUESTS[space, generic.access]) for space in (memory.GLOBAL, memory.LOCAL)]
        if requests[0] is None:
            return
        not_shared = sum([each or 0 for each in requests]) - self.count(*generic.not_shared)
        shared_share = 1 - min(1, max(0, not_shared / count))

        shared = self._by_opcode[generic.shared]
        variants = self._by_opcode[generic.opcode]
        for spelling in variants:
            shared[spelling] = variants[spelling] * shared_share
            variants[spelling] *= 1 - shared_share
        self._totals[generic.opcode] = sum(variants.values())
        self._totals[generic.shared] = sum(shared.values())

    def __bool__(self) -> bool:
        return self.total > 0

    def count(self, *opcodes: str) -> float:
        """Return how many instructions had one of these opcodes, whatever their modifiers."""
        return sum(map(self._totals.__getitem__, opcodes))

    def count_with(self, opcode: str, modifier: str) -> float:
        """Return how many instructions had this opcode and, among others, this modifier."""
        variants = self._by_opcode.get(opcode, {})
        return sum([count for spelling, count in variants.items() if modifier in spelling.split(".")])

    def count_exactly(self, spelling: str) -> float:
        return self._by_opcode.get(spelling.partition(".")[0], {}).get(spelling, 0)

    def bytes_per_lane(self, *opcodes: str) -> float:
        """Return the bytes that one lane moves, over all accesses with these opcodes."""
        return sum([width * count for width, count in self.by_width(*opcodes).items()])

    def by_width(self, *opcodes: str) -> dict[int, float]:
        """Return how many accesses with these opcodes move each number of bytes a lane."""
        counts: defaultdict[int, float] = defaultdict(float)
        for opcode in opcodes:
            for spelling, count in self._by_opcode.get(opcode, {}).items():
                counts[_width(spelling)] += count
        return counts


@lru_cache(maxsize=1024)
def _width(spelling: str) -> int:
    widths = [_ACCESS_BYTES[modifier] for modifier in spelling.split(".") if modifier in _ACCESS_BYTES]
    return max(widths, default=_WORD_BYTES)


_UNKNOWN = InstructionMix({})


def remaining(whole: float, removed: float, at_least: float = 0.0) -> float:
    """Return the factor by which an amount shrinks when some of it is removed."""
    if whole <= 0:
        return 1
    return min(1, max(at_least, 1 - removed / whole))
