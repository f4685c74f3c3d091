"""A run narrowed to the few kernels or launches that come first by some measure."""

from .rows import LaunchRow
from .summary import Summary


def longest_launches(summary: Summary) -> Summary:
    """Return the run with its launches in order of time, the longest first."""
    return summary.selecting(sorted(summary.rows, key=lambda row: -(row.duration_ns or 0)))


def most_promising_launches(summary: Summary, count: int) -> Summary:
    """Return the run with only the launches whose best fix would save most time, in that order."""
    by_time = longest_launches(summary).rows
    chosen: list[LaunchRow] = []
    seen: set[int] = set()
    for row in sorted(by_time, key=lambda row: -row.saved_ns):
        shared = {id(advice) for advice in row.advice}
        # The longest launch of a run stands for the others.
        if len(chosen) < count and (row.gains or not shared or shared - seen):
            chosen.append(row)
            seen |= shared
    return summary.selecting(chosen)
