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

    def __init__(self, instructions: Sequence[Instruction], kernel_addresses: Sequence[int] = ()) -> None:
        self._kernel_addresses = kernel_addresses
        self.instructions = instructions
        self.index_of = {instruction.address: index for index, instruction in enumerate(instructions)}

    def operation(self, index: int) -> sass.Operation:
        return self._operations[index]

    @cached_property
    def calls_to(self) -> dict[int, list[int]]:
        """The calls that lead to each function, by its first instruction."""
        calls = defaultdict(list)
        for index, instruction in enumerate(self.instructions):
            if sass.opcode(instruction.sass) in sass.CALLS and (start := self.branch_target(index)):
                calls[start].append(index)
        return dict(calls)

    @cached_property
    def function_entries(self) -> set[int]:
        """The first instruction of each kernel (a range has several), and of each function that is called."""
        kernels = [self.index_of[address] for address in self._kernel_addresses if address in self.index_of]
        return {0, *kernels, *self.calls_to}

    def branch_target(self, index: int) -> int | None:
        """Return the instruction that a branch, call or convergence point names."""
        address = sass.target(self.instructions[index].sass)
        if not address:
            return None
        return self.index_of.get(address)

    def branch_targets(self, index: int) -> list[int]:
        """Return where a branch may go, which for an indirect one is many places. Others, calls too, go nowhere."""
        if self.operation(index).opcode in sass.BRANCHES and (target := self.branch_target(index)) is not None:
            return [target]
        table = dict.fromkeys(self.instructions[index].branch_table)
        return [self.index_of[address] for address in table if address in self.index_of]

    def predecessors(self, index: int) -> Iterator[int]:
        """Yield the instructions that may run just before this one. After a call, the callee's returns are too."""
        if index > 0 and self.operation(index - 1).falls_through:
            yield index - 1
        yield from self._jumps_to.get(index, ())

    def successors(self, index: int) -> Iterator[int]:
        if index + 1 < len(self.instructions) and self.operation(index).falls_through:
            yield index + 1
        yield from self._jumps_from.get(index, ())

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
        paths = deque([(index, self.operation(index).reads)])
        seen: set[int] = set()
        while paths and len(seen) < _SEARCH_LIMIT:
            later, awaited = paths.popleft()
            for earlier in self.predecessors(later):
                if earlier in seen:
                    continue
                seen.add(earlier)
                operation = self.operation(earlier)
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
        reads = self.operation(index).reads
        nearest = None
        for holder in self._holders(index):
            operation = self.operation(holder)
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
            for earlier in self.predecessors(later):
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
            for earlier in self.predecessors(paths.popleft()):
                if self._opcode(earlier) in opcodes:
                    return earlier
                if earlier not in seen:
                    seen.add(earlier)
                    paths.append(earlier)
        return None

    def _scoreboards(self, index: int) -> Scoreboards:
        return self.instructions[index].scoreboards or Scoreboards(raised=0, awaited=0)

    def _opcode(self, index: int) -> str:
        return self.operation(index).opcode

    @cached_property
    def _operations(self) -> list[sass.Operation]:
        return [sass.parse(instruction.sass) for instruction in self.instructions]

    @cached_property
    def _jumps_from(self) -> dict[int, list[int]]:
        """Where each branch, call and return leads."""
        targets = {}
        after_calls: list[int] = []
        for index, operation in enumerate(self._operations):
            if index in self.calls_to:
                after_calls = [call + 1 for call in self.calls_to[index] if call + 1 < len(self.instructions)]
            if operation.opcode == "RET":
                targets[index] = after_calls
            elif operation.opcode in sass.CALLS and (callee := self.branch_target(index)) is not None:
                targets[index] = [callee]
            elif operation.opcode in sass.ENDS:
                targets[index] = self.branch_targets(index)
        return targets

    @cached_property
    def _jumps_to(self) -> dict[int, list[int]]:
        """The branches, calls and returns that lead to each instruction."""
        origins = defaultdict(list)
        for index, targets in self._jumps_from.items():
            for target in targets:
                origins[target].append(index)
        return origins
