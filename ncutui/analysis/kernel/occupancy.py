"""How many blocks an SM holds, what keeps it from holding more, and what would have to give."""

from math import ceil
from typing import NamedTuple

from ...metrics.catalogue import device
from ...metrics.catalogue import launch as settings
from ...model import Launch
from .shape import WARP_SIZE, block_size
from .waits import SCHEDULERS_PER_SM

REGISTERS, SHARED_MEMORY, BLOCK_SIZE = "registers", "shared memory", "block size"
GOOD_BLOCK_SIZE = 256

REGISTERS_PER_SM = 65536
_REGISTER_GRAIN = 8
"""Registers are handed out so many a thread at a time, from each scheduler's own share."""
_REGISTERS_KEPT = 0.75
"""A compiler sheds about a quarter by unrolling less and recomputing. The rest hold live values, and may spill."""
_SHARED_MEMORY_GRAIN = 256

_LIMITS = {
    REGISTERS: settings.BLOCKS_BY_REGISTERS,
    SHARED_MEMORY: settings.BLOCKS_BY_SHARED_MEMORY,
    BLOCK_SIZE: settings.BLOCKS_BY_BLOCK_SLOTS,
}


class Residency(NamedTuple):
    blocks: int
    """Those that an SM holds now."""
    limiters: list[str]
    possible: float
    """Those that it could hold with the limiters eased, counted in blocks of today's size."""


def residency(launch: Launch) -> Residency | None:
    """Return the launch's residency, or None if barriers or clusters limit it, or the report does not tell."""
    occupancy = (launch.get(settings.THEORETICAL_OCCUPANCY) or 0) / 100
    limits = {limiter: launch.get(quantity) or 0 for limiter, quantity in _LIMITS.items()}
    block_warps = _block_warps(launch)
    if not (occupancy and block_warps and all(limits.values())):
        return None
    warp_slots = launch.get(device.WARP_SLOTS) or block_warps * min(limits.values()) / occupancy
    blocks = max(1, round(occupancy * warp_slots / block_warps))
    most_blocks = int(warp_slots // block_warps)
    limiters = [limiter for limiter, limit in limits.items() if limit <= blocks]
    if blocks >= most_blocks or BLOCK_SIZE in limiters:
        warps = min(warp_slots, _warps_that_registers_allow(launch))
        return Residency(blocks, [BLOCK_SIZE], warps / block_warps)
    if not limiters:
        return None
    ceilings = [most_blocks, *(limit for limiter, limit in limits.items() if limiter not in limiters)]
    if REGISTERS in limiters:
        ceilings.append(_blocks_with_fewer_registers(launch, blocks, most_blocks))
    return Residency(blocks, limiters, min(ceilings))


def _blocks_with_fewer_registers(launch: Launch, blocks: int, most_blocks: int) -> int:
    """Return the most blocks that fit once the compiler has shed the registers that it can, or else just one more."""
    fewest = _REGISTERS_KEPT * (launch.get(settings.REGISTERS_PER_THREAD) or 0)
    reachable = [count for count in range(blocks, most_blocks + 1) if register_budget(launch, count) >= fewest]
    return max([blocks + 1, *reachable])


def register_budget(launch: Launch, blocks: int) -> int:
    """Return the most registers that a thread may use if an SM is to hold so many blocks."""
    warps_per_scheduler = ceil(blocks * _block_warps(launch) / SCHEDULERS_PER_SM)
    per_thread = REGISTERS_PER_SM // SCHEDULERS_PER_SM // warps_per_scheduler // WARP_SIZE
    return per_thread - per_thread % _REGISTER_GRAIN


def shared_memory_budget(launch: Launch, blocks: int) -> tuple[int, int]:
    """Return the bytes of shared memory that a block uses, and the most that it may if an SM is to hold so many."""
    used = (launch.get(settings.STATIC_SHARED_MEMORY) or 0) + (launch.get(settings.DYNAMIC_SHARED_MEMORY) or 0)
    capacity = launch.get(device.SHARED_MEMORY_PER_SM) or launch.get(settings.SHARED_MEMORY_CARVEOUT) or 0
    per_block = int(capacity) // blocks
    allowed = per_block - per_block % _SHARED_MEMORY_GRAIN - (launch.get(settings.DRIVER_SHARED_MEMORY) or 0)
    return int(used), int(allowed)


def _block_warps(launch: Launch) -> int:
    return ceil(block_size(launch) / WARP_SIZE)


def _warps_that_registers_allow(launch: Launch) -> float:
    """Return how many warps fit in an SM's registers, in blocks of the good size."""
    registers = launch.get(settings.REGISTERS_PER_THREAD) or 1
    per_thread = ceil(registers / _REGISTER_GRAIN) * _REGISTER_GRAIN
    blocks = REGISTERS_PER_SM // (per_thread * GOOD_BLOCK_SIZE)
    return blocks * GOOD_BLOCK_SIZE / WARP_SIZE
