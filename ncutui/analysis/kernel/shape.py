"""How many blocks, threads and SMs a launch has. Each count is 0 where it is unknown."""

from math import ceil

from ...metrics.catalogue.device import SM_COUNT
from ...metrics.catalogue.launch import BLOCK_SIZE, GRID_SIZE
from ...metrics.chips import WARP_SIZE
from ...model import Launch


def block_count(launch: Launch) -> int:
    if launch.grid:
        x, y, z = launch.grid
        return x * y * z
    return int(launch.get(GRID_SIZE) or 0)


def block_size(launch: Launch) -> int:
    if launch.block:
        x, y, z = launch.block
        return x * y * z
    return int(launch.get(BLOCK_SIZE) or 0)


def sm_count(launch: Launch) -> int:
    return int(launch.get(SM_COUNT) or 0)


def lanes_filled(launch: Launch) -> float:
    """Return the share of its warps' lanes that a block's threads fill: 0.75 for a block of 48."""
    threads = block_size(launch)
    if not threads:
        return 1
    empty_lanes = -threads % WARP_SIZE
    return threads / (threads + empty_lanes)


def warp_count(launch: Launch) -> int:
    return block_count(launch) * ceil(block_size(launch) / WARP_SIZE)
