"""The short answer: the few kernels that matter, and the best fixes for each."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Kind, Severity
from ...model.call import Frame
from ..engine.assessment import Assessment, Problem
from ..sequence.places import call_place
from .fixes import best_fixes
from .rows import KernelRow, LaunchRow
from .summary import Summary

_LONGEST = 3
_LEAST_SHARE = 0.01
"""A change of less of the time could not be told from noise."""
_DEFINITE_FAULTS = (Kind.COALESCING, Kind.BANK_CONFLICTS, Kind.LOCAL_MEMORY)
"""ncu's findings of these kinds name a mistake in the code. An export keeps them, but not the counters behind them."""


class Remedy(NamedTuple):
    """A problem of a kernel, with what its fix comes to in the whole run."""

    problem: Problem
    saved_ns: float | None
    frame: Frame | None = None
    """For a fix to the calls and not the kernel, the line that makes them."""


def kernels_that_matter(summary: Summary) -> list[KernelRow]:
    """Return the longest kernels and those with the best fixes, the longest first."""
    kernels = summary.kernels
    least_ns = _LEAST_SHARE * sum([kernel.duration_ns or 0 for kernel in kernels])
    wanted = {kernel.full_name for kernel in kernels[:1]}
    wanted |= {kernel.full_name for kernel in kernels[:_LONGEST] if (kernel.duration_ns or 0) >= least_ns}
    wanted |= {fix.best.full_name for fix in best_fixes(kernels) if fix.saved_ns >= least_ns}
    return [kernel for kernel in kernels if kernel.full_name in wanted]


def telling_launch(kernel: KernelRow) -> LaunchRow:
    """Return the launch in which a kernel's best fix saves most or, if it has none, its longest."""
    fixes = best_fixes([kernel], count=1)
    return fixes[0].best if fixes else kernel.longest


def remedies(summary: Summary, kernel: KernelRow, assessment: Assessment) -> list[Remedy]:
    """Return the fixes to one of a kernel's launches and to any of its calls, those that save most first."""
    found = list(_of_calls(summary, kernel))
    for problem in assessment.problems():
        if not problem.lead.launches and is_worth_fixing(problem, assessment):
            found.append(Remedy(problem, _saved_in_all_launches(kernel, problem.lead.title)))
    return sorted(found, key=lambda remedy: (remedy.problem.lead.kind is not Kind.DEBUG_BUILD, -(remedy.saved_ns or 0)))


def is_worth_fixing(problem: Problem, assessment: Assessment) -> bool:
    """Return whether one of a launch's problems belongs in a short list of things to change."""
    lead = problem.lead
    if problem.is_minor or lead.severity < Severity.OPTIMIZATION or lead.kind in (Kind.CAPTURE, Kind.FLOOR):
        return False
    # ncu has something to say of every kernel, so it speaks only where our rules cannot.
    is_unchecked = lead.kind in _DEFINITE_FAULTS and lead.kind not in assessment.checked_kinds
    return lead.origin != "report" or not assessment.is_modelled or is_unchecked


def _saved_in_all_launches(kernel: KernelRow, title: str) -> float | None:
    savings = [
        (row.duration_ns or 0) * gain_pct / 100 for row in kernel.rows for name, gain_pct in row.gains if name == title
    ]
    return sum(savings) if savings else None


def _of_calls(summary: Summary, kernel: KernelRow) -> Iterator[Remedy]:
    """Yield each piece of advice that a kernel has a part in, with what it saves wherever it recurs."""
    of_kernel = [advice for row in kernel.rows for advice in row.advice]
    in_rising_order = sorted(of_kernel, key=lambda advice: advice.saved_ns)
    for fix, best in {advice.fix: advice for advice in in_rising_order}.items():
        parts = [(row, advice) for row in summary.all_rows for advice in row.advice if advice.fix == fix]
        recurrences = {id(advice): advice.saved_ns for _, advice in parts}
        frames = (row.call.frame for row, _ in parts if row.call and call_place(row.call) == best.place)
        yield Remedy(Problem(best.finding), sum(recurrences.values()), next(frames, None))
