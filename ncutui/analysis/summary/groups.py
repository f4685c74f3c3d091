"""Launches by operator and by range. Each launch is in exactly one group, so the groups add up to the whole."""

from collections import defaultdict
from collections.abc import Iterable

from ..kernel.nvtx_calls import phase, range_labels
from .rows import KernelRow, LaunchRow, group_row, longest_first

NO_OPERATOR = "(no operator)"
NO_RANGE = "(outside any range)"


def operator_rows(rows: Iterable[LaunchRow]) -> list[KernelRow]:
    """Return a row for each innermost operator, the longest in total first."""
    groups: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    for row in rows:
        groups[row.operator].append(row)
    return longest_first(group_row(operator or NO_OPERATOR, operator, group) for operator, group in groups.items())


def range_path(row: LaunchRow) -> tuple[str, ...]:
    """Return the ranges that a launch is grouped by. An operator's range counts only where no other is around it."""
    return phase(row.ranges) or range_labels(row.ranges[:1])


def range_rows(rows: Iterable[LaunchRow]) -> list[KernelRow]:
    """Return a row for each nest of ranges, with the launches directly inside it, the longest in total first."""
    groups: defaultdict[tuple[str, ...], list[LaunchRow]] = defaultdict(list)
    for row in rows:
        groups[range_path(row)].append(row)
    named = [("/".join(labels), group) for labels, group in groups.items()]
    return longest_first(group_row(path or NO_RANGE, path, group) for path, group in named)
