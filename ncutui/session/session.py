"""The one object that holds what is open, chosen and compared."""

import threading
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ..analysis.compare.pairs import ChosenPairs
from ..analysis.summary.metric_columns import MetricColumns
from ..analysis.summary.query import Query
from ..analysis.summary.query_syntax import parse_query
from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary
from ..cancellation import NEVER, Cancellation
from ..errors import InputError
from ..hosts.transfer import QUIETLY, Transfer
from ..model import Report
from .choices import Choices
from .follower import Follower, News
from .inspections import Inspections
from .opening import open_paths
from .reading import Reading
from .settings import Settings
from .snapshot import Snapshot
from .toolbox import Toolbox
from .workers import Task, Workers

if TYPE_CHECKING:
    from ..profiling import Run

Result = TypeVar("Result")

SLOW_SECONDS = 1.0
"""Work that takes longer is named to the user, who can then stop it."""


class Listener:
    """Hears from a session, on whichever thread has the news."""

    def on_snapshot(self) -> None:
        """There is a new snapshot."""

    def on_inspection(self) -> None:
        """A listing or an assessment that was asked for is ready."""

    def on_error(self, error: InputError) -> None:
        """A worker has failed."""


class Session:
    """A current run and its baselines. Views look at `snapshot`, and change things only through the methods.

    The methods wait until their work is done, and any thread may call them. A caller that must not wait passes them
    to `submit`, and lets `follow` do the reading.
    """

    def __init__(self, settings: Settings | None = None, *, beside: "Session | None" = None) -> None:
        """A session `beside` another shares its settings and rules. Raises InputError if rules cannot be loaded."""
        self._toolbox: Toolbox = beside._toolbox if beside else Toolbox(settings or Settings())
        self._toolbox.acquire()
        inspector = self._toolbox.inspector
        self.snapshot = Snapshot(inspector)
        self.run: Run | None = None
        self.columns = MetricColumns()
        self._listener: Listener | None = None
        self._workers = Workers()
        self.inspections = Inspections(inspector, self._workers, self._on_inspection)
        self._lock = threading.RLock()
        self._readings: tuple[Reading, ...] = (Reading(inspector),)
        """The current run, and then its baselines."""
        self._runs: tuple[Summary, ...] = (Summary(),)
        """What each reading had when it was last published."""
        self._choices = Choices()
        self._is_closed = False

    # What is open

    def open(self, paths: Iterable[str], transfer: Transfer = QUIETLY) -> None:
        """Open the current run's reports. Raises InputError if none can be read."""
        self.set_reports(*open_paths(paths, self._toolbox.settings.decimal, transfer))

    def open_baseline(self, paths: Iterable[str], transfer: Transfer = QUIETLY) -> None:
        """Open an earlier run to compare with. Raises InputError if none of its reports can be read."""
        self.add_baseline(*open_paths(paths, self._toolbox.settings.decimal, transfer))

    def set_reports(self, reports: Iterable[Report], errors: Iterable[str] = ()) -> None:
        reading = Reading(self.snapshot.inspector, reports, errors)
        with self._lock:
            self._set_readings((reading, *self._readings[1:]), (reading.summary(), *self._runs[1:]))

    def add_baseline(self, reports: Iterable[Report], errors: Iterable[str] = ()) -> None:
        self._add_baseline(Reading(self.snapshot.inspector, reports, errors))

    def inherit_baseline(self, previous: "Session") -> None:
        """Compare with the run of a session that is about to close, or if that has no launches, with its baseline."""
        with previous._lock:
            place = next((place for place, run in enumerate(previous._runs) if run.all_rows), None)
            if place is None:
                return
            reading = Reading.resumed(self.snapshot.inspector, previous._runs[place])
            previous._readings[place].disown_reports()
        self._add_baseline(reading)
        self.set_pairs(previous._choices.pairs)

    def start_run(self, run: "Run") -> None:
        """Start profiling. Its report becomes the current run, which `follow` reads as it grows."""
        self._toolbox.start(run)
        self.run = run
        with self._lock:
            self._publish(replace(self.snapshot, run_status=run.status()))

    def profiling(self, run: "Run") -> "Session":
        """Return a session beside this one, in which the run has started."""
        session = Session(beside=self)
        try:
            session.start_run(run)
        except InputError:
            session.close()
            raise
        return session

    def check_can_run(self) -> None:
        """Raise InputError if a run of this session, or of one beside it, is still going."""
        self._toolbox.check_no_run_is_going()

    @property
    def runs(self) -> list["Run"]:
        """Every run that this session and those beside it have started."""
        return list(self._toolbox.runs)

    # Reading

    def read(self, only: Container[int] = (), *, may_fork: bool = False) -> Snapshot:
        """Read all that the reports hold now, and return the snapshot.

        The user's rules may be slow, so given the IDs of the `only` launches that will be shown, they skip the others.
        A program that has started no thread `may_fork`, to share out a long report.
        """
        readings = self._readings
        for reading in readings:
            reading.read_all(only, may_fork=may_fork)
        self._take(readings, News([reading.summary() for reading in readings], is_loading=False))
        return self.snapshot

    def follow(self, listener: Listener) -> None:
        """Read on a worker, and go on reading as the reports grow."""
        self._listener = listener
        readings = self._readings

        def publish(news: News) -> None:
            try:
                self._take(readings, news)
            except InputError as error:  # The filter fails on a new launch, and the rows matter more.
                listener.on_error(error)
                self._choose(self._choices._replace(query=Query()))
                self._take(readings, news)

        follower = Follower(readings, self.run, self._toolbox.settings, publish)
        self.submit("reading", "", follower.follow)

    def reload_rules(self, cancellation: Cancellation = NEVER) -> None:
        """Load the user's rules again, and start reading anew. If they cannot be loaded, the old ones stay."""
        self._workers.cancel("reading")
        try:
            inspector = self._toolbox.reload_rules(cancellation)
            with self._lock:
                self.inspections = Inspections(inspector, self._workers, self._on_inspection)
                self._readings = tuple(reading.restarted(inspector) for reading in self._readings)
                self._choices = self._choices._replace(pinned=())
                self._publish(replace(self.snapshot, inspector=inspector, is_loading=True))
        finally:
            if self._listener:
                self.follow(self._listener)

    # Choices

    def set_filter(self, text: str, cancellation: Cancellation = NEVER) -> None:
        """Choose the launches that pass this filter, in every run. Raises InputError if it has a mistake."""
        query = parse_query(text)
        if query.is_slow:  # It remembers its answers, so that the lock is not held for long.
            for run in self._runs:
                query.select(run.all_rows, run.names, self.columns, cancellation)
        with self._lock:
            cancellation.check()
            if query.text != self._choices.query.text:
                self._choose(self._choices._replace(query=query))

    def select(self, summary: Summary, text: str) -> Summary:
        """Return a run with only those of its rows that pass a filter. The session's own filter stays as it is."""
        return summary.selecting(parse_query(text).select(summary.rows, summary.names, self.columns))

    def pin(self, *rows: LaunchRow) -> None:
        """Make these launches the first baselines, in place of any pinned before."""
        with self._lock:
            self._choose(self._choices._replace(pinned=rows))

    def set_pairs(self, pairs: ChosenPairs) -> None:
        with self._lock:
            self._choose(self._choices._replace(pairs=pairs))

    def pair(self, before: str, after: str) -> None:
        """Pair two kernels by their full names, in place of any earlier pair of either."""
        with self._lock:
            others = {now: was for now, was in self._choices.pairs.items() if was != before}
            self.set_pairs({**others, after: before})

    # Workers

    def submit(self, slot: str, label: str, work: Callable[[Cancellation], Result]) -> Task[Result]:
        """Do the work on a worker, and cancel the last that was given for this slot. The listener hears of errors."""
        return self._workers.start(slot, label, work, self._report_error)

    def slow_work(self) -> list[str]:
        """Return what has kept the user waiting, as in `opening a.ncu-rep`."""
        labels = [self._toolbox.rule_thread.running(SLOW_SECONDS)]
        labels += [task.label for task in self._workers.awaited(SLOW_SECONDS)]
        return [label for label in labels if label]

    def stop(self) -> None:
        """Stop what has kept the user waiting, or if nothing has, the profiling run."""
        if not self.slow_work():
            if self.run:
                self.run.stop()
            return
        for task in self._workers.awaited(SLOW_SECONDS):
            task.cancellation.request()
        if self._toolbox.rule_thread.running(SLOW_SECONDS):
            self._toolbox.rule_thread.stop()

    def close(self) -> None:
        """Stop all work, and release the files. The last session beside others also waits for their runs to end."""
        if self._is_closed:
            return
        self._is_closed = True
        self._listener = None
        self._workers.cancel_all()
        if self.run:
            self.run.stop()
        for reading in self._readings:
            reading.close()
        self._toolbox.release()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    # Every change ends in a new snapshot.

    def _add_baseline(self, reading: Reading) -> None:
        with self._lock:
            self._set_readings((*self._readings, reading), (*self._runs, reading.summary()))

    def _set_readings(self, readings: tuple[Reading, ...], runs: tuple[Summary, ...]) -> None:
        self._publish(self._viewing(runs, self._choices))
        self._readings = readings
        self._runs = runs

    def _choose(self, choices: Choices) -> None:
        with self._lock:
            self._publish(self._viewing(self._runs, choices))
            self._choices = choices

    def _take(self, readings: tuple[Reading, ...], news: News) -> None:
        with self._lock:
            if readings is not self._readings:  # The rules were reloaded meanwhile.
                return
            runs = tuple(news.runs)
            snapshot = self.snapshot if runs == self._runs else self._viewing(runs, self._choices)
            self._runs = runs
            self._publish(replace(snapshot, is_loading=news.is_loading, run_status=news.run_status))

    def _viewing(self, runs: tuple[Summary, ...], choices: Choices) -> Snapshot:
        summary, comparison = choices.apply(runs, self.columns)
        return replace(self.snapshot, summary=summary, comparison=comparison, filter_text=choices.query.text)

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if listener := self._listener:
            listener.on_snapshot()

    def _on_inspection(self) -> None:
        if listener := self._listener:
            listener.on_inspection()

    def _report_error(self, task: Task[Result]) -> None:
        listener = self._listener
        if listener and task.error:
            listener.on_error(task.error)
