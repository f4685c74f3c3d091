"""How busy each unit of the GPU was, as a fraction of the launch's time."""

from ...metrics.catalogue import compute, memory
from ...metrics.catalogue.timing import ELAPSED_CYCLES, SM_ACTIVE_CYCLES
from ...model import Launch
from . import units
from .shape import block_count

Utilisation = dict[str, float]
"""From 0 to 1, by unit."""

BLOCK_CYCLES = 1.2
"""From the start of one block to that of the next, at best. Measured on an H200."""

_ATOMICS_TO_ONE_LINE = 0.8
"""Of the atomic unit's peak, which needs different lines: each update of one line waits for the last."""

_PIPE_THROUGHPUTS = {
    units.ISSUE: compute.ISSUE_THROUGHPUT,
    units.FP64: compute.FP64_THROUGHPUT,
    units.TENSOR: compute.TENSOR_THROUGHPUT,
    units.LSU: compute.LSU_THROUGHPUT,
    units.SFU: compute.SFU_THROUGHPUT,
    units.FP32: compute.FP32_THROUGHPUT,
    units.ALU: compute.ALU_THROUGHPUT,
}


def memory_utilisation(launch: Launch) -> Utilisation:
    """Return the utilisation of DRAM, L2 and L1, as far as it was measured."""
    percentages = {
        units.DRAM: launch.get(memory.DRAM_THROUGHPUT),
        units.L2: launch.get(memory.L2_THROUGHPUT),
        units.L1: _l1_throughput(launch),
    }
    return {unit: busy / 100 for unit, busy in percentages.items() if busy is not None}


def whole_utilisation(launch: Launch, of_memory: Utilisation) -> Utilisation:
    """Return every unit's utilisation, or none unless both the SM and memory were measured: either may be the limit."""
    compute_pct = launch.get(compute.BUSIEST_PIPE_THROUGHPUT)
    if compute_pct is None or not of_memory:
        return {}
    utilisation = dict(of_memory)
    if hot_slice := launch.get(memory.BUSIEST_L2_SLICE):  # Addresses pick the slice, so the others cannot help it.
        utilisation[units.L2] = hot_slice / 100
    if atomics := launch.get(memory.BUSIEST_L2_ATOMICS):
        utilisation[units.ATOMICS] = min(1, atomics / 100 / _ATOMICS_TO_ONE_LINE)
    for pipe, throughput in _PIPE_THROUGHPUTS.items():
        if busy := launch.get(throughput):
            utilisation[pipe] = busy / 100
    utilisation.setdefault(busiest_pipe(launch), compute_pct / 100)
    cycles = launch.get(ELAPSED_CYCLES)
    if launch.grid and cycles:
        utilisation[units.BLOCK_LAUNCH] = min(1, block_count(launch) * BLOCK_CYCLES / cycles)
    return utilisation


def busiest_pipe(launch: Launch) -> str:
    """Return the part of the SM that its throughput figure stands for."""
    nearly_all = 0.97 * (launch.get(compute.BUSIEST_PIPE_THROUGHPUT) or 0)
    for pipe, throughput in _PIPE_THROUGHPUTS.items():
        busy = launch.get(throughput)
        if busy and busy >= nearly_all:
            return pipe
    return units.SM


def busiest(utilisation: Utilisation) -> str:
    return max(utilisation, key=utilisation.__getitem__)


def _l1_throughput(launch: Launch) -> float | None:
    """Return L1's throughput over the whole launch. The default set has it only over L1's active cycles."""
    whole = launch.get(memory.L1_THROUGHPUT)
    if whole is not None:
        return whole
    while_active = launch.get(memory.L1_THROUGHPUT_WHILE_ACTIVE)
    if while_active is None:  # L1 is no busier than the busiest cache.
        return launch.get(memory.MEMORY_ACCESS_THROUGHPUT)
    active = launch.get(SM_ACTIVE_CYCLES)
    elapsed = launch.get(ELAPSED_CYCLES)
    if active and elapsed:
        return while_active * active / elapsed
    return min(while_active, launch.get(memory.MEMORY_THROUGHPUT) or while_active)
