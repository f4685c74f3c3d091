"""Reads one run's reports into rows, a launch at a time."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ..analysis.engine.assessment import Assessment
from ..analysis.summary.names import short_names
from ..analysis.summary.rows import LaunchRow, launch_row
from ..analysis.summary.summary import Summary
from ..cancellation import NEVER, Cancellation
from ..errors import InputError
from ..model import Launch, Report
from .inspector import Inspector


class Reading:
    """The reports of one run, and how far each has been read. One thread at a time reads."""

    def __init__(self, inspector: Inspector, reports: Iterable[Report] = (), errors: Iterable[str] = ()) -> None:
        self.reports = list(reports)
        self.errors = list(errors)
        self._inspector = inspector
        self._rows: list[LaunchRow] = []
        self._next_ids: dict[Report, int] = {}
        self._full_names: dict[str, None] = {}
        self._short_names: dict[str, str] = {}
        self._rule_failures: dict[str, str] = {}
        self._summary = Summary()
        self._owns_reports = True

    @classmethod
    def resumed(cls, inspector: Inspector, summary: Summary) -> "Reading":
        """Return a reading that goes on where another had got to."""
        reading = cls(inspector, summary.reports, summary.errors)
        for row in summary.all_rows:
            reading._add(row)
        return reading

    def restarted(self, inspector: Inspector) -> "Reading":
        """Return the same reports unread, for other rules. It knows the names, as screens still hold the old rows."""
        fresh = Reading(inspector, self.reports, self.errors)
        fresh._full_names = dict(self._full_names)
        return fresh

    def read(self, only: Container[int] = (), cancellation: Cancellation = NEVER) -> Iterator[LaunchRow]:
        """Add a row for each launch not yet read, and yield it. Call this again to follow a growing report.

        Given the IDs of the `only` launches that will be shown, it runs no rules on the others.
        """
        for report in self.reports:
            yield from self._read_on(report, only, cancellation)

    def read_all(self, only: Container[int] = (), *, may_fork: bool = False) -> None:
        if self._inspector.rules.has_user_rules:  # They may keep state between launches, so one process runs them.
            rows = self.read(only)
        elif may_fork and not self._rows:
            rows = self._read_in_parallel()
        else:
            rows = self.read()
        for _ in rows:
            pass

    def note_error(self, error: InputError) -> None:
        if str(error) not in self.errors:
            self.errors.append(str(error))

    def summary(self) -> Summary:
        """Return what has been read. It is the same object for as long as nothing has changed."""
        of_reports = [f"{report.name}: {warning}" for report in self.reports for warning in report.warnings]
        warnings = (*of_reports, *self._rule_failures.values())
        last = self._summary
        state = (len(self._rows), tuple(self.reports), tuple(self.errors), warnings)
        if state == (len(last.all_rows), last.reports, last.errors, last.warnings):
            return last
        if len(self._short_names) != len(self._full_names):
            self._short_names = short_names(self._full_names)
        progress = sum(report.progress for report in self.reports) / max(1, len(self.reports))
        summary = Summary.of(self.reports, self._rows, self._short_names)
        self._summary = replace(summary, errors=tuple(self.errors), warnings=warnings, progress=progress)
        return self._summary

    def disown_reports(self) -> None:
        """Leave it to another reading to close the reports."""
        self._owns_reports = False

    def close(self) -> None:
        if self._owns_reports:
            for report in self.reports:
                report.close()

    def _read_in_parallel(self) -> Iterator[LaunchRow]:
        from .parallel import rows_in_parallel  # multiprocessing is slow to import.

        for report in self.reports:
            yield from map(self._add, rows_in_parallel(report, partial(self._row, report)))
            yield from self._read_on(report, (), NEVER)

    def _read_on(self, report: Report, only: Container[int], cancellation: Cancellation) -> Iterator[LaunchRow]:
        for launch in report.launches(self._next_ids.get(report, 0)):
            if only and launch.id not in only:
                row = launch_row(report, Assessment(launch))
            else:
                row = self._row(report, launch)
            cancellation.check()  # Another follower may have taken over while a rule kept this one waiting.
            yield self._add(row)

    def _row(self, report: Report, launch: Launch) -> LaunchRow:
        assessment = self._inspector.assess(report, launch)
        for failure in assessment.failures:
            self._rule_failures.setdefault(failure.rule, f"rule {failure.rule} failed: {failure.message}")
        return launch_row(report, assessment)

    def _add(self, row: LaunchRow) -> LaunchRow:
        self._rows.append(row)
        self._next_ids[row.report] = row.id + 1
        self._full_names[row.full_name] = None
        return row
