"""A session's diff, with the kernels paired that the user named."""

from collections.abc import Iterable, Sequence

from ..analysis.compare.comparison import Diff
from ..analysis.summary.names import full_name_of
from ..analysis.summary.rows import KernelRow
from ..analysis.summary.summary import Summary
from .session import Session


def diff_with_pairs(session: Session, name_pairs: Sequence[tuple[str, str]], *, is_one_report: bool) -> Diff:
    """Return the diff from the session's only baseline. Each pair is a kernel's name before and after, as typed."""
    (diff,) = session.snapshot.comparison.diffs
    if not name_pairs:
        return diff
    chosen = {}
    for old, new in name_pairs:
        after = full_name_of(new, diff.after.names, "AFTER")
        chosen[after] = full_name_of(old, diff.before.names, "BEFORE")
    session.set_pairs(chosen)
    (diff,) = session.snapshot.comparison.diffs
    if not is_one_report:
        return diff
    # Every other kernel would be compared with itself.
    named = [pair for pair in diff.pairs if pair.after and pair.after.full_name in chosen]
    old_run = _only(diff.before, [pair.before for pair in named])
    new_run = _only(diff.after, [pair.after for pair in named])
    return Diff(old_run, new_run, named)


def pair_along_runs(session: Session, name_pairs: Sequence[tuple[str, str]]) -> None:
    """Pair kernels by their names as typed, wherever one run has the first and a later one the second."""
    runs = session.snapshot.comparison.runs
    earlier_names = {full: short for run in runs[:-1] for full, short in run.names.items()}
    later_names = {full: short for run in runs[1:] for full, short in run.names.items()}
    for old, new in name_pairs:
        before = full_name_of(old, earlier_names, "the earlier runs")
        session.pair(before, full_name_of(new, later_names, "the later runs"))


def _only(run: Summary, kernels: Iterable[KernelRow | None]) -> Summary:
    return run.selecting([row for kernel in kernels if kernel for row in kernel.rows])
