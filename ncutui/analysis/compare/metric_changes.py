"""The metrics that best explain why two launches differ."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...metrics.catalogue import code, compute, memory, scheduler, trace
from ...metrics.catalogue import launch as settings
from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...metrics.families import is_bookkeeping, is_total
from ...metrics.quantity import Quantity
from ...model import Launch
from ..kernel.stalls import explain_stall, ncu_name

_PERCENT = 100
_NOTABLE = 0.05

Scale = Quantity | float
"""What a metric is small against: ten times the bank conflicts mean nothing while they are few beside the accesses."""

# Of the other thousand metrics or so, most restate these.
_TELLING: dict[Quantity, Scale] = {
    code.EXCESSIVE_GLOBAL_SECTORS: memory.ALL_L2_SECTORS,
    memory.ALL_BANK_CONFLICTS: memory.L1_WAVEFRONTS,
    code.LOCAL_SECTORS: memory.ALL_L2_SECTORS,
    settings.GRID_SIZE: 0,
    settings.BLOCK_SIZE: 0,
    settings.REGISTERS_PER_THREAD: 128,
    settings.STATIC_SHARED_MEMORY: 32768,
    settings.DYNAMIC_SHARED_MEMORY: 32768,
    compute.INSTRUCTIONS: 0,
    compute.ACTIVE_THREADS: 32,
    memory.L1_REQUESTS[memory.GLOBAL, memory.LOAD]: memory.L1_WAVEFRONTS,
    memory.ALL_L2_SECTORS: 0,
    memory.DRAM_BYTES_READ: 1 << 22,
    memory.DRAM_BYTES_WRITTEN: memory.DRAM_BYTES_READ,
    compute.COMPUTE_THROUGHPUT: _PERCENT,
    memory.MEMORY_THROUGHPUT: _PERCENT,
    memory.L1_THROUGHPUT_WHILE_ACTIVE: _PERCENT,
    memory.L2_THROUGHPUT: _PERCENT,
    memory.DRAM_THROUGHPUT: _PERCENT,
    memory.L1_HIT_RATE: _PERCENT,
    memory.L2_HIT_RATE: _PERCENT,
    compute.FP64_BUSY_WHILE_ACTIVE: _PERCENT,
    compute.TENSOR_BUSY_WHILE_ACTIVE: _PERCENT,
    scheduler.CYCLES_WITH_ISSUE: _PERCENT,
    settings.THEORETICAL_OCCUPANCY: _PERCENT,
    settings.ACHIEVED_OCCUPANCY: _PERCENT,
}
# These stand among their kin in a group, but alone here.
_LABELS = {compute.INSTRUCTIONS: "Instructions executed", scheduler.CYCLES_WITH_ISSUE: "Issue slots used"}
_TRACED = {quantity.name: quantity for quantity in (trace.BYTES_WRITTEN, trace.SHARED_MEMORY)}


class MetricChange(NamedTuple):
    name: str
    label: str
    unit: str
    before: float
    after: float
    weight: float
    """From 0 to 1: the change beside the larger value, or beside what the metric is small against."""


class _Candidate(NamedTuple):
    quantity: Quantity
    scale: Scale


def per_launch(launch: Launch, quantity: Quantity) -> float | None:
    """Return a quantity for one launch, where a profiler may have added up several."""
    value = launch.get(quantity)
    if value is not None and launch.count > 1 and is_total(quantity.name):
        return value / launch.count
    return value


def metric_changes(before: Launch, after: Launch) -> list[MetricChange]:
    """Return the metrics that changed notably, the most first."""
    changes = []
    for quantity, scale in _candidates(before, after):
        old = per_launch(before, quantity)
        new = per_launch(after, quantity)
        if old is None or new is None or old == new:
            continue
        whole = max(abs(old), abs(new), _size(scale, before), _size(scale, after))
        name = quantity.name_in(after.metrics)
        label = _LABELS.get(quantity, quantity.label)
        changes.append(MetricChange(name, label, after.metrics[name].unit, old, new, abs(new - old) / whole))
    notable = [change for change in changes if change.weight >= _NOTABLE]
    return sorted(notable, key=lambda change: -change.weight)


def executed_opcodes(launch: Launch) -> Mapping[str, float]:
    counts = compute.INSTRUCTIONS_BY_OPCODE.instances(launch.metrics).numbers()
    return {str(opcode): count for opcode, count in counts.items()}


def _size(scale: Scale, launch: Launch) -> float:
    if isinstance(scale, Quantity):
        return per_launch(launch, scale) or 0
    return scale


def _candidates(before: Launch, after: Launch) -> Iterator[_Candidate]:
    def is_in_both(quantity: Quantity) -> bool:
        return quantity.is_in(before.metrics) and quantity.is_in(after.metrics)

    yield from (_Candidate(quantity, scale) for quantity, scale in _TELLING.items() if is_in_both(quantity))

    shared = [name for name in after.metrics if name in before.metrics]
    if is_in_both(scheduler.CYCLES_PER_INSTRUCTION):
        stalls, noun, total = scheduler.TRUE_STALL_CYCLES, "cycles", scheduler.CYCLES_PER_INSTRUCTION
    else:
        stalls, noun, total = code.TRUE_STALL_SAMPLES, "samples", code.SAMPLES
    for name in filter(stalls.fullmatch, shared):
        label = f"Stall {noun}: {explain_stall(name).cause} ({ncu_name(name)})"
        yield _Candidate(Quantity(label, name), total)

    if is_in_both(compute.COMPUTE_THROUGHPUT):
        return
    # The user chose the metrics, or another profiler did, so any of them may tell.
    covered = {name for quantity in (*_TELLING, DURATION, PROTON_CYCLES) for name in quantity.names}
    for name in shared:
        if name not in covered and not is_bookkeeping(name) and not stalls.fullmatch(name):
            scale = _PERCENT if after.metrics[name].unit == "%" else 0
            yield _Candidate(_TRACED.get(name) or Quantity(name, name), scale)
