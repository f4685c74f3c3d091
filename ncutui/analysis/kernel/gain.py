"""Predicts the time that a fix saves.

A launch lasts at least as long as its busiest unit works, and at least as long as its warps need to get through
their instructions and loads when nothing queues. These overlap imperfectly, so its time is a soft maximum of them.
A fix shrinks the work of some units, or the waits, or adds warps to share them; then the same sum is done again.
Everything here is a fraction of the launch's measured time.
"""

from collections.abc import Iterable, Mapping
from enum import Enum
from math import sqrt
from typing import NamedTuple

from ...metrics.catalogue.launch import ACHIEVED_WARPS, THEORETICAL_WARPS
from ...metrics.catalogue.timing import BUSIEST_SM_ACTIVE_CYCLES, ELAPSED_CYCLES, SM_ACTIVE_CYCLES
from ...model import Launch
from . import units
from .utilisation import Utilisation, busiest
from .waits import Waits

LAUNCH_NS = 3000
"""What even a trivial kernel measures. No fix shortens it."""

UNIT_OVERLAP = 4
LATENCY_OVERLAP = 3
"""The powers of the soft maximum. Warps queue at several units at once more readily than they hide a wait."""

# Units in one group serve the same requests in turn, so only the busiest of them counts.
_GROUPS = {
    **dict.fromkeys((units.DRAM, units.L2, units.ATOMICS), "memory"),
    **dict.fromkeys((units.L1, units.LSU), "L1"),
    **dict.fromkeys((units.ISSUE, units.SM, units.FP32, units.FP64, units.ALU, units.SFU, units.TENSOR), "arithmetic"),
    units.BLOCK_LAUNCH: "launch",
}


class Relief(NamedTuple):
    """What a fix changes. Each number is a factor: the amount after the fix, over the amount now."""

    work: Mapping[str, float] = {}
    """By unit. Those left out keep their work."""
    instructions: float = 1
    loads: float = 1
    """The round trips to memory that a warp waits for."""
    warps: float = 1
    """Those running at one time, over the whole GPU."""
    evens_out: bool = False
    """Whether every SM then gets the same work."""
    barriers: float = 1
    """The time spent at barriers."""


class Doubt(Enum):
    """How far a prediction may be off: the powers of its speedup at the low and the high end of its range."""

    MEASURED = (0.65, 1.6)
    """The work that the fix removes was counted."""
    ASSUMED = (0.55, 1.65)
    """It depends on how the fix is made."""
    GUESSED = (0.2, 1.9)
    """The report lacks the counters that would tell."""


class Gain(NamedTuple):
    pct: float
    reason: str


class RangedGain(Gain):
    """A gain from the model. Rules that unpack a `Gain` still get two values."""

    low_pct: float
    high_pct: float


_NOISE = 0.03
"""Runs of one program differ by this much."""


