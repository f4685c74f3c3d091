"""How busy each unit of the GPU was, as a fraction of the launch's time."""

from ...model import Launch, Metrics

ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
COMPUTE_THROUGHPUT = f"sm__throughput{ELAPSED}"
MEMORY_THROUGHPUT = f"gpu__compute_memory_throughput{ELAPSED}"
L1_THROUGHPUT = "l1tex__throughput.avg.pct_of_peak_sustained_active"
FP64_THROUGHPUT = f"sm__pipe_fp64_cycles_active{ELAPSED}"
CYCLES = "gpc__cycles_elapsed.max"
ACTIVE_CYCLES = "sm__cycles_active.avg"
WAVES = "launch__waves_per_multiprocessor"
ACHIEVED_WARPS = "sm__warps_active.avg.per_cycle_active"
THEORETICAL_WARPS = "sm__maximum_warps_avg_per_active_cycle"

DRAM, L2, L1, BLOCK_LAUNCH = "DRAM", "L2", "L1", "block launch"
ISSUE, TENSOR, FP64, FP32, INTEGER, SFU, LSU, SM = "issue", "tensor", "FP64", "FP32", "ALU", "SFU", "LSU", "SM"
MEMORY_UNITS = (DRAM, L2, L1)
LANE_PIPES = (FP32, FP64, INTEGER, SFU, LSU)
"""A warp with idle lanes keeps these as busy as a full one."""
SHARED_UNITS = (DRAM, L2, BLOCK_LAUNCH)
"""The GPU has one of each. It has all other units once in every SM."""
PIPES = {
    ISSUE: f"sm__issue_active{ELAPSED}",
    FP64: FP64_THROUGHPUT,
    TENSOR: f"sm__pipe_tensor_cycles_active{ELAPSED}",
    LSU: f"sm__inst_executed_pipe_lsu{ELAPSED}",
    SFU: f"sm__inst_executed_pipe_xu{ELAPSED}",
    FP32: f"sm__pipe_fma_cycles_active{ELAPSED}",
    INTEGER: f"sm__pipe_alu_cycles_active{ELAPSED}",
}
UNITS = (*MEMORY_UNITS, *PIPES, SM, BLOCK_LAUNCH)
_DRAM_THROUGHPUT = f"gpu__dram_throughput{ELAPSED}"
_L2_THROUGHPUT = f"lts__throughput{ELAPSED}"
_L1_ELAPSED = f"l1tex__throughput{ELAPSED}"

BLOCK_CYCLES = 1.2
"""From the start of one block to that of the next, at best. Measured on an H200."""

Load = dict[str, float]


def memory_load(metrics: Metrics) -> Load:
    number = metrics.number
    percentages = {
        DRAM: number(_DRAM_THROUGHPUT),
        L2: number(_L2_THROUGHPUT),
        L1: number(_L1_ELAPSED),
    }
    if percentages[DRAM] is None:
        percentages[DRAM] = number(f"dram__throughput{ELAPSED}") or number(f"dram__cycles_active{ELAPSED}")
    if percentages[L1] is None and (busy := number(L1_THROUGHPUT)) is not None:
        active, cycles = number(ACTIVE_CYCLES), number(CYCLES)
        percentages[L1] = busy * active / cycles if active and cycles else min(busy, number(MEMORY_THROUGHPUT) or busy)
    return {unit: busy / 100 for unit, busy in percentages.items() if busy is not None}


def busiest_pipe(metrics: Metrics) -> str:
    """Which part of the SM its throughput figure stands for, or `SM` if it is none that has a name here."""
    nearly_all = 0.97 * (metrics.number(COMPUTE_THROUGHPUT) or 0)
    return next((pipe for pipe, name in PIPES.items() if (metrics.number(name) or -1) >= nearly_all), SM)


def whole_load(launch: Launch, memory: Load) -> Load:
    """Empty unless both the SM and the memory system were measured, as either may be the limit."""
    metrics = launch.metrics
    compute = metrics.number(COMPUTE_THROUGHPUT)
    if compute is None or not memory:
        return {}
    load = memory | {pipe: busy / 100 for pipe, name in PIPES.items() if (busy := metrics.number(name))}
    load.setdefault(busiest_pipe(metrics), compute / 100)
    if launch.grid and (cycles := metrics.number(CYCLES)):
        load[BLOCK_LAUNCH] = min(1, blocks(launch) * BLOCK_CYCLES / cycles)
    return load


def busiest(load: Load) -> str:
    return max(load, key=load.__getitem__)


def blocks(launch: Launch) -> int:
    x, y, z = launch.grid or (int(launch.metrics.number("launch__grid_size") or 0), 1, 1)
    return x * y * z


def block_size(launch: Launch) -> int:
    x, y, z = launch.block or (int(launch.metrics.number("launch__block_size") or 0), 1, 1)
    return x * y * z


def lanes_filled(launch: Launch) -> float:
    """The share of its warps' lanes that a block's threads fill: 0.75 for a block of 48."""
    threads = block_size(launch)
    return threads / (threads + -threads % 32) if threads else 1


def sm_count(metrics: Metrics) -> int:
    """Those that the launch could use: fewer than the GPU's under MPS or a green context."""
    return int(metrics.number("launch__sm_count") or metrics.number("device__attribute_multiprocessor_count") or 0)
