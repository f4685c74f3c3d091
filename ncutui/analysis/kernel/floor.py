"""The least time that a launch's necessary bytes and arithmetic need on its GPU."""

from typing import NamedTuple

from ...metrics.catalogue import memory
from ...metrics.catalogue.code import IDEAL_GLOBAL_SECTORS
from ...metrics.catalogue.compute import PREDICATED_ON_THREADS
from ...metrics.chips import WARP_SIZE
from ...model import Kind, Launch
from . import units
from .excess import ATOMIC, LOAD, STORE
from .facts import KernelFacts
from .instructions import FLOAT, HALF
from .library_math import overhead

NEAR = 0.8
"""From this share of a peak on, there is nothing to promise: real kernels seldom get past 90%."""


class Floor(NamedTuple):
    share: float
    """Of the launch's time."""
    unit: str
    """The unit whose peak sets it."""
    is_exact: bool = True
    """False if the report cannot tell whether some of that unit's work is wasted."""

    @property
    def is_near(self) -> bool:
        return round(self.share, 2) >= NEAR  # As it is shown.

    @property
    def reason(self) -> str:
        return _REASONS[self.unit]

    def time_of(self, launch: Launch) -> float | None:
        """Return it in nanoseconds, for the launch that it was worked out for."""
        duration = launch.duration_ns
        return self.share * duration if duration else None


_REASONS = {
    units.DRAM: "DRAM bandwidth",
    units.TENSOR: "the tensor cores' peak",
    units.FP32: "the peak of FP32 arithmetic",
}
_WASTE = (Kind.COALESCING, Kind.LOCAL_MEMORY)


def floor_of(kernel: KernelFacts) -> Floor | None:
    """Return the highest of the floors that DRAM and arithmetic set, or None if neither is known."""
    if units.DRAM not in kernel.utilisation:
        return None
    floors = [_bytes_floor(kernel)]
    if kernel.uses_tensor_cores:
        floors.append(Floor(kernel.utilisation.get(units.TENSOR, 0), units.TENSOR))
    if kernel.mix:
        floors.append(_arithmetic_floor(kernel))
    floor = max(floors)
    if not floor.is_exact and any(grade.kind in _WASTE for grade in kernel.launch.grades):
        return None  # ncu found that some of those bytes are not needed, but the export does not count them.
    return floor._replace(share=min(1, floor.share))


def _bytes_floor(kernel: KernelFacts) -> Floor:
    """DRAM must move what it moves now, but no more than global accesses need. Local memory needs nothing."""
    launch = kernel.launch
    busy = kernel.utilisation[units.DRAM]
    read = launch.get(memory.DRAM_SECTORS[memory.LOAD])
    written = launch.get(memory.DRAM_SECTORS[memory.STORE])
    ideal = launch.get(IDEAL_GLOBAL_SECTORS)
    if read is None or written is None or ideal is None:
        return Floor(busy, units.DRAM, is_exact=False)
    if not read + written:
        return Floor(busy, units.DRAM)
    accesses = kernel.global_accesses
    if accesses is None:  # An export has only the total.
        needed = ideal + kernel.other_sectors(memory.LOAD) + kernel.other_sectors(memory.STORE)
        return Floor(busy * min(1, needed / (read + written)), units.DRAM)
    has_waste = accesses.excessive(LOAD, STORE) or kernel.local_sectors
    if not has_waste:
        return Floor(busy, units.DRAM)
    atomics = accesses.actual(ATOMIC)
    needed_reads = accesses.needed(LOAD) + atomics + kernel.other_sectors(memory.LOAD)
    needed_writes = accesses.needed(STORE) + atomics + kernel.other_sectors(memory.STORE)
    needed = min(read, needed_reads) + min(written, needed_writes)
    return Floor(busy * needed / (read + written), units.DRAM)


def _arithmetic_floor(kernel: KernelFacts) -> Floor:
    """Count only the lanes that work, at the fastest rate that any of our fixes would give them."""
    mix = kernel.mix
    lanes = (kernel.launch.get(PREDICATED_ON_THREADS) or WARP_SIZE) / WARP_SIZE
    floats = mix.count(*FLOAT)
    needed = max(0, floats - overhead(kernel.library_calls))
    on_the_pipe = floats + mix.count(*HALF, "IMAD")
    share = kernel.utilisation.get(units.FP32, 0) * needed / max(1, on_the_pipe)
    share += kernel.utilisation.get(units.FP64, 0) / kernel.fp64_slowdown / _DOUBLE_STEPS_PER_FLOAT
    if kernel.tensor_speedup > 1:
        return Floor(lanes * share / kernel.tensor_speedup, units.TENSOR)
    return Floor(lanes * share, units.FP32)


_DOUBLE_STEPS_PER_FLOAT = 3
"""A double's division or function takes up to this many times the operations of a float's."""
