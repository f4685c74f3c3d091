"""How much of L2's and DRAM's traffic is left once L1 is asked for less."""

from collections.abc import Mapping

from ...metrics.catalogue import memory
from ...metrics.catalogue.memory import GLOBAL, LOAD, LOCAL, STORE
from . import units
from .excess import ATOMIC
from .facts import KernelFacts

_TRAFFIC = {units.L2: memory.L2_SECTORS, units.DRAM: memory.DRAM_SECTORS}
_L2_SECTORS_PER_LOOKUP = 2
"""In a cycle a slice of L2 looks up one line, and moves 64 bytes."""


def remaining_traffic(kernel: KernelFacts, spared: Mapping[str, float]) -> dict[str, float]:
    """Return a factor for L2 and for DRAM, once L1 is asked for `spared` fewer sectors of loads and of stores.

    No level moves more than is then asked for. One that already moves less, because a cache above it absorbs the
    waste, gains nothing. Nor does one whose traffic was not measured, since it may be such a level.
    """
    accesses = kernel.global_accesses
    factors = {}
    for unit, counters in _TRAFFIC.items():
        atomics = accesses.actual(ATOMIC) if accesses and unit == units.L2 else 0
        before = after = atomics
        for access in (LOAD, STORE):
            asked = kernel.l1_sectors(GLOBAL, access) + kernel.l1_sectors(LOCAL, access) + kernel.other_sectors(access)
            moved = kernel.launch.get(counters[access]) or 0
            before += moved
            after += min(moved, max(0, asked - spared.get(access, 0))) if asked else moved
        factors[unit] = after / before if before else 1
    return factors


def l2_lookup_surcharge(kernel: KernelFacts) -> float:
    """Return how much longer L2 takes over its sectors than it would if each request were for a whole line."""
    requests = sum(kernel.launch.get(count) or 0 for count in memory.L2_REQUESTS.values())
    sectors = sum(kernel.launch.get(count) or 0 for count in memory.L2_SECTORS.values())
    return max(1, _L2_SECTORS_PER_LOOKUP * requests / sectors) if sectors else 1


def unmeasured_traffic(kernel: KernelFacts) -> list[str]:
    """Return the levels that `remaining_traffic` has to leave as they are, for want of their counters."""
    return [unit for unit, counters in _TRAFFIC.items() if kernel.launch.get(counters[LOAD]) is None]
