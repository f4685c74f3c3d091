"""The settings of a block that the occupancy calculator varies, and the values that are worth trying."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...errors import InputError
from ...metrics.chips import WARP_SIZE
from .occupancy import MOST_REGISTERS, MOST_THREADS, REGISTER_GRAIN, Block, Sm

_AMOUNT = re.compile(r"(?P<digits>[0-9]{1,9}) ?(?P<kib>k(?:i?b)?)?")


class Setting(NamedTuple):
    field: str
    """Of `Block`."""
    label: str
    least: int
    most: int
    stops: Callable[[Sm], Sequence[int]]
    """Gives the largest value of each stretch over which occupancy cannot change, in rising order."""

    def of(self, block: Block) -> int:
        value: int = getattr(block, self.field)
        return value

    def set(self, block: Block, value: int) -> Block:
        if not self.least <= value <= self.most:
            raise InputError(f"{self.label.lower()} must be from {self.least} to {self.most:,}")
        return block._replace(**{self.field: value})

    def step(self, block: Block, step: int, sm: Sm, measured: Block) -> Block:
        """Return the block with the next larger value, or with a step of -1 the next smaller. The measured is one."""
        current = self.of(block)
        beyond = [value for value in (*self.stops(sm), self.of(measured)) if (value - current) * step > 0]
        nearest = min(beyond, key=lambda value: abs(value - current), default=current)
        return block._replace(**{self.field: nearest})


def parse_amount(text: str) -> int:
    """Return the number in `256`, `49,152` or `48K`."""
    amount = _AMOUNT.fullmatch(text.strip().lower().replace(",", ""))
    if amount is None:
        raise InputError("type a whole number, such as 256 or 48K")
    return int(amount["digits"]) * (1024 if amount["kib"] else 1)


def _thread_stops(_sm: Sm) -> Sequence[int]:
    return range(WARP_SIZE, MOST_THREADS + 1, WARP_SIZE)


def _register_stops(_sm: Sm) -> Sequence[int]:
    return [*range(REGISTER_GRAIN, MOST_REGISTERS, REGISTER_GRAIN), MOST_REGISTERS]


def _shared_memory_stops(sm: Sm) -> Sequence[int]:
    budgets = {max(0, sm.shared_memory_budget(blocks)) for blocks in range(1, sm.block_slots + 1)}
    return sorted({0, *budgets})


THREADS = Setting("threads", "Threads per block", 1, MOST_THREADS, _thread_stops)
REGISTERS = Setting("registers", "Registers per thread", 1, MOST_REGISTERS, _register_stops)
SHARED_MEMORY = Setting("shared_memory", "Shared bytes per block", 0, 1 << 20, _shared_memory_stops)
SETTINGS = (THREADS, REGISTERS, SHARED_MEMORY)
