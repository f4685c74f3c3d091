"""Time by caller: Proton's scopes, or the NVTX ranges around ncu's launches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...model import CallNode, Report
from ...session.workspace import Workspace
from .rows import LaunchRow, total_time

MAX_RANGE_DEPTH = 200


class Call(NamedTuple):
    """A node of the tree, with figures that include everything below it."""

    name: str
    inclusive: float | None
    exclusive: float | None
    calls: int
    """The launches in it, or how often a scope inside a kernel ran. 0 where they were not counted."""
    flops: float | None
    bytes: float | None
    declares: bool
    """Whether it declares work itself. A rate over only some of a node's kernels would mislead."""
    row: LaunchRow | None
    """For a kernel, its longest launch here."""
    children: tuple["Call", ...]
    """The longest first."""


def has_calls(workspace: Workspace) -> bool:
    """Whether there is a tree to show."""
    return any(report.calls and report.calls.children for report in workspace.reports) or any(
        row.ranges for row in workspace.rows
    )


def call_tree(workspace: Workspace, report: Report, rows: Iterable[LaunchRow]) -> Call:
    """One report's tree, with only the branches that lead to these rows."""
    kept = [row for row in rows if row.report is report]
    known = {row.id: row for row in workspace.rows if row.report is report}
    if report.calls is None:
        return _totalled(group_by_range(kept), known, workspace.names)
    # Rates need a scope's whole time, so the tree is totalled before it is pruned.
    places = {(row.ranges, row.full_name) for row in kept}
    whole = _totalled(report.calls, known, workspace.names)
    return _pruned(whole, lambda row: (row.ranges, row.full_name) in places)


def group_by_range(rows: Sequence[LaunchRow], name: str = "", depth: int = 0) -> CallNode:
    """Launches of one kernel in one range fold into one node."""
    ranges: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    kernels: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    for row in rows:
        is_deeper = depth < min(len(row.ranges), MAX_RANGE_DEPTH)
        (ranges[row.ranges[depth]] if is_deeper else kernels[row.full_name]).append(row)
    children = [group_by_range(inside, label, depth + 1) for label, inside in ranges.items()]
    for full_name, group in kernels.items():
        longest = max(group, key=lambda row: row.duration_ns or 0)
        children.append(
            CallNode(full_name, (), total_time(group), sum(row.launches for row in group), launch=longest.id)
        )
    return CallNode(name, tuple(children))


def walk(call: Call, lasts: tuple[bool, ...] = ()) -> Iterator[tuple[Call, tuple[bool, ...]]]:
    """Each node below this one, with whether it and each of its ancestors is the last of its siblings."""
    for child in call.children:
        place = (*lasts, child is call.children[-1])
        yield child, place
        yield from walk(child, place)


def _totalled(node: CallNode, rows: Mapping[int, LaunchRow], names: Mapping[str, str]) -> Call:
    children = [_totalled(child, rows, names) for child in node.children]
    row = None if node.launch is None else rows.get(node.launch)
    is_kernel = node.launch is not None
    return Call(
        name=names[row.full_name] if row else node.name,
        inclusive=_sum([node.time, *(child.inclusive for child in children)]),
        exclusive=node.time,
        calls=node.calls if is_kernel or node.calls else sum(child.calls for child in children),
        flops=_sum([node.flops, *(child.flops for child in children)]),
        bytes=_sum([node.bytes, *(child.bytes for child in children)]),
        declares=bool(node.flops or node.bytes),
        row=row,
        children=tuple(sorted(children, key=lambda child: (child.inclusive is None, -(child.inclusive or 0)))),
    )


def _pruned(call: Call, wanted: Callable[[LaunchRow], bool]) -> Call:
    kept = [
        child if child.row else _pruned(child, wanted) for child in call.children if not child.row or wanted(child.row)
    ]
    return call._replace(children=tuple(child for child in kept if child.row or child.children))


def _sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
