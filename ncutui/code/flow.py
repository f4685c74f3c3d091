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
    """Instructions are named by their index."""

    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self.instructions = instructions
        self.index_of = {instruction.address: index for index, instruction in enumerate(instructions)}

    def branch_target(self, index: int) -> int | None:
        return self.index_of.get(sass.target(self.instructions[index].sass) or -1)

    def producer(self, index: int, opcodes: Collection[str] | None = None) -> int | None:
        """The nearest earlier instruction, of these opcodes if given, whose result this one reads."""
        paths = deque([(index, self._operation(index).reads)])
        seen: set[int] = set()
        while paths and len(seen) < _SEARCH_LIMIT:
            later, awaited = paths.popleft()
            for earlier in self._predecessors(later):
                if earlier in seen:
                    continue
                seen.add(earlier)
                operation = self._operation(earlier)
                if operation.writes & awaited and (opcodes is None or operation.opcode in opcodes):
                    return earlier
                if remaining := awaited if operation.is_conditional else awaited - operation.writes:
                    paths.append((earlier, remaining))
        return None

    def _operation(self, index: int) -> sass.Operation:
        return sass.parse(self.instructions[index].sass)

    def _predecessors(self, index: int) -> Iterator[int]:
        if index and self._operation(index - 1).falls_through:
            yield index - 1
        yield from self._jumps_to.get(index, ())

    @cached_property
    def _jumps_to(self) -> dict[int, list[int]]:
        origins = defaultdict(list)
        for index in range(len(self.instructions)):
            if (target := self.branch_target(index)) is not None and self._operation(index).jumps:
                origins[target].append(index)
        return origins
