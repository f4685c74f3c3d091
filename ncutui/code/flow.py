"""Infers what an instruction waits for. A stall is recorded where a result is used, not where it is made."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..model import Instruction
from . import sass

# The instructions whose results each kind of stall waits for.
AWAITED = {
    "long_scoreboard": frozenset(["LDG", "LD", "LDL", "ATOM", "ATOMG", "TEX", "TLD", "TLD4", "TXQ", "SULD", "SUATOM"]),
    "short_scoreboard": frozenset(["LDS", "LDSM", "ATOMS", "LDC", "MUFU", "S2R", "S2UR", "SHFL", "F2F", "F2I", "I2F"]),
}
_SEARCH_LIMIT = 1000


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
