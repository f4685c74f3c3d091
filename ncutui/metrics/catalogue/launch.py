"""How a kernel was launched, and how many of its warps an SM holds."""

from ..quantity import OF_PEAK_WHILE_ACTIVE, Formula, Quantity
from .device import WARP_SLOTS

GRID_SIZE = Quantity("Blocks in the grid", "launch__grid_size")
BLOCK_SIZE = Quantity("Threads per block", "launch__block_size")
WAVES = Quantity("Waves per SM", "launch__waves_per_multiprocessor")
REGISTERS_PER_THREAD = Quantity("Registers per thread", "launch__registers_per_thread")
BARRIER_COUNT = Quantity("Barriers per block", "launch__barrier_count")
CLUSTER_SIZE = Quantity("Blocks per cluster", "launch__cluster_size")

STATIC_SHARED_MEMORY = Quantity("Static shared memory per block", "launch__shared_mem_per_block_static")
DYNAMIC_SHARED_MEMORY = Quantity("Dynamic shared memory per block", "launch__shared_mem_per_block_dynamic")
DRIVER_SHARED_MEMORY = Quantity("Driver's shared memory per block", "launch__shared_mem_per_block_driver")
SHARED_MEMORY_CARVEOUT = Quantity("Shared memory carve-out", "launch__shared_mem_config_size")

BLOCKS_BY_REGISTERS = Quantity("Blocks that registers allow", "launch__occupancy_limit_registers")
BLOCKS_BY_SHARED_MEMORY = Quantity("Blocks that shared memory allows", "launch__occupancy_limit_shared_mem")
BLOCKS_BY_WARP_SLOTS = Quantity("Blocks that warp slots allow", "launch__occupancy_limit_warps")
BLOCKS_BY_BLOCK_SLOTS = Quantity("Blocks that block slots allow", "launch__occupancy_limit_blocks")
BLOCK_LIMITS = (BLOCKS_BY_BLOCK_SLOTS, BLOCKS_BY_REGISTERS, BLOCKS_BY_SHARED_MEMORY, BLOCKS_BY_WARP_SLOTS)

THEORETICAL_WARPS = Quantity("Theoretical warps per SM", "sm__maximum_warps_avg_per_active_cycle")
ACHIEVED_WARPS = Quantity("Achieved warps per SM", "sm__warps_active.avg.per_cycle_active")
THEORETICAL_OCCUPANCY = Quantity(
    "Theoretical occupancy",
    "sm__maximum_warps_per_active_cycle_pct",
    formulas=[Formula(lambda warps, slots: 100 * warps / slots, (THEORETICAL_WARPS, WARP_SLOTS))],
)
ACHIEVED_OCCUPANCY = Quantity("Achieved occupancy", f"sm__warps_active{OF_PEAK_WHILE_ACTIVE}")
