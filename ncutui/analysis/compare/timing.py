"""The time of a group of launches. It is per launch, so that profiling more of them does not look slower."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...metrics.catalogue.timing import PROTON_CYCLES
from ..summary.rows import LaunchRow


class Timing(NamedTuple):
    launches: int = 0
    time: float | None = None
    """The mean over the launches that have one."""
    unit: str = "ns"
    """`cycle` in an instrumented Proton profile."""
    spread_pct: float | None = None
    """The standard deviation between launches of one shape, if there are several."""
    untimed: int = 0

    @property
    def ns(self) -> float | None:
        return self.time if self.unit == "ns" else None

    @property
    def cycles(self) -> float | None:
        return self.time if self.unit == "cycle" else None


def timing_of(rows: Sequence[LaunchRow]) -> Timing:
    if not rows:
        return Timing()
    unit = rows[0].report.time_unit
    launches = sum([row.launches for row in rows])
    totals = []
    timed_launches = 0
    for row in rows:
        total = _total_time(row)
        if total and row.launches and row.report.time_unit == unit:
            totals.append(total)
            timed_launches += row.launches
    if not totals:
        return Timing(launches, unit=unit, untimed=launches)
    mean = math.fsum(totals) / timed_launches
    spread = None
    if len(totals) == timed_launches > 1:  # A row that adds up several launches hides how they differ.
        deviations = [total / mean - 1 for total in totals]
        spread = 100 * math.hypot(*deviations) / math.sqrt(timed_launches - 1)
    return Timing(launches, mean, unit, spread, launches - timed_launches)


def blend(parts: Sequence[Timing], weights: Sequence[int], everything: Sequence[Timing]) -> Timing:
    """Return a kernel's timing: the weighted mean of some shapes' times, with the launches of all its shapes."""
    if len(everything) == 1:
        return everything[0]
    times = [(part.time, weight) for part, weight in zip(parts, weights, strict=True)]
    spreads = [(part.spread_pct, (part.time or 0) * part.launches) for part in parts]
    return Timing(
        launches=sum(part.launches for part in everything),
        time=_weighted_mean(times),
        unit=parts[0].unit,
        spread_pct=_weighted_mean(spreads),
        untimed=sum(part.untimed for part in everything),
    )


def median_launch(rows: Sequence[LaunchRow]) -> LaunchRow:
    timed = [row for row in rows if _total_time(row)] or rows
    in_order = sorted(timed, key=lambda row: (_total_time(row) or 0) / max(row.launches, 1))
    return in_order[(len(in_order) - 1) // 2]


def _total_time(row: LaunchRow) -> float | None:
    total = row.duration_ns
    if row.report.time_unit == "cycle":  # Only profiles that are held in memory count cycles, so this reads no file.
        total = row.launch().get(PROTON_CYCLES)
    return total if total and total > 0 else None


def _weighted_mean(values: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in values if value is not None and weight]
    if not known:
        return None
    return math.fsum(value * weight for value, weight in known) / sum(weight for _, weight in known)
