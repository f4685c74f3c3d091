"""The arithmetic of occupancy: what a block takes of an SM, and so how many blocks the SM holds."""

from math import ceil
from typing import NamedTuple

from ...metrics.catalogue import device
from ...metrics.catalogue import launch as settings
from ...metrics.chips import CHIPS, WARP_SIZE, chip_of
from ...model import Launch
from ...model.launch import capability
from .shape import block_size
from .waits import SCHEDULERS_PER_SM

REGISTERS = "registers"
SHARED_MEMORY = "shared memory"
WARP_SLOTS = "warp slots"
BLOCK_SLOTS = "block slots"
BARRIERS = "barriers"

MOST_THREADS = 1024
MOST_REGISTERS = 255
REGISTER_GRAIN = 8
"""Registers are handed out so many a thread at a time, from each scheduler's own share."""
_REGISTERS_PER_LANE = 65536 // SCHEDULERS_PER_SM // WARP_SIZE
"""What the warps of one scheduler share, for each of their threads."""


class Block(NamedTuple):
    """What one block asks for."""

    threads: int
    registers: int
    """For each thread."""
    shared_memory: int
    """In bytes, static and dynamic together, without the driver's."""
    barriers: int = 0

    @classmethod
    def of(cls, launch: Launch) -> "Block":
        static = launch.get(settings.STATIC_SHARED_MEMORY) or 0
        dynamic = launch.get(settings.DYNAMIC_SHARED_MEMORY) or 0
        registers = launch.get(settings.REGISTERS_PER_THREAD) or 0
        barriers = launch.get(settings.BARRIER_COUNT) or 0
        return cls(block_size(launch), int(registers), int(static + dynamic), int(barriers))

    @property
    def warps(self) -> int:
        return ceil(self.threads / WARP_SIZE)


class Sm(NamedTuple):
    """What one SM has to share among its blocks. A count is 0 where the report does not tell."""

    warp_slots: int
    block_slots: int
    barriers: int
    shared_memory: int
    """The most bytes that can be carved out of L1."""
    carve_out: int
    """The bytes that are."""
    shared_memory_grain: int
    driver_shared_memory: int
    """The bytes that the driver adds to each block."""

    @classmethod
    def of(cls, launch: Launch) -> "Sm":
        chip = chip_of(capability(launch.metrics)) or CHIPS[-1]
        block_slots = int(launch.get(settings.BLOCKS_BY_BLOCK_SLOTS) or 0)
        carve_out = int(launch.get(settings.SHARED_MEMORY_CARVEOUT) or 0)
        sm = cls(
            warp_slots=_warp_slots(launch),
            block_slots=block_slots,
            barriers=block_slots * chip.barriers_per_block_slot,
            shared_memory=int(launch.get(device.SHARED_MEMORY_PER_SM) or carve_out),
            carve_out=carve_out,
            shared_memory_grain=chip.shared_memory_grain,
            driver_shared_memory=int(launch.get(settings.DRIVER_SHARED_MEMORY) or 0),
        )
        # ncu before 2022 counts blocks against all shared memory, whatever is carved out.
        counted_blocks = launch.get(settings.BLOCKS_BY_SHARED_MEMORY)
        if counted_blocks is None or counted_blocks * sm.allocated_shared_memory(Block.of(launch)) > carve_out:
            return sm.with_largest_carve_out()
        return sm

    def limits(self, block: Block) -> dict[str, int]:
        """Return how many such blocks each resource allows. One that a block does not use allows every slot."""
        limits = {
            REGISTERS: blocks_by_registers(block),
            SHARED_MEMORY: self.block_slots,
            WARP_SLOTS: self.warp_slots // block.warps,
            BLOCK_SLOTS: self.block_slots,
        }
        if allocated := self.allocated_shared_memory(block):
            limits[SHARED_MEMORY] = self.carve_out // allocated
        if block.barriers:
            limits[BARRIERS] = min(self.block_slots, self.barriers // block.barriers)
        return limits

    def blocks(self, block: Block) -> int:
        """Return how many such blocks it holds at a time."""
        return min(self.limits(block).values())

    def allocated_shared_memory(self, block: Block) -> int:
        return _rounded_up(block.shared_memory + self.driver_shared_memory, self.shared_memory_grain)

    def shared_memory_budget(self, blocks: int) -> int:
        """Return the most bytes that a block may ask for if so many are to fit in the largest carve-out."""
        return _rounded_down(self.shared_memory // blocks, self.shared_memory_grain) - self.driver_shared_memory

    def with_largest_carve_out(self) -> "Sm":
        return self._replace(carve_out=self.shared_memory)


def blocks_by_registers(block: Block) -> int:
    allocated = _rounded_up(max(1, block.registers), REGISTER_GRAIN)
    warps_per_scheduler = _REGISTERS_PER_LANE // allocated
    return warps_per_scheduler * SCHEDULERS_PER_SM // block.warps


def register_budget(block: Block, blocks: int) -> int:
    """Return the most registers that a thread may use if an SM is to hold so many blocks."""
    warps_per_scheduler = ceil(blocks * block.warps / SCHEDULERS_PER_SM)
    return _rounded_down(_REGISTERS_PER_LANE // warps_per_scheduler, REGISTER_GRAIN)


def _warp_slots(launch: Launch) -> int:
    """Return an SM's warp slots. An export of the details page has them only as a ratio."""
    if slots := launch.get(device.WARP_SLOTS):
        return int(slots)
    warps = launch.get(settings.THEORETICAL_WARPS)
    occupancy_pct = launch.get(settings.THEORETICAL_OCCUPANCY)
    if not warps or not occupancy_pct:
        return 0
    return round(100 * warps / occupancy_pct)


def _rounded_up(amount: int, grain: int) -> int:
    return amount + -amount % grain


def _rounded_down(amount: int, grain: int) -> int:
    return amount - amount % grain
