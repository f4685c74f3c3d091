"""Predicts the time that a fix saves.

A launch lasts at least as long as its busiest unit works, and at least as long as its warps need to get through
their instructions and loads when nothing queues. The two overlap imperfectly, which is modelled as

    time = hypot(busiest unit, latency)

A fix shrinks the work of some units, or adds warps to share the latency; then the same sum is done again.
Everything here is a fraction of the launch's measured time.
"""

from collections.abc import Mapping
from math import hypot, sqrt
from typing import NamedTuple

from ...metrics.catalogue.compute import INSTRUCTIONS
from ...metrics.catalogue.launch import ACHIEVED_WARPS, THEORETICAL_WARPS
from ...metrics.catalogue.memory import GLOBAL, L1_REQUESTS, LOAD, LOCAL
from ...metrics.catalogue.timing import BUSIEST_SM_ACTIVE_CYCLES, ELAPSED_CYCLES, SM_ACTIVE_CYCLES
from ...model import Launch
from . import units
from .shape import block_count, block_size
from .stalls import stall_cycles
from .utilisation import Utilisation, busiest

LAUNCH_NS = 3000
"""What even a trivial kernel measures. No fix shortens it."""
ROUND_TRIP_NS = 400
"""Of one load from idle DRAM."""
INSTRUCTION_CYCLES = 5
"""From one instruction of a warp to the next that depends on it."""
UNROLLED_LOADS = 4
"""So few loads may each wait for the one before. More mean a loop, which the compiler unrolls to overlap them."""

GLOBAL_LOADS = L1_REQUESTS[GLOBAL, LOAD]
LOCAL_LOADS = L1_REQUESTS[LOCAL, LOAD]
_FOLLOWS_INSTRUCTIONS = (units.ISSUE, units.SM)
_STALL_KINDS = {
    "instructions": ("selected", "wait", "branch_resolving", "no_instruction"),
    "math_queue": ("math_pipe_throttle", "not_selected", "dispatch_stall"),
    "l1_queue": ("mio_throttle", "short_scoreboard"),
    "memory_queue": ("lg_throttle", "tex_throttle", "drain"),
    "other": ("imc_miss", "membar", "sleeping", "gmma", "misc"),
}  # Barriers are left out: that is waiting for other warps, which shrinks as their time does.


class Relief(NamedTuple):
    """What a fix changes. Each number is a factor: the amount after the fix, over the amount now."""

    work: Mapping[str, float] = {}
    """By unit. Those left out keep their work."""
    instructions: float = 1
    loads: float = 1
    warps: float = 1
    """Running at one time, over the whole GPU."""
    evens_out: bool = False
    """Whether every SM then gets the same work."""


class Gain(NamedTuple):
    pct: float
    reason: str


class _Waits(NamedTuple):
    """Where a warp's time goes. The first three would remain on an idle GPU; the queues would not."""

    instructions: float
    loads: float
    other: float
    math_queue: float
    l1_queue: float
    memory_queue: float


def likely_gain(launch: Launch, utilisation: Utilisation, relief: Relief) -> Gain | None:
    """None if the report does not say how busy the units were."""
    duration = launch.duration_ns
    if not utilisation or not duration:
        return None
    spread = _spread(launch)
    before = _on_busy_sms(utilisation, spread)
    factors = dict.fromkeys(_FOLLOWS_INSTRUCTIONS, relief.instructions) | dict(relief.work)
    after = {unit: busy * factors.get(unit, 1) for unit, busy in (utilisation if relief.evens_out else before).items()}
    latency_before, latency_after = _latencies(launch, before, after, relief)

    limit = busiest(after)
    shrink = min(1, hypot(after[limit], latency_after) / hypot(max(before.values()), latency_before))
    saved = (1 - shrink) * max(0, 1 - LAUNCH_NS / duration)
    busy = min(1, after[limit] / max(1 - saved, 1e-9))
    if shrink * (duration - LAUNCH_NS) < LAUNCH_NS:
        reason = "then the fixed cost of a launch is most of the time"
    elif latency_after > after[limit]:
        reason = f"then latency limits, with {limit} at {busy:.0%}"
    else:
        reason = f"then {limit} limits, at {busy:.0%}"
    return Gain(100 * saved, reason)


