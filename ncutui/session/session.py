"""The one object through which reports are opened, chosen from and compared."""

import time
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

from ..analysis.compare.pairs import ChosenPairs
from ..analysis.summary.metric_columns import Row
from ..analysis.summary.query_syntax import parse_query
from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary
from ..cancellation import NEVER, Cancellation, Cancelled
from ..errors import InputError
from ..hosts.transfer import QUIETLY, Transfer
from ..model import Report
from .follower import Follower
from .inspections import Inspections
from .inspector import Inspector
from .listener import Listener
from .opening import Opened, open_paths
from .run_reader import RunReader
from .settings import Settings
from .snapshot import Snapshot
from .state import State
from .toolbox import Toolbox
from .workers import Task, Work, Workers

if TYPE_CHECKING:
    from ..profiling import NcuRequest, Request, Run

SLOW_SECONDS = 1.0
"""Work that takes longer is named to the user, who can then stop it."""
_NEWS_SECONDS = 0.25


class Session:
    """A current run and its baselines. Views look at `snapshot`, and change things only through the methods.

    The methods wait until their work is done. A caller that must not wait passes them to `submit`, and calls `follow`
    in place of `read`.
    """

    def __init__(self, settings: Settings | None = None, *, beside: "Session | None" = None) -> None:
        """A session `beside` another shares its settings and rules. Raises InputError if rules cannot be loaded."""
        if beside:
            self._toolbox: Toolbox = beside._toolbox
        else:
            self._toolbox = Toolbox(settings or Settings())
        self._listener = Listener()
        self._state = State(self._toolbox.inspector, lambda: self._listener.on_snapshot())
        self._workers = Workers(self._report_error)
        self._given_away: set[Report] = set()
        """Reports that another session has taken as its baseline, and will close."""
        self.inspections = self._inspections_by(self.snapshot.inspector)
        self.run: Run | None = None
        self.traced_program: NcuRequest | None = None
        """The program that made the open trace, as the user last gave it."""
        self.knows_traced_program = False
        """Whether ncu has found a kernel of the trace in that program."""
        self._toolbox.acquire(self, self._use_inspector)

    @property
    def snapshot(self) -> Snapshot:
        return self._state.snapshot

    # What is open

    def open(self, paths: Iterable[str], transfer: Transfer = QUIETLY) -> None:
        """Open the current run's reports. Raises InputError if none can be read."""
        self.set_reports(*self.open_reports(paths, transfer))

    def open_baseline(self, paths: Iterable[str], transfer: Transfer = QUIETLY) -> None:
        """Open an earlier run to compare with. Raises InputError if none of its reports can be read."""
        self.add_baseline(*self.open_reports(paths, transfer))

    def open_reports(self, paths: Iterable[str], transfer: Transfer = QUIETLY) -> Opened:
        """Return reports that are opened with this session's settings, but not yet part of any session."""
        return open_paths(paths, self._toolbox.settings.decimal, transfer)

    def set_reports(self, reports: Iterable[Report], errors: Iterable[str] = ()) -> None:
        self._state.set_current(RunReader(self.snapshot.inspector, reports, errors))

    def add_reports(self, paths: Iterable[str]) -> None:
        """Open more reports as part of the current run. Raises InputError if none can be read."""
        self._state.set_current(self._state.readers[0].extended(self.open_reports(paths).reports))

    def add_baseline(self, reports: Iterable[Report], errors: Iterable[str] = ()) -> None:
        self._state.add_baseline(RunReader(self.snapshot.inspector, reports, errors))

    def inherit_baseline(self, previous: "Session") -> None:
        """Compare with the run of a session that is about to close, or if that has no launches, with its baseline."""
        for reader, summary in previous._state.runs:
            if summary.all_rows:
                previous._given_away.update(summary.reports, summary.joined)
                self._state.add_baseline(reader.resumed(self.snapshot.inspector, summary))
                self.set_pairs(previous._state.choices.pairs)
                return

    # Profiling

    def prepare_run(self, request: "Request", cancellation: Cancellation = NEVER) -> "Run":
        """Return the run, ready to start. On another host that takes many round trips, but asks for no password."""
        from ..profiling import Run, log_in

        with self._toolbox.preparing(request.host):
            cancellation.check()
            log_in(request.host, Transfer(cancellation=cancellation, may_prompt=False))
            run = Run(request)
            if cancellation.is_requested:
                run.close()
                raise Cancelled
            return run

    def start_run(self, run: "Run") -> None:
        """Start profiling. Its report becomes the current run, which a later `follow` reads as it grows."""
        self._toolbox.start(run)
        self.run = run
        self._state.set_status(run.status())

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

    def stop_run(self) -> None:
        if self.run:
            self.run.stop()

    @property
    def runs(self) -> list["Run"]:
        """Every run that this session and those beside it have started."""
        return list(self._toolbox.runs)

    # Reading

    def read(self, only: Container[int] = (), *, may_fork: bool = False) -> Snapshot:
        """Read all that the reports hold now, and return the snapshot.

        The user's rules may be slow, so if there are any, the `only` launches that will be shown are assessed alone.
        A program that has started no thread `may_fork`, to share out a long report.
        """
        readers = self._state.readers
        for reader in readers:
            reader.read_all(only, may_fork=may_fork)
        self._state.take_rows(readers, None, NEVER, is_loading=False)
        return self.snapshot

    def follow(self, listener: Listener) -> None:
        """Read on a worker, and go on reading as the reports grow. Call it once."""
        self._listener = listener
        follower = Follower(self._state, self.run, self._toolbox.settings, self._report_error)
        self.submit("reading", "", follower.follow)

    def read_metrics(self, rows: Iterable[Row], names: Sequence[str], cancellation: Cancellation = NEVER) -> None:
        """Read these rows' metrics into `snapshot.metric_columns`. The listener hears now and then, and at the end."""
        told = time.monotonic()
        for row in rows:
            cancellation.check()
            self.snapshot.metric_columns.read(row, names)
            if time.monotonic() - told > _NEWS_SECONDS:
                self._listener.on_inspection()
                told = time.monotonic()
        self._listener.on_inspection()

    def reload_rules(self, cancellation: Cancellation = NEVER) -> None:
        """Load the user's rules again, here and in the sessions beside this. If that fails, nothing changes."""
        self._toolbox.rule_thread.stop_if_stuck(SLOW_SECONDS)  # A loop may be what the user has just mended.
        self._toolbox.reload_rules(cancellation)

    # Choices

    def set_filter(self, text: str, cancellation: Cancellation = NEVER) -> None:
        """Choose the launches that pass this filter, in every run. Raises InputError if it has a mistake."""
        self._state.set_filter(parse_query(text), cancellation)

    def select(self, summary: Summary, text: str) -> Summary:
        """Return a run with only those of its rows that pass a filter. The session's own filter stays as it is."""
        rows = parse_query(text).select(summary.rows, summary.names, self.snapshot.metric_columns)
        return summary.selecting(rows)

    def pin(self, *rows: LaunchRow) -> None:
        """Make these launches baselines, in this order and in place of any pinned before."""
        self._state.choose(lambda choices: choices._replace(pinned=rows))

    def set_pairs(self, pairs: ChosenPairs) -> None:
        self._state.choose(lambda choices: choices._replace(pairs=pairs))

    def pair_lone_kernels(self) -> None:
        """Pair two runs of one kernel each, whatever its names. A gate must not guess so, but a person can tell."""
        self._state.choose(lambda choices: choices._replace(pairs_lone_kernels=True))

    def pair(self, before: str, after: str) -> None:
        """Pair two kernels by their full names, in place of any earlier pair of either."""
        self._state.choose(lambda choices: choices.pairing(before, after))

    # Workers

    def submit(self, slot: str, label: str, work: Work) -> Task:
        """Do the work on a worker, and cancel the last that was given for this slot. The listener hears of errors."""
        return self._workers.start(slot, label, work)

    def slow_work(self) -> list[str]:
        """Return what has kept the user waiting, as in `opening a.ncu-rep`."""
        labels = [task.label for task in self._workers.awaited(SLOW_SECONDS)]
        if rule := self._toolbox.rule_thread.running(SLOW_SECONDS):
            labels.insert(0, rule)
        return labels

    def stop_slow_work(self) -> list[str]:
        """Stop what has kept the user waiting, and return what that was."""
        labels = self.slow_work()
        for task in self._workers.awaited(SLOW_SECONDS):
            task.cancellation.request()
        if self._toolbox.rule_thread.running(SLOW_SECONDS):
            self._toolbox.rule_thread.stop()
        return labels

    def close(self) -> None:
        """Stop all work, and release the files. The last session beside others also waits for their runs to end."""
        self._listener = Listener()
        self._workers.close()
        self.stop_run()
        for reader in self._state.readers:
            for report in set(reader.reports) - self._given_away:
                report.close()
        self._toolbox.release(self)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _use_inspector(self, inspector: Inspector) -> None:
        self.inspections = self._inspections_by(inspector)
        self._state.restart(inspector)

    def _inspections_by(self, inspector: Inspector) -> Inspections:
        return Inspections(inspector, self._workers, lambda: self._listener.on_inspection())

    def _report_error(self, error: InputError) -> None:
        self._listener.on_error(error)
