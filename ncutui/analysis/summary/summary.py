"""One run of a program, as far as it has been read: its reports, and a row for each launch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...model import Contents, Report
from .groups import operator_rows
from .rows import KernelRow, LaunchRow, kernel_rows, total_time
from .step import Step


@dataclass(frozen=True, eq=False)
class Summary:
    reports: tuple[Report, ...] = ()
    all_rows: tuple[LaunchRow, ...] = ()
    rows: tuple[LaunchRow, ...] = ()
    """Those that pass the filter."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Short names by full name."""
    launches: int = 0
    """How many there are in all. A row may stand for several."""
    total_ns: float | None = None
    """The time of all launches, whichever are chosen."""
    errors: tuple[str, ...] = ()
    """Why some of the files that were asked for are missing."""
    warnings: tuple[str, ...] = ()
    """What was wrong with the reports, or with a rule."""
    progress: float = 1.0
    """How much of the files has been read, from 0 to 1."""
    steps: tuple[Step, ...] = ()
    """Where the time went in each trace that tells, whichever launches are chosen."""
    joined: tuple[Report, ...] = ()
    """Further reports, by ncu, that only lend their counters to the launches of a trace."""
    unfiltered: "Summary | None" = None
    """The run that its rows were chosen from, if they were."""

    @classmethod
    def of(cls, reports: Sequence[Report], rows: Sequence[LaunchRow], names: Mapping[str, str]) -> "Summary":
        all_rows = tuple(rows)
        launches = sum([row.launches for row in all_rows])
        return cls(tuple(reports), all_rows, all_rows, names, launches, total_time(all_rows))

    def selecting(self, rows: Sequence[LaunchRow]) -> "Summary":
        """Return the same run with these rows chosen."""
        return replace(self, rows=tuple(rows), unfiltered=self.whole)

    @property
    def whole(self) -> "Summary":
        """The run with all its rows. What is worked out from it is kept while filters come and go."""
        return self.unfiltered or self

    @cached_property
    def kernels(self) -> list[KernelRow]:
        """The kernels of the chosen rows."""
        return kernel_rows(self.rows, self.names)

    @cached_property
    def kernels_by_name(self) -> dict[str, KernelRow]:
        """The same, by their full names."""
        return {kernel.full_name: kernel for kernel in self.kernels}

    @cached_property
    def operators(self) -> list[KernelRow]:
        """The operators of the chosen rows."""
        return operator_rows(self.rows)

    @cached_property
    def has_operators(self) -> bool:
        if self.unfiltered:
            return self.unfiltered.has_operators
        return any(row.call for row in self.all_rows)

    @cached_property
    def has_several_ranks(self) -> bool:
        return len({rank for _, rank in self._reports_and_ranks} - {None}) > 1

    @cached_property
    def is_one_job(self) -> bool:
        """Whether it is several ranks and nothing else, each in just one report."""
        ranks = [rank for _, rank in self._reports_and_ranks]
        return self.has_several_ranks and None not in ranks and len(set(ranks)) == len(ranks)

    @cached_property
    def _reports_and_ranks(self) -> set[tuple[Report, int | None]]:
        if self.unfiltered:
            return self.unfiltered._reports_and_ranks
        # A process has one rank, so its last launch is enough to ask. In a log, though, containers may share a PID.
        samples = {(row.report, row.pid): row for row in self.all_rows}
        return {(row.report, row.rank) for row in (*self.all_rows[:1], *samples.values())}

    @property
    def all_kernels(self) -> list[KernelRow]:
        return self.whole.kernels

    @property
    def is_filtered(self) -> bool:
        return len(self.rows) < len(self.all_rows)

    def has(self, contents: Contents) -> bool:
        """Return whether any of its reports has these contents."""
        return any(contents in report.contents for report in self.reports)