def _spread(launch: Launch) -> float:
    """How long the average SM is active, against the one that is active longest."""
    average = launch.get(SM_ACTIVE_CYCLES)
    longest = launch.get(BUSIEST_SM_ACTIVE_CYCLES) or launch.get(ELAPSED_CYCLES)
    return min(1, average / longest) if average and longest else 1


def _on_busy_sms(utilisation: Utilisation, spread: float) -> Utilisation:
    return {unit: min(1, busy if unit in units.SHARED_UNITS else busy / spread) for unit, busy in utilisation.items()}


def _latencies(launch: Launch, before: Utilisation, after: Utilisation, relief: Relief) -> tuple[float, float]:
    """Latency is what the busiest unit leaves unexplained, but no less than the warps would wait on an idle GPU."""
    top = max(before.values())
    waits = _measured_waits(launch, before) or _guessed_waits(launch, before)
    in_use = _slots_in_use(launch)
    idle_before = waits.instructions + waits.loads + waits.other
    idle_after = waits.instructions * relief.instructions + waits.loads * relief.loads + waits.other
    math_units = [unit for unit in before if unit in units.PIPES or unit == units.SM]
    queues_after = (
        waits.math_queue * _relief_of(math_units, before, after)
        + waits.l1_queue * relief.work.get(units.L1, 1)
        + waits.memory_queue * _relief_of([unit for unit in before if unit in units.MEMORY_UNITS], before, after)
    )
    latency = max(idle_before * in_use, sqrt(1 - top**2))
    return latency, max(idle_after * in_use, latency * (idle_after + queues_after)) / relief.warps


def _relief_of(group: list[str], before: Utilisation, after: Utilisation) -> float:
    """A queue forms at the busiest unit of its group, and shrinks with that unit's work."""
    unit = max(group, key=before.__getitem__)
    return min(1, after[unit] / before[unit]) if before[unit] else 1


def _slots_in_use(launch: Launch) -> float:
    achieved, possible = launch.get(ACHIEVED_WARPS), launch.get(THEORETICAL_WARPS)
    return min(1, achieved / possible) if achieved and possible else 1


def _measured_waits(launch: Launch, utilisation: Utilisation) -> _Waits | None:
    stalls = stall_cycles(launch)
    cycles = {kind: sum([stalls.get(reason, 0) for reason in reasons]) for kind, reasons in _STALL_KINDS.items()}
    for_loads = stalls.get("long_scoreboard", 0)
    total = sum(cycles.values()) + for_loads
    if not total or "long_scoreboard" not in stalls:
        return None
    cycles["loads"] = _unqueued(launch, utilisation, for_loads)
    cycles["memory_queue"] += for_loads - cycles["loads"]
    return _Waits(**{kind: part / total for kind, part in cycles.items()})


def _unqueued(launch: Launch, utilisation: Utilisation, waited: float) -> float:
    """Of the cycles that each instruction waits for loads, those that idle memory would still take."""
    number = launch.get
    estimate = waited * sqrt(1 - max([utilisation.get(unit, 0) for unit in units.MEMORY_UNITS]) ** 2)
    loads = (number(GLOBAL_LOADS) or 0) + (number(LOCAL_LOADS) or 0)
    instructions, cycles, duration = number(INSTRUCTIONS), number(ELAPSED_CYCLES), launch.duration_ns
    if not (loads and instructions and cycles and duration):
        return estimate
    trip = ROUND_TRIP_NS * cycles / duration / instructions
    warps = block_count(launch) * block_size(launch) / 32
    return min(waited, loads * trip, max(estimate, UNROLLED_LOADS * warps * trip))


def _guessed_waits(launch: Launch, utilisation: Utilisation) -> _Waits:
    """Without stall counters: warps queue at the busiest unit for as long as it works, and otherwise wait for loads."""
    per_scheduler = (launch.get(ACHIEVED_WARPS) or 32) / 4
    instructions = min(1, utilisation.get(units.ISSUE, 0) * INSTRUCTION_CYCLES / max(1, per_scheduler))
    unit = busiest(utilisation)
    queue = min(utilisation[unit], 1 - instructions)
    math, memory = (0, queue) if unit in units.MEMORY_UNITS else (queue, 0)
    return _Waits(instructions, 1 - instructions - queue, 0, math, 0, memory)
