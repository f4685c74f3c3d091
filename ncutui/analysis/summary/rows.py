"""A small row for each launch and each kernel: all that stays in memory of a report."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter, mul
from typing import NamedTuple

from ...metrics.catalogue.compute import COMPUTE_THROUGHPUT
from ...metrics.catalogue.memory import MEMORY_THROUGHPUT
from ...model import Launch, Report, Severity
from ...model.call import Call
from ...model.launch import Shape, Workload
from ..engine.assessment import Assessment
from ..engine.sequence_rules import Advice
from ..kernel.arithmetic import ratio
from ..kernel.nvtx_calls import call_of
from ..kernel.owner import USER, owner_of_launch
from ..sequence.roles import Role, role_of
from ..sequence.work import work_of

LaunchKey = tuple[Report, int]

grid_and_block = attrgetter("grid", "block")
"""Gives a row's shape. Launches of one kernel at one shape are taken to do the same work."""

_TERA_PER_NS = 1e-3
"""One a nanosecond, in millions of millions a second."""


class LaunchRow(NamedTuple):
    report: Report
    id: int
    full_name: str
    launches: int
    duration_ns: float | None
    speedup_pct: float | None
    likely_gain_pct: float | None
    compute_pct: float | None
    memory_pct: float | None
    verdict: str
    severity: Severity
    grid: Shape | None
    block: Shape | None
    ranges: tuple[str, ...]
    gains: tuple[tuple[str, float], ...]
    """The title and likely gain of each finding that has one."""
    lacks_metrics: bool
    """Whether a rule could not run on it."""
    is_analysed: bool = False
    """Whether it has the counters that rules need. If they found nothing, there is nothing to gain."""
    likely_range_pct: tuple[float, float] | None = None
    floor_ns: float | None = None
    floor_reason: str = ""
    call: Call | None = None
    owner: str = USER
    bytes: float | None = None
    flops: float | None = None
    kind: Workload = "kernel"
    pid: int | None = None
    device: int | None = None
    stream: int | None = None
    counters: "LaunchRow | None" = None
    """For a launch of a trace, the one like it in a report by ncu."""
    role: Role = Role.OTHER
    advice: tuple[Advice, ...] = ()
    """What sequence rules say of it, once its report has been read to the end."""

    @property
    def operator(self) -> str:
        return self.call.operator if self.call else ""

    @property
    def rank(self) -> int | None:
        return self.report.rank_of(self.id)

    @property
    def gb_per_s(self) -> float | None:
        return ratio(self.bytes, self.duration_ns)

    @property
    def tflop_per_s(self) -> float | None:
        return ratio(self.flops, self.duration_ns, _TERA_PER_NS)

    @property
    def saved_ns(self) -> float:
        """The most that one of its findings saves, in it and in any other launches that share the finding."""
        own = (self.duration_ns or 0) * (self.likely_gain_pct or 0) / 100
        return max([own, *[advice.saved_ns for advice in self.advice]])

    @property
    def key(self) -> LaunchKey:
        """The same for every row that is made of this launch, as when the rules are reloaded."""
        return self.report, self.id

    @property
    def measured_in(self) -> Report:
        """The report that holds its metrics and its code."""
        return self.counters.report if self.counters else self.report

    def launch(self) -> Launch:
        """Decode its launch from the report. With `counters` that is ncu's, called from where the trace's was."""
        launch = self.report.launch(self.id)
        if not self.counters:
            return launch
        return replace(self.counters.launch(), call=launch.call, ranges=launch.ranges, stack=launch.stack)


class KernelRow(NamedTuple):
    """Launches of one full name, operator or range. Percentages are means weighted by duration."""

    kernel: str
    full_name: str
    rows: tuple[LaunchRow, ...]
    launches: int
    duration_ns: float | None
    speedup_pct: float | None
    likely_gain_pct: float | None
    compute_pct: float | None
    memory_pct: float | None
    severity: Severity
    longest: LaunchRow

    @property
    def verdict(self) -> str:
        return self.longest.verdict

    @property
    def operator(self) -> str:
        """The operator that most of its time is spent for. Several may share a kernel."""
        return self._commonest(attrgetter("operator"))

    @property
    def owner(self) -> str:
        return self._commonest(attrgetter("owner"))

    @property
    def gb_per_s(self) -> float | None:
        return self._mean_rate(attrgetter("gb_per_s"))

    @property
    def tflop_per_s(self) -> float | None:
        return self._mean_rate(attrgetter("tflop_per_s"))

    def _commonest(self, read: Callable[[LaunchRow], str]) -> str:
        times: defaultdict[str, float] = defaultdict(float)
        for row in self.rows:
            times[read(row)] += row.duration_ns or 0
        return max(times, key=times.__getitem__)

    def _mean_rate(self, read: Callable[[LaunchRow], float | None]) -> float | None:
        """Return the rate over the launches that have one, unless they are too few to speak for the rest."""
        rates = list(map(read, self.rows))
        durations = [row.duration_ns or 0 for row in self.rows]
        rated_ns = sum([duration for rate, duration in zip(rates, durations, strict=True) if rate is not None])
        return _weighted_mean(rates, durations) if rated_ns >= sum(durations) / 2 else None

    @property
    def floor_ns(self) -> float | None:
        """The least time that all its launches need, if that is known for each."""
        floors = [row.floor_ns for row in self.rows if row.floor_ns is not None]
        return sum(floors) if len(floors) == len(self.rows) else None

    @property
    def floor_reason(self) -> str:
        return self.longest.floor_reason

    @property
    def likely_range_pct(self) -> tuple[float, float] | None:
        ranges = [row.likely_range_pct for row in self.rows]
        durations = [row.duration_ns or 0 for row in self.rows]
        low = _mean_gain([each and each[0] for each in ranges], self.rows, durations)
        high = _mean_gain([each and each[1] for each in ranges], self.rows, durations)
        return None if low is None or high is None else (low, high)

    @property
    def most_promising(self) -> LaunchRow:
        """The launch whose fix would save most time, or without any likely gain the longest."""
        if not self.likely_gain_pct:
            return self.longest
        return max(self.rows, key=lambda row: (row.duration_ns or 0) * (row.likely_gain_pct or 0))


