"""A small row for each launch and each kernel: all that stays in memory of a report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter, mul
from typing import NamedTuple

from ...model import Report, Severity
from ...model.launch import Shape
from ..engine.assessment import Assessment
from ..kernel.utilisation import COMPUTE_THROUGHPUT, MEMORY_THROUGHPUT
from ..rule import WORTH_FIXING_PCT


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


class KernelRow(NamedTuple):
    """Launches of one full name. Percentages are means weighted by duration, over the launches that have one."""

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
    def most_promising(self) -> LaunchRow:
        """The launch whose fix would save most time, or without any likely gain the longest."""
        if not self.likely_gain_pct:
            return self.longest
        return max(self.rows, key=lambda row: (row.duration_ns or 0) * (row.likely_gain_pct or 0))


class Fix(NamedTuple):
    """One finding across a kernel's launches."""

    kernel: str
    title: str
    saved_ns: float
    likely_gain_pct: float
    best: LaunchRow
    """The launch where it saves most."""


def launch_row(report: Report, assessment: Assessment, full_name: str) -> LaunchRow:
    launch, outlook = assessment.launch, assessment.outlook()
    return LaunchRow(
        report,
        launch.id,
        full_name,
        launch.count,
        launch.duration_ns,
        outlook.speedup_pct,
        outlook.likely_gain_pct,
        launch.metrics.number(COMPUTE_THROUGHPUT),
        launch.metrics.number(MEMORY_THROUGHPUT),
        assessment.verdict,
        outlook.severity,
        launch.grid,
        launch.block,
        launch.ranges,
        tuple([(found.title, found.likely_gain_pct) for found in assessment.own if found.likely_gain_pct]),
        bool(assessment.skipped),
    )


def kernel_rows(rows: Iterable[LaunchRow], names: Mapping[str, str]) -> list[KernelRow]:
    """By total time, longest first."""
    groups: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    for row in rows:
        groups[row.full_name].append(row)
    kernels = [_kernel_row(names[full_name], group) for full_name, group in groups.items()]
    return sorted(kernels, key=lambda kernel: (kernel.duration_ns is None, -(kernel.duration_ns or 0)))


def total_time(rows: Iterable[LaunchRow | KernelRow]) -> float | None:
    durations = [row.duration_ns for row in rows if row.duration_ns is not None]
    return sum(durations) if durations else None


def best_fixes(kernels: Iterable[KernelRow], count: int = 3) -> list[Fix]:
    """The fixes that would save most time, one a kernel, as a kernel's findings overlap."""
    fixes = [fix for kernel in kernels if (fix := _best_fix(kernel)) and fix.likely_gain_pct >= WORTH_FIXING_PCT]
    return sorted(fixes, key=attrgetter("saved_ns"), reverse=True)[:count]


def _kernel_row(name: str, rows: Sequence[LaunchRow]) -> KernelRow:
    weights = [row.duration_ns or 0 for row in rows]
    return KernelRow(
        kernel=name,
        full_name=rows[0].full_name,
        rows=tuple(rows),
        launches=sum([row.launches for row in rows]),
        duration_ns=total_time(rows),
        speedup_pct=_mean([row.speedup_pct for row in rows], weights),
        likely_gain_pct=_mean([row.likely_gain_pct for row in rows], weights),
        compute_pct=_mean([row.compute_pct for row in rows], weights),
        memory_pct=_mean([row.memory_pct for row in rows], weights),
        severity=max([row.severity for row in rows]),
        longest=rows[weights.index(max(weights))],
    )


def _mean(values: Sequence[float | None], weights: Sequence[float]) -> float | None:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        weights = [weight for value, weight in zip(values, weights, strict=True) if value is not None]
    if len(known) > 1 and (total := sum(weights)):
        return sum(map(mul, known, weights)) / total
    return sum(known) / len(known) if known else None


def _best_fix(kernel: KernelRow) -> Fix | None:
    savings: defaultdict[str, list[tuple[float, LaunchRow]]] = defaultdict(list)
    for row in kernel.rows:
        for title, gain in row.gains:
            savings[title].append(((row.duration_ns or 0) * gain / 100, row))
    totals = {title: sum([saved for saved, _ in found]) for title, found in savings.items()}
    if not totals or not kernel.duration_ns:
        return None
    title = max(totals, key=totals.__getitem__)
    _, best = max(savings[title], key=lambda pair: pair[0])
    return Fix(kernel.kernel, title, totals[title], 100 * totals[title] / kernel.duration_ns, best)
