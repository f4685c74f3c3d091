"""How many registers are live at each instruction, counted as NVIDIA's nvdisasm counts them.

A register is live from where it is written to the last instruction that may read it. Sets of registers are bit masks.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from . import sass
from .blocks import Block
from .flow import Flow

_MOST_REGISTERS = 256
_RESERVED = 2
"""A thread is given two more registers than its code names."""
_STACK_POINTER = 1 << 1
_READ_BY_A_CALL = 1 << 0 | _STACK_POINTER
_HIGH_SCRATCH = [number for number in range(32, _MOST_REGISTERS) if number % 8 < 4]
_CALLEE_MAY_CHANGE = sum(1 << number for number in (0, *range(3, 16), *_HIGH_SCRATCH))
"""By the calling convention. A function keeps the others as it found them."""


class _Effect(NamedTuple):
    reads: int
    writes: int
    is_guarded: bool = False
    """It runs under a predicate, so it may leave the old values."""


def live_registers(flow: Flow, blocks: Sequence[Block], allocated: float | None) -> list[int]:
    """Return, for each instruction, how many registers it reads, writes or must keep, of the `allocated` ones."""
    if allocated is None or not 0 < allocated <= _MOST_REGISTERS:
        allocated = _highest_register(flow) + 1 + _RESERVED
    return _Analysis(flow, blocks, int(allocated)).counts()


def _highest_register(flow: Flow) -> int:
    return max(
        (_mask(flow.operation(index).writes).bit_length() - 1 for index in range(len(flow.instructions))), default=0
    )


class _Analysis:
    """Works backwards through each stretch between two labels, until no stretch needs more than it did."""

    def __init__(self, flow: Flow, blocks: Sequence[Block], allocated: int) -> None:
        everything = (1 << min(allocated, _MOST_REGISTERS)) - 1
        self._effects = [_effect(instruction.sass, everything) for instruction in flow.instructions]
        self._successors = {
            block.instructions[-1]: [blocks[successor].instructions.start for successor in block.successors]
            for block in blocks
        }
        self._stretches = [range(start, stop) for start, stop in pairwise(_labels(flow, blocks))]
        self._live_in = dict.fromkeys((stretch.start for stretch in self._stretches), 0)
        self._counts = [0] * len(self._effects)

    def counts(self) -> list[int]:
        waiting_on = defaultdict(list)
        for stretch in self._stretches:
            for label in {label for index in stretch for label in self._labels_after(index)}:
                waiting_on[label].append(stretch)
        stale = dict.fromkeys(self._stretches)  # An ordered set, which gives the last first.
        while stale:
            stretch, _ = stale.popitem()
            live = self._count(stretch)
            if live != self._live_in[stretch.start]:
                self._live_in[stretch.start] = live
                stale.update(dict.fromkeys(waiting_on[stretch.start]))
        return self._counts

    def _count(self, stretch: range) -> int:
        """Count at each instruction of a stretch, and return the registers that are live at its top.

        A guarded write may leave the old value. nvdisasm allows for that within a stretch, but not for later stretches.
        """
        live = read_here = passed_through = 0
        for index in reversed(stretch):
            for label in self._labels_after(index):
                live |= self._live_in[label]
                passed_through |= self._live_in[label]
            reads, writes, is_guarded = self._effects[index]
            self._counts[index] = (live | reads | writes | _STACK_POINTER).bit_count()
            replaced = 0 if is_guarded else writes
            live = live & ~replaced | reads
            read_here = read_here & ~replaced | reads
            passed_through &= ~writes
        return read_here | passed_through

    def _labels_after(self, index: int) -> list[int]:
        """Return the stretches that may run next."""
        return [following for following in self._successors.get(index, [index + 1]) if following in self._live_in]


def _labels(flow: Flow, blocks: Sequence[Block]) -> list[int]:
    """Return where each stretch starts, and where the last ends. A guarded branch or exit does not end one."""
    instructions = flow.instructions
    labels = {0, len(instructions), *flow.function_entries}
    for index, instruction in enumerate(instructions):
        labels.add(flow.branch_target(index) or 0)
        labels.update(flow.branch_targets(index))
        if instruction.is_labelled:
            labels.add(index)
    labels.update(
        block.instructions.stop for block in blocks if not sass.guard(instructions[block.instructions[-1]].sass)
    )
    return sorted(labels)


@lru_cache(maxsize=1 << 14)
def _effect(text: str, everything: int) -> _Effect:
    operation = sass.parse(text)
    reads = _mask(operation.reads)
    writes = _mask(operation.writes)
    if operation.opcode in sass.CALLS:
        reads |= _READ_BY_A_CALL
        writes |= everything & _CALLEE_MAY_CHANGE
    if operation.opcode == "RET":
        reads |= everything & ~_CALLEE_MAY_CHANGE
    return _Effect(reads, writes, operation.is_conditional)


def _mask(registers: Iterable[str]) -> int:
    """Return the general registers among these: predicates and uniform registers have files of their own."""
    return sum(1 << int(name[1:]) for name in registers if name.startswith("R"))