def launch_row(report: Report, assessment: Assessment) -> LaunchRow:
    launch = assessment.launch
    potential = assessment.potential()
    gains = [(finding.title, finding.likely_gain_pct) for finding in assessment.own if finding.likely_gain_pct]
    call = call_of(launch)
    owner = assessment.owner or owner_of_launch(report, launch)
    role = role_of(launch.full_name, owner, launch.kind)
    work = work_of(launch, call, role)
    return LaunchRow(
        report=report,
        id=launch.id,
        full_name=sys.intern(launch.full_name),  # Names reach 10 KiB, so rows share one copy.
        launches=launch.count,
        duration_ns=launch.duration_ns,
        speedup_pct=potential.speedup_pct,
        likely_gain_pct=potential.likely_gain_pct,
        compute_pct=launch.get(COMPUTE_THROUGHPUT),
        memory_pct=launch.get(MEMORY_THROUGHPUT),
        verdict=sys.intern(assessment.verdict),  # Few differ, and they sort sooner for being shared.
        severity=potential.severity,
        grid=launch.grid,
        block=launch.block,
        ranges=launch.ranges,
        gains=tuple(gains),
        lacks_metrics=bool(assessment.skipped),
        is_analysed=assessment.is_modelled,
        likely_range_pct=potential.likely_range_pct,
        floor_ns=assessment.floor_ns,
        floor_reason=assessment.floor.reason if assessment.floor else "",
        call=call,
        owner=owner,
        bytes=work.bytes,
        flops=work.flops,
        kind=launch.kind,
        pid=launch.process.pid or None,
        device=launch.device_index,
        stream=launch.stream,
        role=role,
    )


def kernel_rows(rows: Iterable[LaunchRow], names: Mapping[str, str]) -> list[KernelRow]:
    """Return a row for each kernel, the longest in total first."""
    groups: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    for row in rows:
        groups[row.full_name].append(row)
    return longest_first(group_row(names[full_name], full_name, group) for full_name, group in groups.items())


def longest_first(groups: Iterable[KernelRow]) -> list[KernelRow]:
    return sorted(groups, key=lambda group: (group.duration_ns is None, -(group.duration_ns or 0)))


def total_time(rows: Iterable[LaunchRow | KernelRow]) -> float | None:
    """Return the sum of the durations that are known, or None if none is."""
    durations = [row.duration_ns for row in rows if row.duration_ns is not None]
    return sum(durations) if durations else None


def time_per_launch(row: LaunchRow | KernelRow) -> float | None:
    if row.duration_ns is None:
        return None
    return row.duration_ns / max(1, row.launches)


def group_row(name: str, full_name: str, rows: Sequence[LaunchRow]) -> KernelRow:
    durations = [row.duration_ns or 0 for row in rows]
    return KernelRow(
        kernel=name,
        full_name=full_name,
        rows=tuple(rows),
        launches=sum([row.launches for row in rows]),
        duration_ns=total_time(rows),
        speedup_pct=_mean_gain([row.speedup_pct for row in rows], rows, durations),
        likely_gain_pct=_mean_gain([row.likely_gain_pct for row in rows], rows, durations),
        compute_pct=_weighted_mean([row.compute_pct for row in rows], durations),
        memory_pct=_weighted_mean([row.memory_pct for row in rows], durations),
        severity=max([row.severity for row in rows]),
        longest=rows[durations.index(max(durations))],
    )


def _mean_gain(gains: Sequence[float | None], rows: Sequence[LaunchRow], durations: Sequence[float]) -> float | None:
    """Return the mean gain, in which a launch that was analysed and has none counts as 0."""
    if gains.count(None) in (0, len(gains)):
        return _weighted_mean(gains, durations)
    was_advised = any(row.advice for row in rows)  # Sequence rules look at every launch.
    pairs = zip(gains, rows, strict=True)
    counted = [0 if gain is None and (row.is_analysed or was_advised) else gain for gain, row in pairs]
    return _weighted_mean(counted, durations)


def _weighted_mean(values: Sequence[float | None], weights: Sequence[float]) -> float | None:
    """Return the mean of the values that are known. Where none of them has weight, all weigh the same."""
    known = [value for value in values if value is not None]
    if not known:
        return None
    if len(known) < len(values):
        weights = [weight for value, weight in zip(values, weights, strict=True) if value is not None]
    total_weight = sum(weights)
    if len(known) == 1 or not total_weight:
        return sum(known) / len(known)
    return sum(map(mul, known, weights)) / total_weight