class TimeModel:
    """The time of one launch, taken apart so that it can be put together again with a fix."""

    def __init__(self, launch: Launch, utilisation: Utilisation, busy: Utilisation, waits: Waits) -> None:
        """`busy` is the utilisation on the busiest SMs. The launch must have a duration."""
        self._duration_ns = launch.duration_ns or 1
        self._utilisation = utilisation
        self._waits = waits
        self._busy = busy
        self._slots_in_use = _slots_in_use(launch)
        throughput = _throughput_time(self._busy)
        # Latency is what the units leave unexplained, but no less than the warps would wait on an idle GPU.
        unexplained = max(0.0, 1 - throughput**LATENCY_OVERLAP) ** (1 / LATENCY_OVERLAP)
        self._latency = max((waits.instructions + waits.loads + waits.other) * self._slots_in_use, unexplained)
        self._time = _soft_maximum([throughput, self._latency], LATENCY_OVERLAP)

    def gain(self, relief: Relief, doubt: Doubt, floor_ns: float) -> RangedGain:
        """Return what a fix gains, which never takes the launch below the floor."""
        busy = self._busy_after(relief)
        latency = self._latency_after(relief, busy)
        time = _soft_maximum([_throughput_time(busy), latency], LATENCY_OVERLAP)
        shrink = min(1, time / self._time)
        likely = self._saved(shrink, floor_ns)
        gain = RangedGain(100 * likely, self._reason(shrink, likely, busy, latency))
        low_power, high_power = doubt.value
        gain.low_pct = 100 * self._saved(min(1, shrink**low_power + _NOISE * shrink), floor_ns)
        gain.high_pct = 100 * self._saved(shrink**high_power * (1 - _NOISE), floor_ns)
        return gain

    def loss(self, relief: Relief, doubt: Doubt) -> RangedGain | None:
        """Return what fewer warps or more work cost, as a gain below 0, or None if they cost nothing.

        At best, fewer warps only shorten the queues, until their own waits are all that is left.
        """
        busy = self._busy_after(relief)
        throughput = _throughput_time(busy)
        worst_latency = self._latency_after(relief, busy)
        on_idle_gpu = self._idle_waits(relief) * self._slots_in_use / relief.warps
        best_latency = min(worst_latency, max(self._latency, on_idle_gpu))
        worst = _soft_maximum([throughput, worst_latency], LATENCY_OVERLAP) / self._time
        best = _soft_maximum([throughput, best_latency], LATENCY_OVERLAP) / self._time
        if worst <= 1 + _NOISE:
            return None
        low_power, high_power = doubt.value
        loss = RangedGain(self._lost_pct(sqrt(best * worst)), "")
        loss.low_pct = self._lost_pct(worst**high_power)
        loss.high_pct = self._lost_pct(best**low_power)
        return loss

    def _lost_pct(self, growth: float) -> float:
        return 100 * min(0, 1 - growth) * max(0, 1 - LAUNCH_NS / self._duration_ns)

    def _busy_after(self, relief: Relief) -> Utilisation:
        busy = dict(self._utilisation if relief.evens_out else self._busy)
        for unit, factor in {units.ISSUE: relief.instructions, units.SM: relief.instructions, **relief.work}.items():
            if unit in busy:
                busy[unit] *= factor
        return busy

    def _idle_waits(self, relief: Relief) -> float:
        waits = self._waits
        return waits.instructions * relief.instructions + waits.loads * relief.loads + waits.other

    def _latency_after(self, relief: Relief, busy: Utilisation) -> float:
        idle = self._idle_waits(relief)
        queued = 0.0
        for unit, share in self._waits.queues.items():
            before = self._busy.get(unit)
            queued += share * min(1, busy[unit] / before) if before else share
        # More warps share every wait but that for atomics, which are served one at a time however many there are.
        serial = self._waits.queues.get(units.ATOMICS, 0) * relief.work.get(units.ATOMICS, 1)
        unshared = serial * (relief.warps - 1)
        on_idle_gpu = idle * self._slots_in_use
        latency = max(on_idle_gpu, self._latency * (idle + queued + unshared))
        spared_at_barriers = self._waits.barriers * (1 - relief.barriers)
        return latency * (1 - spared_at_barriers) / relief.warps

    def _saved(self, shrink: float, floor_ns: float) -> float:
        """Return the share of the time that goes when all but the fixed cost of the launch shrinks by this factor."""
        saved = (1 - shrink) * (1 - LAUNCH_NS / self._duration_ns)
        return max(0.0, min(saved, 1 - floor_ns / self._duration_ns))

    def _reason(self, shrink: float, saved: float, busy: Utilisation, latency: float) -> str:
        if shrink * (self._duration_ns - LAUNCH_NS) < LAUNCH_NS:
            return "then the fixed cost of a launch is most of the time"
        limit = busiest(busy)
        share = min(1, busy[limit] / max(1 - saved, 1e-9))
        if latency > busy[limit]:
            return f"then the limit is latency, with {units.in_words(limit)} at {share:.0%}"
        return f"then the limit is {units.in_words(limit)}, at {share:.0%}"


def on_busy_sms(launch: Launch, utilisation: Utilisation) -> Utilisation:
    """Return the utilisation as the SM that finishes last sees it."""
    balance = sm_balance(launch)
    return {unit: min(1, busy if unit in units.SHARED_UNITS else busy / balance) for unit, busy in utilisation.items()}


def sm_balance(launch: Launch) -> float:
    """Return the average SM's active time as a fraction of the busiest SM's, or 1 if it was not measured."""
    average = launch.get(SM_ACTIVE_CYCLES)
    longest = launch.get(BUSIEST_SM_ACTIVE_CYCLES) or launch.get(ELAPSED_CYCLES)
    if not average or not longest:
        return 1
    return min(1, average / longest)


def _slots_in_use(launch: Launch) -> float:
    achieved = launch.get(ACHIEVED_WARPS)
    possible = launch.get(THEORETICAL_WARPS)
    if not achieved or not possible:
        return 1
    return min(1, achieved / possible)


def _throughput_time(busy: Utilisation) -> float:
    busiest_of_group: dict[str, float] = {}
    for unit, share in busy.items():
        group = _GROUPS[unit]
        if share > busiest_of_group.get(group, 0):
            busiest_of_group[group] = share
    return _soft_maximum(busiest_of_group.values(), UNIT_OVERLAP)


def _soft_maximum(times: Iterable[float], power: float) -> float:
    total: float = sum([time**power for time in times]) ** (1 / power)
    return total
