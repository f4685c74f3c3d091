"""Reads one run's reports into rows, a launch at a time."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import is_not

from ..analysis.engine.assessment import Assessment
from ..analysis.summary.advised import with_advice
from ..analysis.summary.joining import join
from ..analysis.summary.names import short_names
from ..analysis.summary.rows import LaunchRow, launch_row
from ..analysis.summary.spellings import Spellings
from ..analysis.summary.step import Step, step_of
from ..analysis.summary.summary import Summary
from ..errors import InputError
from ..model import Contents, Launch, Report
from .inspector import Inspector
from .timed_rows import timed_rows
from .watch import Watch


class RunReader:
    """The reports of one run, and how far each has been read. One thread at a time reads."""

    def __init__(self, inspector: Inspector, reports: Iterable[Report] = (), errors: Iterable[str] = ()) -> None:
        self.reports: list[Report] = []
        self.errors = list(errors)
        self._inspector = inspector
        self._rows: list[LaunchRow] = []
        self._next_ids: dict[Report, int] = {}
        self._read_to_the_end: set[Report] = set()
        self._full_names: dict[str, None] = {}
        self._spellings = Spellings()
        self._short_names: dict[str, str] = {}
        self._rule_failures: dict[str, str] = {}
        self._steps: dict[Report, Step | None] = {}
        self._unadvised: set[Report] = set()
        self._times_advised = 0
        self._summary = Summary()
        self._summarised: tuple[object, ...] = ()
        """How things stood when the summary was made."""
        self._stand_in: RunReader | None = None
        self._noted_warnings: dict[str, None] = {}
        self._watches: dict[Report, Watch] = {}
        for report in reports:
            self.add_report(report)

    def add_report(self, report: Report) -> None:
        self.reports.append(report)
        if report.path:
            self._watches[report] = Watch(report.path, may_grow=report.grows)

    def resumed(self, inspector: Inspector, summary: Summary) -> "RunReader":
        """Return a reader for another session, which goes on from a summary that this one gave."""
        reader = RunReader(inspector, [*summary.reports, *summary.joined], summary.errors)
        reader._rule_failures = dict(self._rule_failures)
        reader._watches = self._watches
        for row in summary.all_rows:
            reader._add(row)
        return reader

    def extended(self, reports: Iterable[Report]) -> "RunReader":
        """Return a reader that goes on from here, and then reads these reports too."""
        reader = RunReader(self._inspector, [*self.reports, *reports], self.errors)
        reader._rule_failures = dict(self._rule_failures)
        reader._watches |= self._watches
        reader._steps = dict(self._steps)
        for row in list(self._rows):
            reader._add(row)
        return reader

    def restarted(self, inspector: Inspector) -> "RunReader":
        """Return a reader that starts again, with other rules."""
        reader = RunReader(inspector, self.reports, self.errors)
        reader._full_names = dict(self._full_names)  # Screens still hold the old rows, and look up their names.
        reader._spellings = self._spellings
        reader._watches = self._watches
        return reader

    def read(self, only: Container[int] = ()) -> Iterator[LaunchRow]:
        """Add a row for each launch not yet read, and yield it. Call this again to follow a growing report.

        Given the IDs of the `only` launches that will be shown, it runs no rules on the others.
        """
        for report in self.reports:
            yield from self._read_report(report, only)

    def read_for_a_screen(self) -> Iterator[LaunchRow | None]:
        """Read likewise. As the user's rules may be slow or loop, rows without them stand in until those have run.

        None is yielded when the stand-ins are all there, and the wait may begin.
        """
        try:
            if self._inspector.rules.has_user_rules and not self._rows:
                self._stand_in = self.restarted(self._inspector.without_user_rules())
                yield from self._stand_in.read_for_a_screen()
                yield None
            for report in self.reports:
                try:
                    yield from self._read_report(report, ())
                except InputError as error:  # The other reports are still worth showing.
                    self.note_error(error)
        finally:
            self._stand_in = None

    def read_all(self, only: Container[int] = (), *, may_fork: bool = False) -> None:
        """Add a row for each launch not yet read, by the quickest way."""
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

    def note_warning(self, warning: str) -> None:
        self._noted_warnings[warning] = None

    def summary(self) -> Summary:
        """Return what has been read. It is the same object for as long as nothing has changed."""
        if self._stand_in and self._stand_in._rows:
            return self._stand_in.summary()
        errors = tuple(self.errors)
        warnings = self._warnings()
        state = (len(self._rows), len(self.reports), self._times_advised, errors, warnings)
        if state == self._summarised:
            return self._summary
        self._summarised = state
        if len(self._short_names) != len(self._full_names):
            self._short_names = short_names(self._full_names)
        progress = sum(report.progress for report in self.reports) / max(1, len(self.reports))
        joined = join(self.reports, self._rows)
        listed = [report for report in self.reports if report not in joined.reports]
        names = self._short_names
        if joined.reports:  # ncu spells a kernel in its own way, which is no reason to tell the two apart.
            names = names | short_names(dict.fromkeys(row.full_name for row in joined.rows))
        self._summary = replace(
            Summary.of(listed, joined.rows, names),
            errors=errors,
            warnings=warnings + joined.warnings,
            progress=progress,
            steps=tuple(filter(None, self._steps.values())),
            joined=joined.reports,
        )
        return self._summary

    def _is_replaced(self, report: Report) -> bool:
        watch = self._watches.get(report)
        if watch is None:
            return False
        watch.look()
        return watch.is_replaced

    def _warnings(self) -> tuple[str, ...]:
        replaced = [report.name for report, watch in self._watches.items() if watch.is_replaced]
        changes = [f"{name} has changed on disk, and this is the old one; O opens it again" for name in replaced]
        of_reports = [f"{report.name}: {warning}" for report in self.reports for warning in report.warnings]
        return (*changes, *self._noted_warnings, *of_reports, *self._rule_failures.values())

    def _read_report(self, report: Report, only: Container[int]) -> Iterator[LaunchRow]:
        if report in self._read_to_the_end and self._is_replaced(report):
            return  # What lies past its old end is another report's.
        yield from self._read_on(report, only)
        self._read_to_the_end.add(report)

    def _read_in_parallel(self) -> Iterator[LaunchRow]:
        from .parallel import rows_in_parallel  # multiprocessing is slow to import.

        for report in self.reports:
            if Contents.TIMELINE not in report.contents:  # A trace's rows are made sooner than they are sent.
                yield from map(self._add, rows_in_parallel(report, partial(self._untroubled_row, report)))
            yield from self._read_on(report, ())

    def _read_on(self, report: Report, only: Container[int]) -> Iterator[LaunchRow]:
        start = self._next_ids.get(report, 0)
        make_row = partial(self._row, report, only)
        if report.has_only_times and not self._inspector.rules.has_user_rules:
            rows = timed_rows(report, start, make_row)
        else:
            rows = map(make_row, report.launches(start))
        yield from map(self._add, rows)
        self._advise(report)

    def _row(self, report: Report, only: Container[int], launch: Launch) -> LaunchRow:
        if only and launch.id not in only:
            assessment = Assessment(launch)
        else:
            assessment = self._inspector.assess(report, launch)
        for failure in assessment.failures:
            self._note_failure(failure.rule, failure.message)
        return launch_row(report, assessment)

    def _advise(self, report: Report) -> None:
        """Run the sequence rules on a report, if it has new rows."""
        if report not in self._unadvised:
            return
        self._unadvised.remove(report)
        places = [place for place, row in enumerate(self._rows) if row.report is report]
        rows = [self._rows[place] for place in places]
        advised = with_advice(rows, self._inspector.rules.advise(report, rows, self._note_failure))
        if any(map(is_not, rows, advised)):
            self._times_advised += 1
        for place, row in zip(places, advised, strict=True):
            self._rows[place] = row

    def _note_failure(self, rule: str, cause: str) -> None:
        self._rule_failures.setdefault(rule, f"rule {rule} failed: {cause}")

    def _untroubled_row(self, report: Report, launch: Launch) -> LaunchRow:
        """Return a launch's row. Raises InputError if a rule fails, as another process could not note that."""
        assessment = self._inspector.assess(report, launch)
        if assessment.failures:
            raise InputError(assessment.failures[0].message)
        return launch_row(report, assessment)

    def _add(self, row: LaunchRow) -> LaunchRow:
        if Contents.HOST in row.report.contents and row.report not in self._steps:
            self._steps[row.report] = step_of(row.report)
        if row.full_name not in self._full_names:
            row = row._replace(full_name=self._spellings.usual(row.full_name))
            self._full_names[row.full_name] = None
        self._rows.append(row)
        self._unadvised.add(row.report)
        self._next_ids[row.report] = row.id + 1
        return row
