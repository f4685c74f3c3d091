"""All that can change in a session. Each change is made under one lock, and ends in a new snapshot."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from ..analysis.summary.query import Query
from ..analysis.summary.summary import Summary
from ..cancellation import NEVER, Cancellation
from .choices import Choices
from .inspector import Inspector
from .run_reader import RunReader
from .snapshot import Snapshot

if TYPE_CHECKING:
    from ..profiling import Status


class OpenRun(NamedTuple):
    reader: RunReader
    summary: Summary
    """What the reader had when it was last published, before any filter."""


class State:
    """The open runs, the choices and their snapshot. Each is replaced whole, so any thread may look at it."""

    def __init__(self, inspector: Inspector, on_snapshot: Callable[[], object]) -> None:
        self.snapshot = Snapshot(inspector)
        self.choices = Choices()
        self.runs: tuple[OpenRun, ...] = (_unread(RunReader(inspector)),)
        """The current run, and then its baselines."""
        self.readers_changed = threading.Event()
        self._on_snapshot = on_snapshot
        self._lock = threading.RLock()

    @property
    def readers(self) -> list[RunReader]:
        return [run.reader for run in self.runs]

    # What is open

    def set_current(self, reader: RunReader) -> None:
        with self._lock:
            self._set_runs((_unread(reader), *self.runs[1:]))

    def add_baseline(self, reader: RunReader) -> None:
        with self._lock:
            self._set_runs((*self.runs, _unread(reader)))

    def restart(self, inspector: Inspector) -> None:
        """Have every run read again with other rules. The old rows stay in the snapshot until there are new ones."""
        with self._lock:
            self.runs = tuple(OpenRun(run.reader.restarted(inspector), run.summary) for run in self.runs)
            self._publish(replace(self.snapshot, inspector=inspector, is_loading=True))
        self.readers_changed.set()

    # What has been read

    def set_status(self, status: "Status") -> None:
        with self._lock:
            self._publish(replace(self.snapshot, run_status=status))

    def take_rows(
        self, readers: Sequence[RunReader], status: "Status | None", cancellation: Cancellation, *, is_loading: bool
    ) -> None:
        """Publish what the readers have, if that is news. Raises InputError if the filter fails on a new launch."""
        runs = tuple(OpenRun(reader, reader.summary()) for reader in readers)
        if runs != self.runs:
            self._try_filter(self.choices.query, runs, cancellation)
        with self._lock:
            if readers != self.readers:  # They were replaced meanwhile.
                return
            snapshot = self.snapshot
            if runs != self.runs:
                snapshot = self._snapshot_of(runs, self.choices)
                self.runs = runs
            elif (snapshot.is_loading, snapshot.run_status) == (is_loading, status):
                return
            self._publish(replace(snapshot, is_loading=is_loading, run_status=status))

    # What is chosen

    def choose(self, change: Callable[[Choices], Choices]) -> None:
        """Change the choices. If the new ones raise InputError, the old ones stay."""
        with self._lock:
            choices = change(self.choices)
            snapshot = self._snapshot_of(self.runs, choices)
            self.choices = choices
            self._publish(snapshot)

    def set_filter(self, query: Query, cancellation: Cancellation) -> None:
        if query.text != self.choices.query.text:
            self._try_filter(query, self.runs, cancellation)
        with self._lock:
            cancellation.check()
            if query.text != self.choices.query.text:
                self.choose(lambda choices: choices._replace(query=query))

    def drop_filter(self, query: Query) -> None:
        """Clear the filter, unless another has taken this one's place."""
        with self._lock:
            if query is self.choices.query:
                self.set_filter(Query(), NEVER)

    def _try_filter(self, query: Query, runs: Sequence[OpenRun], cancellation: Cancellation) -> None:
        """Run a slow filter before the lock is taken. Its answers are remembered, so the second time is quick."""
        if query.is_slow:
            for _, summary in runs:
                query.select(summary.all_rows, summary.names, self.snapshot.metric_columns, cancellation)

    # Snapshots

    def _set_runs(self, runs: tuple[OpenRun, ...]) -> None:
        snapshot = self._snapshot_of(runs, self.choices)
        self.runs = runs
        self._publish(replace(snapshot, is_loading=True))
        self.readers_changed.set()

    def _snapshot_of(self, runs: Sequence[OpenRun], choices: Choices) -> Snapshot:
        summaries = [run.summary for run in runs]
        summary, comparison = choices.apply(summaries, self.snapshot.metric_columns)
        return replace(self.snapshot, summary=summary, comparison=comparison, filter_text=choices.query.text)

    def _publish(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._on_snapshot()


def _unread(reader: RunReader) -> OpenRun:
    return OpenRun(reader, reader.summary())
