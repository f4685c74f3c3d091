"""The time of a group of launches. It is per launch, so that profiling more of them does not look slower."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...metrics.catalogue.timing import PROTON_CYCLES
from ...model import Report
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
    runs: Mapping[Report, float] = {}
    """The same time in each report alone."""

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
    report_times: defaultdict[Report, float] = defaultdict(float)
    report_launches: Counter[Report] = Counter()
    for row in rows:
        total = measured_time(row)
        if total and row.launches and row.report.time_unit == unit:
            totals.append(total)
            report_times[row.report] += total
            report_launches[row.report] += row.launches
    if not totals:
        return Timing(launches, unit=unit, untimed=launches)
    timed_launches = report_launches.total()
    mean = math.fsum(totals) / timed_launches
    spread = None
    if len(totals) == timed_launches > 1:  # A row that adds up several launches hides how they differ.
        deviations = [total / mean - 1 for total in totals]
        spread = 100 * math.hypot(*deviations) / math.sqrt(timed_launches - 1)
    runs = {report: time / report_launches[report] for report, time in report_times.items()}
    return Timing(launches, mean, unit, spread, launches - timed_launches, runs)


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
        runs=_blended_runs(parts, weights),
    )


def median_launch(rows: Sequence[LaunchRow]) -> LaunchRow:
    timed = [row for row in rows if measured_time(row)] or rows
    in_order = sorted(timed, key=lambda row: (measured_time(row) or 0) / max(row.launches, 1))
    return in_order[(len(in_order) - 1) // 2]


def measured_time(row: LaunchRow) -> float | None:
    """Return the time of all that a row stands for, in its report's unit, or None if it was not measured."""
    total = row.duration_ns
    if row.report.time_unit == "cycle":  # Only profiles that are held in memory count cycles, so this reads no file.
        total = row.launch().get(PROTON_CYCLES)
    return total if total and total > 0 else None


def _blended_runs(parts: Sequence[Timing], weights: Sequence[int]) -> dict[Report, float]:
    """Return the weighted mean of the shapes' times in each report that has all of them."""
    runs = {}
    for report in parts[0].runs:
        times = [part.runs.get(report) for part in parts]
        mean = _weighted_mean(zip(times, weights, strict=True))
        if mean and None not in times:
            runs[report] = mean
    return runs


def _weighted_mean(values: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight) for value, weight in values if value is not None and weight]
    if not known:
        return None
    return math.fsum(value * weight for value, weight in known) / sum(weight for _, weight in known)
