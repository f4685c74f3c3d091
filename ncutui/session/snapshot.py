"""All that a session has at one moment. It never changes, so any thread may keep it and look at it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..analysis.compare.comparison import Comparison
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

    @property
    def is_running(self) -> bool:
        return self.run_status is not None and self.run_status.phase != "finished"

    @property
    def errors(self) -> list[str]:
        """Why some of the files that were asked for are missing."""
        of_baselines = [error for diff in self.comparison.diffs for error in diff.before.errors]
        return [*self.summary.errors, *of_baselines]

    @property
    def warnings(self) -> list[str]:
        """All that is amiss, errors first."""
        warnings = self.errors + [warning for diff in self.comparison.diffs for warning in diff.before.warnings]
        if not self.is_running:  # A report that is being written is often cut short for a moment, which is no news.
            warnings += self.summary.warnings
        return warnings

    def has_same_rows(self, other: "Snapshot") -> bool:
        """Return whether the two differ at most in progress, so that tables need not be built again."""
        return self.summary is other.summary and self.comparison is other.comparison
