"""The short answer: the few kernels that matter, and the best fixes for each."""

from ...model import Kind, Severity
from ..engine.assessment import Assessment, Problem
from .fixes import best_fixes
from .rows import KernelRow, LaunchRow
from .summary import Summary

_LONGEST = 3
_LEAST_SHARE = 0.01
"""No fix to a kernel with less of the time could be told from noise."""


def kernels_that_matter(summary: Summary) -> list[KernelRow]:
    """Return the longest kernels and those with the best fixes, the longest first."""
    least_ns = _LEAST_SHARE * sum([kernel.duration_ns or 0 for kernel in summary.kernels])
    large = [kernel for kernel in summary.kernels if (kernel.duration_ns or 0) >= least_ns]
    wanted = {kernel.full_name for kernel in summary.kernels[:1] + large[:_LONGEST]}
    wanted |= {fix.best.full_name for fix in best_fixes(large)}
    return [kernel for kernel in summary.kernels if kernel.full_name in wanted]


def telling_launch(kernel: KernelRow) -> LaunchRow:
    """Return the launch in which a kernel's best fix saves most or, if it has none, its longest."""
    fixes = best_fixes([kernel], count=1)
    return fixes[0].best if fixes else kernel.longest


def is_worth_fixing(problem: Problem, assessment: Assessment) -> bool:
    """Return whether one of a launch's problems belongs in a short list of things to change."""
    lead = problem.lead
    if problem.is_minor or lead.severity < Severity.OPTIMIZATION or lead.kind in (Kind.CAPTURE, Kind.FLOOR):
        return False
    # ncu has something to say of every kernel, so it speaks only where our rules cannot.
    return lead.origin != "report" or not assessment.is_modelled


def saved_in_all_ns(kernel: KernelRow, title: str) -> float | None:
    """Return what the fix of this title saves over all of a kernel's launches, or None if no gain is predicted."""
    savings = [
        (row.duration_ns or 0) * gain_pct / 100 for row in kernel.rows for name, gain_pct in row.gains if name == title
    ]
    return sum(savings) if savings else None
