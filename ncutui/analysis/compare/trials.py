"""Launches that look like an autotuner's trials: several shapes, and then one that is repeated."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

from ...model import Report
from ..summary.rows import KernelRow, LaunchRow, grid_and_block
from ..summary.summary import Summary

_FEWEST_SHAPES = 3
_FEWEST_REPEATS = 3
_MOST_NAMED = 3


def trial_warnings(before: Summary, after: Summary) -> list[str]:
    """Return a sentence that names the kernels with trials and says how to leave those out, if there are any."""
    kernels = [*before.kernels, *after.kernels]
    starts = [(kernel, start) for kernel in kernels for start in _starts_of_work(kernel)]
    if not starts:
        return []
    names = list(dict.fromkeys(kernel.kernel for kernel, _ in starts))
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        listed += f" and {len(names) - _MOST_NAMED} more"

    first = max(start for _, start in starts)
    remedy = "profile only after a warm-up, as with ncu --launch-skip"
    if all(any(row.id >= first for row in kernel.rows) for kernel in kernels):
        remedy = f"add --filter 'launch>={first}', or {remedy}"
    symptom = f"The first launches of {listed} look like an autotuner's trials: several shapes, then one repeated."
    return [f"{symptom} To leave them out, {remedy}."]


def _starts_of_work(kernel: KernelRow) -> list[int]:
    """Return the ID of a kernel's first launch after its trials, for each report in which it has some."""
    by_report: defaultdict[Report, list[LaunchRow]] = defaultdict(list)
    for row in kernel.rows:
        by_report[row.report].append(row)
    starts = []
    for rows in by_report.values():
        *trials, work = [list(stretch) for _, stretch in groupby(rows, grid_and_block)]
        if _are_trials(trials, work):
            starts.append(work[0].id)
    return starts


def _are_trials(trials: Sequence[Sequence[LaunchRow]], work: Sequence[LaunchRow]) -> bool:
    """Return whether stretches of launches, each of one shape, look like the search that led to the last stretch."""
    shapes = [grid_and_block(stretch[0]) for stretch in (*trials, work)]
    steps = list(pairwise(shapes))
    is_loop = len(set(steps)) < len(steps)
    if len(set(shapes)) < _FEWEST_SHAPES or is_loop:
        return False
    lengths = [len(trial) for trial in trials]
    if shapes[-1] in shapes[:-1]:
        # One launch of the winner is enough where each candidate was timed several times.
        return len(work) > 1 or min(lengths) > 1
    return len(work) >= _FEWEST_REPEATS and len(work) > max(lengths)
