"""What the user is looking at: reports, a filter, a baseline, and perhaps a run that is still going."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ncutui.analysis.compare import Pair, compare, counterpart
from ncutui.analysis.overview import KernelRow, LaunchRow, total_time
from ncutui.analysis.query import Query, Selection
from ncutui.analysis.workspace import Workspace

if TYPE_CHECKING:
    from ncutui.profiling import Run


@dataclass(eq=False)
class Exploration:
    workspace: Workspace
    baseline: Workspace | None = None
    run: "Run | None" = None
    selection: Selection = field(default=Selection())
    filter_text: str = ""
    query: Query = field(default=Query())
    pinned: LaunchRow | None = None
    """A launch of this workspace that all are compared with, in place of the baseline."""
    chosen_pairs: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    is_loading: bool = True

    # Worked out by `refresh`.
    rows: list[LaunchRow] = field(default_factory=list)
    kernels: list[KernelRow] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    total_ns: float | None = None
    revision: int = 0
    """Rises whenever the above change, so that a screen can tell whether it is out of date."""
    _counts: tuple[int, int] = (-1, -1)

    def refresh(self) -> None:
        rows = list(self.workspace.rows)
        self._counts = len(rows), self._baseline_count
        self.rows = self.query.select(self.selection.select(rows, self.workspace), self.workspace)
        self.kernels = self.workspace.kernels(self.rows)
        self.total_ns = total_time(rows)
        if self.baseline:
            unfiltered = self.kernels if len(rows) == len(self.rows) else self.workspace.kernels(rows)
            self.pairs = compare(self.baseline.kernels(), unfiltered, self.chosen_pairs)
        self.revision += 1

    def take_new_rows(self) -> None:
        if self._counts != (len(self.workspace.rows), self._baseline_count):
            self.refresh()

    def baseline_of(self, row: LaunchRow) -> tuple[Workspace, LaunchRow] | None:
        if self.pinned:
            return None if row is self.pinned else (self.workspace, self.pinned)
        found = counterpart(row, self.pairs)
        return (self.baseline, found) if self.baseline and found else None

    @property
    def is_running(self) -> bool:
        return self.run is not None and self.run.status().phase != "finished"

    @property
    def warnings(self) -> list[str]:
        """A report that is being written is often cut short for a moment, which is no news."""
        baseline = self.baseline.warnings if self.baseline else []
        return [*self.errors, *baseline, *([] if self.is_running else self.workspace.warnings)]

    @property
    def _baseline_count(self) -> int:
        return len(self.baseline.rows) if self.baseline else 0
