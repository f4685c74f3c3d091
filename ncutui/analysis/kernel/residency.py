"""What keeps an SM from holding more of a launch's blocks, and how many it could hold if that were eased."""

from typing import NamedTuple

from ...metrics.catalogue import device
from ...metrics.catalogue import launch as settings
from ...model import Launch
from .occupancy import REGISTERS, SHARED_MEMORY, Block, blocks_by_registers, register_budget

BLOCK_SIZE = "block size"
GOOD_BLOCK_SIZE = 256

REGISTERS_KEPT = 0.75
"""A compiler sheds about a quarter by unrolling less and recomputing. The rest hold live values, and may spill."""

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


def residency_of(launch: Launch) -> Residency | None:
    """Return the launch's residency, or None if barriers or clusters limit it, or the report does not tell."""
    occupancy = (launch.get(settings.THEORETICAL_OCCUPANCY) or 0) / 100
    limits = {limiter: launch.get(quantity) or 0 for limiter, quantity in _LIMITS.items()}
    block = Block.of(launch)
    if not (occupancy and block.warps and all(limits.values())):
        return None
    warp_slots = launch.get(device.WARP_SLOTS) or block.warps * min(limits.values()) / occupancy
    blocks = max(1, round(occupancy * warp_slots / block.warps))
    most_blocks = int(warp_slots // block.warps)
    limiters = [limiter for limiter, limit in limits.items() if limit <= blocks]
    if blocks >= most_blocks or BLOCK_SIZE in limiters:
        warps = min(warp_slots, _warps_that_registers_allow(block))
        return Residency(blocks, [BLOCK_SIZE], warps / block.warps)
    if not limiters:
        return None
    ceilings = [most_blocks, *(limit for limiter, limit in limits.items() if limiter not in limiters)]
    if REGISTERS in limiters:
        ceilings.append(_blocks_with_fewer_registers(block, blocks, most_blocks))
    return Residency(blocks, limiters, min(ceilings))


def _blocks_with_fewer_registers(block: Block, blocks: int, most_blocks: int) -> int:
    """Return the most blocks that fit once the compiler has shed the registers that it can, or else just one more."""
    fewest = REGISTERS_KEPT * block.registers
    reachable = [count for count in range(blocks, most_blocks + 1) if register_budget(block, count) >= fewest]
    return max([blocks + 1, *reachable])


def _warps_that_registers_allow(block: Block) -> int:
    """Return how many warps fit in an SM's registers, in blocks of the good size."""
    good = block._replace(threads=GOOD_BLOCK_SIZE)
    return blocks_by_registers(good) * good.warps
