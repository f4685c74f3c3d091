"""The time of all chosen launches of two runs, whichever kernels pair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...model import Report
from ..summary.rows import LaunchRow
from ..summary.summary import Summary
from .pairs import Pair, TimeChange
from .timing import Timing, measured_time

Repeats = list[Report]
"""Reports of the same program."""


@dataclass(frozen=True)
class Totals(TimeChange):
    """Each side's time for one run. Repeated runs count as their mean, and reports of other programs add up."""

    old_times: Mapping[str, float]
    """Each kernel's part of that time, by its full name."""
    new_times: Mapping[str, float]
    has_repeats: bool

    def added_by(self, pair: Pair) -> float:
        """Return how much of the change is one kernel's."""
        old = self.old_times.get(pair.before.full_name, 0) if pair.before else 0
        new = self.new_times.get(pair.after.full_name, 0) if pair.after else 0
        return new - old


def totals_of(before: Summary, after: Summary) -> Totals:
    old_programs = _programs(before)
    new_programs = _programs(after)
    has_as_many_reports = len(before.reports) == len(after.reports)
    if has_as_many_reports and len(old_programs) != len(new_programs):
        # One side's mean must not stand against the other's sum.
        old_programs = [[report] for report in before.reports]
        new_programs = [[report] for report in after.reports]
    old, old_times = _total(before.rows, old_programs)
    new, new_times = _total(after.rows, new_programs)
    has_repeats = any(len(repeats) > 1 for repeats in old_programs + new_programs)
    return Totals(old, new, old_times, new_times, has_repeats)


def runs_that_ended_early(run: Summary) -> Iterator[str]:
    """Yield a sentence for each report whose launches are just the first of another's. It would skew the total."""
    kernels: defaultdict[Report, list[str]] = defaultdict(list)
    for row in run.all_rows:
        kernels[row.report].append(row.full_name)
    longest_first = sorted(kernels, key=lambda report: -len(kernels[report]))
    for report, names in kernels.items():
        for longer in longest_first:
            if len(kernels[longer]) <= len(names):
                break
            if longer.rank == report.rank and kernels[longer][: len(names)] == names:
                yield f"{report.name} seems to have ended early, after {len(names):,} of the launches of {longer.name}"
                break


def is_start_of(run: Summary, other: Summary) -> bool:
    """Return whether a run's launches are just the first of another's, as after a stop or a lost link."""
    names, others = ([row.full_name for row in each.all_rows] for each in (run, other))
    return 0 < len(names) < len(others) and others[: len(names)] == names


def _programs(run: Summary) -> list[Repeats]:
    """Return the reports in groups that share most of their kernels. A library may choose a few others in each run."""
    kernels: defaultdict[Report, set[str]] = defaultdict(set)
    for row in run.all_rows:
        kernels[row.report].add(row.full_name)
    programs: list[Repeats] = []
    for report, names in kernels.items():
        for repeats in programs:
            known = kernels[repeats[0]]
            if len(names & known) > len(names | known) / 2:
                repeats.append(report)
                break
        else:
            programs.append([report])
    return programs


def _total(rows: Iterable[LaunchRow], programs: list[Repeats]) -> tuple[Timing, dict[str, float]]:
    """Return the time of one run of each program, and each kernel's part of it."""
    runs_of = {report: len(repeats) for repeats in programs for report in repeats}
    by_kernel: defaultdict[str, float] = defaultdict(float)
    by_report: defaultdict[Report, float] = defaultdict(float)
    launches = 0
    untimed = 0
    for row in rows:
        time = measured_time(row)
        launches += row.launches
        if time is None:
            untimed += row.launches
        else:
            by_kernel[row.full_name] += time / runs_of[row.report]
            by_report[row.report] += time

    units = {report.time_unit for report in by_report}
    if len(units) != 1:
        return Timing(launches, untimed=untimed), {}
    runs = by_report if len(programs) == 1 else {}
    total = Timing(launches, sum(by_kernel.values()), units.pop(), untimed=untimed, runs=runs)
    return total, by_kernel
