"""What the user is looking at: reports, a filter, a baseline, and perhaps a run that is still going."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ncutui.analysis.compare.pairs import Pair, compare, counterpart
from ncutui.analysis.summary.query import Query
from ncutui.analysis.summary.rows import KernelRow, LaunchRow, total_time
from ncutui.render.overview import headline
from ncutui.session.workspace import Workspace

if TYPE_CHECKING:
    from ncutui.profiling import Run


@dataclass(eq=False)
class Exploration:
    workspace: Workspace
    baseline: Workspace | None = None
    run: "Run | None" = None
    filter_text: str = ""
    query: Query = field(default=Query())
    pinned: LaunchRow | None = None
    """A launch of this workspace that all are compared with, in place of the baseline."""
    chosen_pairs: dict[str, str] = field(default_factory=dict)
    is_loading: bool = True

    # Worked out by `refresh`.
    rows: list[LaunchRow] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    total_ns: float | None = None
    headline: str = "ncutui"
    revision: int = 0
    """Rises whenever the above change, so that a screen can tell whether it is out of date."""
    _extent: object = ()
    _kernels: list[KernelRow] | None = None

    def refresh(self) -> None:
        extent, rows = self._current_extent(), list(self.workspace.rows)
        if extent != self._extent and self.workspace.reports:  # These do not depend on the filter.
            self.total_ns, self.headline = total_time(rows), headline(self.workspace)
        self._extent, self._kernels = extent, None
        self.rows = self.query.select(rows, self.workspace)
        if self.baseline:
            unfiltered = self.kernels if len(rows) == len(self.rows) else self.workspace.kernels(rows)
            self.pairs = compare(self.baseline.kernels(), unfiltered, self.chosen_pairs)
        self.revision += 1

    def take_new_rows(self) -> None:
        if self._extent != self._current_extent():
            self.refresh()

    @property
    def kernels(self) -> list[KernelRow]:
        """Of the rows that pass. The table of launches does without them."""
        if self._kernels is None:
            self._kernels = self.workspace.kernels(self.rows)
        return self._kernels

    def baseline_of(self, row: LaunchRow) -> tuple[Workspace, LaunchRow] | None:
        if self.pinned:
            return None if row is self.pinned else (self.workspace, self.pinned)
        found = counterpart(row, self.pairs)
        return (self.baseline, found) if self.baseline and found else None

    @property
    def is_running(self) -> bool:
        return self.run is not None and self.run.status().phase != "finished"

    @property
    def errors(self) -> list[str]:
        return [*self.workspace.errors, *(self.baseline.errors if self.baseline else [])]

    @property
    def warnings(self) -> list[str]:
        """A report that is being written is often cut short for a moment, which is no news."""
        baseline = self.baseline.warnings if self.baseline else []
        return [*self.errors, *baseline, *([] if self.is_running else self.workspace.warnings)]

    def _current_extent(self) -> object:
        """Reloading the rules gives new workspaces, which may have as many rows as the old."""
        return [(each, len(each.reports), len(each.rows)) for each in (self.workspace, self.baseline) if each]
