"""A run narrowed to the few kernels or launches that come first by some measure."""

from .summary import Summary


def longest_kernels(summary: Summary, count: int | None) -> Summary:
    """Return the run with only the kernels that take longest in total, or with all for a count of None."""
    if count is None:
        return summary
    kept = {kernel.full_name for kernel in summary.kernels[:count]}
    return summary.selecting([row for row in summary.rows if row.full_name in kept])


def longest_launches(summary: Summary, count: int | None) -> Summary:
    """Return the run with only its longest launches, the longest first, or as it is for a count of None."""
    if count is None:
        return summary
    ranked = sorted(summary.rows, key=lambda row: -(row.duration_ns or 0))
    return summary.selecting(ranked[:count])


def most_promising_launches(summary: Summary, count: int) -> Summary:
    """Return the run with only the launches whose best fix would save most time, in that order."""
    by_time = longest_launches(summary, len(summary.rows)).rows
    ranked = sorted(by_time, key=lambda row: -(row.duration_ns or 0) * (row.likely_gain_pct or 0))
    return summary.selecting(ranked[:count])
