"""The reports that are open together, and what has been worked out about them."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ..analysis.engine.assessment import Assessment
from ..analysis.engine.rulebook import RuleBook
from ..analysis.summary.names import short_names
from ..analysis.summary.rows import KernelRow, LaunchRow, kernel_rows, launch_row
from ..code.disassembler import Disassembler, Disassembly
from ..errors import InputError
from ..metrics.derived import DERIVED, with_derived
from ..model import Launch, Report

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
        self.errors: list[str] = []
        """Why some of the files that were asked for are missing."""
        self.rows: list[LaunchRow] = []
        self._next_ids: dict[Report, int] = {}
        self._full_names: dict[str, str] = {}
        self._short_names: dict[str, str] = {}
        self._rule_failures: dict[str, str] = {}
        self._columns: dict[str, dict[tuple[Report, int], float | None]] = {}

    def open(self, paths: Iterable[str], open_report: Callable[[str], Report]) -> None:
        """Opens what can be read, and keeps why the rest cannot. It is an error if nothing can."""
        for path in paths:
            try:
                self.reports.append(_readable(open_report(path)))
            except InputError as error:
                self.errors.append(str(error))
        if self.errors and not self.reports:
            raise InputError(self.errors[0])

    def sibling(self, reports: Iterable[Report] = ()) -> "Workspace":
        """For other reports, with the same rules, disassembler and source folders."""
        other = Workspace(reports, self.rules, self.disassembler)
        other.source_dirs = self.source_dirs
        return other

    def with_rules(self, rules: RuleBook) -> "Workspace":
        """The same reports, to be read again. It knows the names already, as screens still show the old rows."""
        fresh = self.sibling(self.reports)
        fresh.rules, fresh.errors, fresh._full_names = rules, self.errors, dict(self._full_names)
        return fresh

    def read(self, only: Container[int] = ()) -> Iterator[LaunchRow]:
        """Adds a row for each launch not yet read. Call it again to follow a growing report.

        Given the IDs of the `only` launches that will be shown, it runs no rules on the others.
        """
        for report in self.reports:
            yield from self._read_on(report, only)

    def read_all(self, only: Container[int] = ()) -> None:
        for _ in self.read(only):
            pass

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

    def _read_on(self, report: Report, only: Container[int] = ()) -> Iterator[LaunchRow]:
        for launch in report.launches(self._next_ids.get(report, 0)):
            self._next_ids[report] = launch.id + 1
            self.rows.append(self._row(report, launch, with_rules=not only or launch.id in only))
            yield self.rows[-1]

    def _row(self, report: Report, launch: Launch, *, with_rules: bool = True) -> LaunchRow:
        # Names reach 10 KiB, so rows share one copy.
        full_name = self._full_names.setdefault(launch.full_name, launch.full_name)
        assessment = self.assess(report, launch) if with_rules else Assessment(launch)
        for failure in assessment.failures:
            self._rule_failures.setdefault(failure.rule, f"rule {failure.rule} failed: {failure.message}")
        return launch_row(report, assessment, full_name)

    @property
    def names(self) -> dict[str, str]:
        """Short names by full name."""
        if len(self._short_names) != len(self._full_names):
            self._short_names = short_names(list(self._full_names))
        return self._short_names

    @property
    def warnings(self) -> list[str]:
        of_reports = [f"{report.name}: {warning}" for report in self.reports for warning in report.warnings]
        return [*of_reports, *self._rule_failures.values()]

    def kernels(self, rows: Sequence[LaunchRow] | None = None) -> list[KernelRow]:
        rows = list(self.rows) if rows is None else rows
        return kernel_rows(rows, self.names)

    def assess(self, report: Report, launch: Launch) -> Assessment:
        found = self.rules.assess(launch, lambda: report.code(launch), lambda: self.disassemble(report, launch))
        no_option_helps = found.skipped and (report.is_from_proton or launch.is_unmeasured)
        return found._replace(skipped=()) if no_option_helps else found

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
            column[key] = _number(row.report.launch(row.id), name)
        return column[key]

    def close(self) -> None:
        self.disassembler.stop()
        for report in self.reports:
            report.close()


def _readable(report: Report) -> Report:
    try:
        report.check_readable()
    except InputError:
        report.close()
        raise
    return report


def _number(launch: Launch, name: str) -> float | None:
    return (with_derived(launch.metrics) if name in DERIVED else launch.metrics).number(name)
