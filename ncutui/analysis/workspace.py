"""The reports that are open together, and what has been worked out about them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..code.disassembler import Disassembler, Disassembly
from ..model import Launch, Report
from .assessment import Assessment
from .names import short_names
from .overview import KernelRow, LaunchRow, kernel_rows, launch_row
from .rulebook import RuleBook

if TYPE_CHECKING:
    from ..code.listing import Listing


class Workspace:
    """One thread may `read` while others look: `rows` only ever grows."""

    def __init__(
        self, reports: Iterable[Report] = (), rules: RuleBook | None = None, disassembler: Disassembler | None = None
    ) -> None:
        self.reports = list(reports)
        self.rules = rules or RuleBook()
        self.disassembler = disassembler or Disassembler()
        self.source_dirs: Sequence[str] = ()
        """Where to look for source files that a report does not embed."""
        self.rows: list[LaunchRow] = []
        self._next_ids: dict[Report, int] = {}
        self._full_names: dict[str, str] = {}
        self._short_names: dict[str, str] = {}
        self._columns: dict[str, dict[tuple[Report, int], float | None]] = {}

    def read(self, wanted: Callable[[Launch], bool] | None = None) -> Iterator[LaunchRow]:
        """Adds a row for each launch not yet read. Call it again to follow a growing report."""
        for report in self.reports:
            yield from self._read_on(report, wanted)

    def read_all(self, wanted: Callable[[Launch], bool] | None = None) -> None:
        """Reads to the end. A report that is damaged before its first launch is an error."""
        for _ in self.read(wanted):
            pass
        for report in self.reports:
            report.check_readable()

    def read_all_in_parallel(self) -> None:
        """Instead of the first `read_all`, and with the same result."""
        from .parallel import rows_in_parallel

        for report in self.reports:
            for row in rows_in_parallel(report, partial(self._row, report)):
                self._full_names.setdefault(row.full_name, row.full_name)
                self._next_ids[report] = row.id + 1
                self.rows.append(row)
            for _ in self._read_on(report):
                pass
            report.check_readable()

    def _read_on(self, report: Report, wanted: Callable[[Launch], bool] | None = None) -> Iterator[LaunchRow]:
        for launch in report.launches(self._next_ids.get(report, 0)):
            self._next_ids[report] = launch.id + 1
            self._full_names.setdefault(launch.full_name, launch.full_name)  # Short names depend on all the others.
            if wanted is None or wanted(launch):
                self.rows.append(self._row(report, launch))
                yield self.rows[-1]

    def _row(self, report: Report, launch: Launch) -> LaunchRow:
        # Names reach 10 KiB, so rows share one copy.
        full_name = self._full_names.setdefault(launch.full_name, launch.full_name)
        return launch_row(report, self.assess(report, launch), full_name)

    @property
    def names(self) -> dict[str, str]:
        """Short names by full name."""
        if len(self._short_names) != len(self._full_names):
            self._short_names = short_names(list(self._full_names))
        return self._short_names

    @property
    def warnings(self) -> list[str]:
        return [f"{report.name}: {warning}" for report in self.reports for warning in report.warnings]

    def kernels(self, rows: Sequence[LaunchRow] | None = None) -> list[KernelRow]:
        rows = list(self.rows) if rows is None else rows
        return kernel_rows(rows, self.names)

    def assess(self, report: Report, launch: Launch) -> Assessment:
        found = self.rules.assess(launch, lambda: report.code(launch), lambda: self.disassemble(report, launch))
        return found._replace(skipped=()) if report.is_from_proton else found  # No ncu option would help those.

    def assessment(self, row: LaunchRow) -> Assessment:
        """Decodes the row's launch again."""
        return self.assess(row.report, row.report.launch(row.id))

    def disassemble(self, report: Report, launch: Launch) -> Disassembly:
        return self.disassembler.disassemble(launch, report.code(launch))

    def listing(self, row: LaunchRow) -> "Listing":
        """Takes about a second, unless the function was disassembled lately."""
        from ..code.listing import Listing  # It needs numpy, which an overview does not.

        assessment = self.assessment(row)
        launch, code = assessment.launch, row.report.code(assessment.launch)
        excesses = [finding.excess for finding in assessment.own if finding.excess]
        disassembly = self.disassembler.disassemble(launch, code)
        return Listing(launch, disassembly, code.sources, assessment.markers, excesses, self.source_dirs)

    def metric(self, row: LaunchRow, name: str) -> float | None:
        """Any metric of a row's launch. It is read from the report the first time."""
        column = self._columns.setdefault(name, {})
        key = row.report, row.id
        if key not in column:
            column[key] = row.report.launch(row.id).metrics.number(name)
        return column[key]

    def close(self) -> None:
        self.disassembler.stop()
        for report in self.reports:
            report.close()
