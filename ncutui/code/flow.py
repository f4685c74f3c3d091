"""The paths through a function's instructions, along its branches, calls and returns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ..model import Instruction
from . import sass


class Flow:
    """A function's control flow. Instructions are named by their index."""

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
