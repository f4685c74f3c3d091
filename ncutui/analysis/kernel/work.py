"""The bytes that a launch moved and the arithmetic that it did, as they were counted or declared."""

from ...metrics.catalogue import work
from ...metrics.catalogue.compute import TENSOR_THROUGHPUT
from ...metrics.catalogue.fp16 import fp16_opcode_of
from ...metrics.catalogue.memory import DRAM_BYTES, DRAM_THROUGHPUT
from ...metrics.catalogue.timing import MEMORY_CLOCK
from ...metrics.catalogue.trace import BYTES_WRITTEN
from ...model import Launch
from .fp16_work import fp16_mix

_TRANSFERS_PER_CYCLE = 2
"""DRAM uses both edges of its clock."""
_TENSOR_IDLE_PCT = 1


def counted_bytes(launch: Launch) -> float | None:
    """Return the bytes that DRAM moved, or else those that the launch was asked to move."""
    counted = launch.get(DRAM_BYTES)
    if counted is not None:
        return counted
    # ncu's default set has only how busy DRAM was.
    busy_pct = launch.get(DRAM_THROUGHPUT)
    clock = launch.get(MEMORY_CLOCK)
    bus_bits = launch.get(work.MEMORY_BUS_WIDTH)
    if busy_pct is not None and clock and bus_bits and launch.duration_ns:
        peak = clock * _TRANSFERS_PER_CYCLE * bus_bits / 8
        return peak * busy_pct / 100 * launch.duration_ns / 1e9
    return launch.get(work.DECLARED_BYTES) or launch.get(BYTES_WRITTEN)


def counted_flops(launch: Launch) -> float | None:
    """Return the floating-point operations of all pipes, or None if a pipe that was used was not counted."""
    clock = launch.get(work.SCHEDULER_CLOCK)
    if not clock or not launch.duration_ns or launch.get(work.FFMA_PER_CYCLE) is None:
        return launch.get(work.DECLARED_FLOPS)
    tensor_flops = sum([launch.get(quantity) or 0 for quantity in work.TENSOR_FLOPS])
    are_tensors_counted = any(launch.get(quantity) is not None for quantity in work.TENSOR_FLOPS)
    if not are_tensors_counted and (launch.get(TENSOR_THROUGHPUT) or 0) > _TENSOR_IDLE_PCT:
        return None
    cycles = clock * launch.duration_ns / 1e9
    return tensor_flops + cycles * _ordinary_flops_per_cycle(launch)


def _ordinary_flops_per_cycle(launch: Launch) -> float:
    flops = 0.0
    for quantity, flops_each in work.FLOPS_PER_INSTRUCTION.items():
        instructions = launch.get(quantity) or 0
        opcode = fp16_opcode_of(quantity.name)
        if instructions and opcode:
            instructions *= fp16_mix(launch).arithmetic_fraction(opcode)
        flops += instructions * flops_each
    return flops
