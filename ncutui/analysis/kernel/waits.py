"""Where a warp's time goes: in waits that an idle GPU would have too, and in queues at busy units."""

from math import sqrt
from typing import NamedTuple

from ...metrics.catalogue import code, memory
from ...metrics.catalogue.compute import INSTRUCTIONS
from ...metrics.catalogue.launch import ACHIEVED_WARPS
from ...metrics.catalogue.timing import ELAPSED_CYCLES
from ...model import Launch
from . import units
from .instructions import CONVERSIONS, SHARED_ATOMICS, SHARED_LOADS, SHUFFLES, SPECIAL, InstructionMix
from .utilisation import Utilisation, busiest

ROUND_TRIP_NS = 380
"""What one load takes from idle DRAM."""
L1_HIT_SHARE = 0.06
L2_HIT_SHARE = 0.4
"""What a hit in each cache takes, as a share of that: about 40 and 280 cycles."""

INSTRUCTION_CYCLES = 5
"""From one instruction of a warp to the next that depends on it."""
SHORT_CYCLES = 30
"""What a shared load, a shuffle or a special function takes."""
SCHEDULERS_PER_SM = 4

_TELLING_SHARE = 0.03
"""An instruction with less of the samples has too few to say how long one wait there takes."""

_MEMORY_UNITS = (units.ATOMICS, *units.MEMORY_UNITS)
_MATH_UNITS = (*units.PIPES, units.SM)
# The stalls that are queues, with the units that each may be waiting for. Slow FP64 hangs off the texture path.
_QUEUES = {
    ("math_pipe_throttle", "not_selected", "dispatch_stall"): _MATH_UNITS,
    ("mio_throttle",): (units.L1, units.LSU, units.SFU),
    ("tex_throttle",): (*units.MEMORY_UNITS, units.FP64),
    ("lg_throttle", "drain"): _MEMORY_UNITS,
}
_BLOCKING = {units.ATOMICS: 2}
"""Atomics come in bursts to one slice, and hold up all requests behind them, so they queue sooner than they fill it."""
_SHORT_UNITS = (units.L1, units.LSU, units.SFU, units.FP64)
_SHORT_OPCODES = (*SHARED_LOADS, *SHARED_ATOMICS, *SHUFFLES, *SPECIAL, *CONVERSIONS, "LDC", "S2R")
_INSTRUCTION_STALLS = ("selected", "wait", "branch_resolving", "no_instruction")
_OTHER_STALLS = ("imc_miss", "membar", "sleeping", "gmma", "warpgroup_arrive", "misc")


class Waits(NamedTuple):
    """Shares of a warp's time outside barriers, which add up to 1."""

    instructions: float
    loads: float
    other: float
    queues: dict[str, float]
    """By the unit that each queue is at."""
    barriers: float = 0
    """The share of all its time that it spends at barriers, waiting for other warps' waits."""


def load_trips(launch: Launch) -> float | None:
    """Return how often warps waited a full round trip for memory. Loads that overlap share one.

    The instruction that waits longest each time it runs shows what a round trip takes, however busy memory is.
    """
    waited = code.stall_samples("long_scoreboard").instances(launch.metrics).numbers()
    total = sum(waited.values())
    if not total:
        return None
    executed = code.EXECUTED.instances(launch.metrics).numbers()
    per_execution = [
        samples / executed[address]
        for address, samples in waited.items()
        if samples >= _TELLING_SHARE * total and executed.get(address)
    ]
    return total / max(per_execution) if per_execution else None


def measured_waits(
    launch: Launch, stalls: dict[str, float], busy: Utilisation, mix: InstructionMix, trips: float | None
) -> Waits | None:
    """Return the waits by the stall counters, or None if there are none."""

    def cycles(reasons: tuple[str, ...]) -> float:
        return sum([stalls.get(reason, 0) for reason in reasons])

    pressure = {unit: busy.get(unit, 0) * _BLOCKING.get(unit, 1) for unit in units.UNITS}

    def busiest_of(candidates: tuple[str, ...]) -> str:
        return max(candidates, key=pressure.__getitem__)

    barriers = stalls.get("barrier", 0)
    total = sum(stalls.values()) - barriers
    if total <= 0:
        return None
    queues = dict.fromkeys(units.UNITS, 0.0)
    for reasons, candidates in _QUEUES.items():
        queues[busiest_of(candidates)] += cycles(reasons)

    # A wait for a result is partly the unit's own latency, and partly its queue.
    short_unit = busiest_of(_SHORT_UNITS)
    for_short = stalls.get("short_scoreboard", 0)
    idle_short = for_short * _idle_share(busy.get(short_unit, 0))
    if mix:
        idle_short = min(idle_short, SHORT_CYCLES * mix.count(*_SHORT_OPCODES) / mix.total)
    short_unit = busiest_of((short_unit, units.ATOMICS, units.L2))  # A full L2 holds up all that goes through L1.
    queues[short_unit] += for_short - idle_short

    memory_unit = busiest_of(_MEMORY_UNITS)
    for_loads = stalls.get("long_scoreboard", 0)
    idle_loads = _idle_load_cycles(launch, trips)
    if idle_loads is None:
        idle_loads = for_loads * _idle_share(busy.get(memory_unit, 0))
    idle_loads = min(idle_loads, for_loads)
    queues[memory_unit] += for_loads - idle_loads

    return Waits(
        instructions=(cycles(_INSTRUCTION_STALLS) + idle_short) / total,
        loads=idle_loads / total,
        other=cycles(_OTHER_STALLS) / total,
        queues={unit: queued / total for unit, queued in queues.items() if queued},
        barriers=barriers / (total + barriers),
    )


def guessed_waits(launch: Launch, busy: Utilisation) -> Waits:
    """Return the waits without stall counters: warps queue at the busiest unit while it works, or wait for loads."""
    warps_per_scheduler = (launch.get(ACHIEVED_WARPS) or 32) / SCHEDULERS_PER_SM
    instructions = min(1, busy.get(units.ISSUE, 0) * INSTRUCTION_CYCLES / max(1, warps_per_scheduler))
    unit = busiest(busy)
    queue = min(busy[unit], 1 - instructions)
    return Waits(instructions, 1 - instructions - queue, 0, {unit: queue})


def _idle_share(busy: float) -> float:
    """Return the part of a wait that is no queue, at a unit that is so busy."""
    return sqrt(1 - min(1, busy) ** 2)


def _idle_load_cycles(launch: Launch, trips: float | None) -> float | None:
    """Return the cycles that loads would keep a warp waiting on an idle GPU, for each instruction."""
    instructions = launch.get(INSTRUCTIONS)
    cycles = launch.get(ELAPSED_CYCLES)
    l2_requests = launch.get(memory.L2_REQUESTS[memory.LOAD])
    if not (trips and instructions and cycles and launch.duration_ns) or l2_requests is None:
        return None
    # A trip lasts as long as its slowest load, so every miss may be in a trip of its own.
    hit_rate = (launch.get(memory.L2_LOAD_HIT_RATE) or 0) / 100
    miss_rate = max(0, 1 - hit_rate)  # Errors between passes can take the hit rate past 1.
    to_l2 = min(trips, l2_requests)
    to_dram = min(trips, l2_requests * miss_rate)
    round_trips = to_dram + (to_l2 - to_dram) * L2_HIT_SHARE + (trips - to_l2) * L1_HIT_SHARE
    return round_trips * ROUND_TRIP_NS * cycles / launch.duration_ns / instructions
