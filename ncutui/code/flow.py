"""Infers what an instruction waits for. A stall is recorded where a result is used, not where it is made."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..model import Instruction, Scoreboards
from . import sass

_LOADS = ["LDG", "LD", "LDL", "ATOM", "ATOMG", "TEX", "TLD", "TLD4", "TXD", "TXQ", "SULD", "SUATOM"]
# A warp waits for a store too, before it may overwrite the registers that hold its address or data.
_STORES = ["STG", "ST", "STL", "RED", "REDG", "SUST", "SURED"]
_TMA_LOADS = ["UTMALDG", "UTMAPF", "UBLKPF"]
_TMA_STORES = ["UTMASTG", "UTMAREDG", "UBLKCP", "UBLKRED"]
_SYNCHRONISATION = ["SYNCS", "ARRIVES", "FENCE", "MEMBAR", "CCTL"]
_SHARED = ["LDS", "LDSM", "ATOMS", "STS", "STSM"]

_COMMITTED_BY = {"LDGDEPBAR": frozenset(["LDGSTS"]), "UTMACMDFLUSH": frozenset(_TMA_STORES)}
"""Asynchronous copies are awaited in groups, through the instruction that closes the group."""

AWAITED = {
    "long_scoreboard": frozenset(
        [*_LOADS, *_STORES, "LDGSTS", *_TMA_LOADS, *_TMA_STORES, *_SYNCHRONISATION, *_COMMITTED_BY]
    ),
    "short_scoreboard": frozenset([*_SHARED, "LDC", "MUFU", "S2R", "S2UR", "SHFL", "F2F", "F2I", "I2F"]),
}
"""The instructions that each kind of stall waits for."""

_SEARCH_LIMIT = 4000


class Flow:
    """The paths through a function, along its branches and its registers. Instructions are named by their index."""

    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self.instructions = instructions
        self.index_of = {instruction.address: index for index, instruction in enumerate(instructions)}

    def branch_target(self, index: int) -> int | None:
        """Return the instruction that a branch, call or convergence point names."""
        address = sass.target(self.instructions[index].sass)
        if not address:
            return None
        return self.index_of.get(address)

    def cause(self, index: int, opcodes: Collection[str]) -> int | None:
        """Return the instruction, of these opcodes, that this one waits for.

        A wait on an mbarrier leads to its SYNCS. Which copy or warp completes that barrier is not in the code.
        """
        if self.instructions[index].scoreboards is None:
            cause = self._cause_by_text(index, opcodes)
        else:
            cause = self._cause_by_scoreboard(index, opcodes)
        if cause is None or self._opcode(cause) not in _COMMITTED_BY:
            return cause
        copy = self._nearest(cause, _COMMITTED_BY[self._opcode(cause)])
        if copy is None:
            return cause
        return copy

    def producer(self, index: int, opcodes: Collection[str] | None = None) -> int | None:
        """Return the nearest earlier instruction, of these opcodes if given, whose result this one reads."""
        paths = deque([(index, self._operation(index).reads)])
        seen: set[int] = set()
        while paths and len(seen) < _SEARCH_LIMIT:
            later, awaited = paths.popleft()
            for earlier in self._predecessors(later):
                if earlier in seen:
                    continue
                seen.add(earlier)
                operation = self._operation(earlier)
                is_suspect = opcodes is None or operation.opcode in opcodes
                if is_suspect and operation.writes & awaited:
                    return earlier
                if operation.is_conditional:
                    paths.append((earlier, awaited))
                elif remaining := awaited - operation.writes:
                    paths.append((earlier, remaining))
        return None

    def _cause_by_text(self, index: int, opcodes: Collection[str]) -> int | None:
        if self._awaited_by_depbar(index):
            return self._nearest(index, _COMMITTED_BY.keys() & set(opcodes))
        return self.producer(index, opcodes)

    def _cause_by_scoreboard(self, index: int, opcodes: Collection[str]) -> int | None:
        """Return, of those that may hold the awaited scoreboards, one whose result is read, or else the nearest."""
        reads = self._operation(index).reads
        nearest = None
        for holder in self._holders(index):
            operation = self._operation(holder)
            if operation.opcode not in opcodes:
                continue
            if operation.writes & reads:
                return holder
            if nearest is None:
                nearest = holder
        return nearest

    def _holders(self, index: int) -> Iterator[int]:
        """Yield the instructions that raised a scoreboard which this one is the first to wait for, nearest first."""
        paths = deque([(index, self._scoreboards(index).awaited | self._awaited_by_depbar(index))])
        seen: set[tuple[int, int]] = set()
        while paths and len(seen) < _SEARCH_LIMIT:
            later, awaited = paths.popleft()
            for earlier in self._predecessors(later):
                if (earlier, awaited) in seen:
                    continue
                seen.add((earlier, awaited))
                scoreboards = self._scoreboards(earlier)
                if scoreboards.raised & awaited:
                    yield earlier
                if remaining := awaited & ~scoreboards.awaited:
                    paths.append((earlier, remaining))

    def _awaited_by_depbar(self, index: int) -> int:
        """Return the scoreboard of a DEPBAR just before, as a mask. Its stall is recorded on the next instruction."""
        if index == 0:
            return 0
        return sass.depbar_mask(self.instructions[index - 1].sass)

    def _nearest(self, index: int, opcodes: Collection[str]) -> int | None:
        """Return the nearest instruction of these opcodes on a path to this one."""
        paths = deque([index])
        seen: set[int] = set()
        while paths and len(seen) < _SEARCH_LIMIT:
            for earlier in self._predecessors(paths.popleft()):
                if self._opcode(earlier) in opcodes:
                    return earlier
                if earlier not in seen:
                    seen.add(earlier)
                    paths.append(earlier)
        return None

    def _scoreboards(self, index: int) -> Scoreboards:
        return self.instructions[index].scoreboards or Scoreboards(raised=0, awaited=0)

    def _opcode(self, index: int) -> str:
        return self._operation(index).opcode

    def _operation(self, index: int) -> sass.Operation:
        return sass.parse(self.instructions[index].sass)

    def _predecessors(self, index: int) -> Iterator[int]:
        if index > 0 and self._operation(index - 1).falls_through:
            yield index - 1
        yield from self._jumps_to.get(index, ())

    @cached_property
    def _jumps_to(self) -> dict[int, list[int]]:
        """The branches and calls that lead to each instruction."""
        origins = defaultdict(list)
        for index in range(len(self.instructions)):
            target = self.branch_target(index)
            if target is not None and self._operation(index).jumps:
                origins[target].append(index)
        return origins
