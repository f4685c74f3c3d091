"""All that a session has at one moment. It never changes, so any thread may keep it and look at it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..analysis.compare.comparison import Comparison
from ..analysis.summary.metric_columns import MetricColumns
from ..analysis.summary.summary import Summary
from .inspector import Inspector

if TYPE_CHECKING:
    from ..profiling import Status


@dataclass(frozen=True, eq=False)
class Snapshot:
    inspector: Inspector
    summary: Summary = field(default_factory=Summary)
    """The current run, with the launches that pass the filter."""
    comparison: Comparison = field(default_factory=Comparison)
    filter_text: str = ""
    is_loading: bool = True
    """Whether more rows are still to come."""
    run_status: "Status | None" = None
    """How the profiling run is going, if the session has one."""
    metric_columns: MetricColumns = field(default_factory=MetricColumns)
    """Any metric of any row, read from its report when first asked for. A session's snapshots share these."""

    @property
    def is_running(self) -> bool:
        """Whether the profiler is still at work."""
        return self.run_status is not None and self.run_status.is_going

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been opened or run."""
        return not self.summary.reports and self.run_status is None

    @property
    def errors(self) -> list[str]:
        """Why some of the files that were asked for are missing."""
        of_baselines = [error for diff in self.comparison.diffs for error in diff.before.errors]
        return [*self.summary.errors, *of_baselines]

    @property
    def warnings(self) -> list[str]:
        """All that is amiss, errors first."""
        warnings = self.errors
        for diff in self.comparison.diffs:
            warnings += diff.before.warnings
        if not self.is_running:  # A report that is being written is often cut short for a moment, which is no news.
            warnings += self.summary.warnings
        return warnings

    def has_same_rows(self, other: "Snapshot") -> bool:
        """Return whether the two differ at most in progress, so that tables need not be built again."""
        return self.summary is other.summary and self.comparison is other.comparison
