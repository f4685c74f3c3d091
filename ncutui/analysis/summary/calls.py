"""Time by caller: Proton's scopes, or the NVTX ranges around ncu's launches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from ...model import CallNode, Report
from ..kernel.nvtx_calls import range_labels
from .groups import NO_RANGE
from .rows import LaunchRow, total_time
from .summary import Summary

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
    """Whether it declares work itself."""
    row: LaunchRow | None
    """For a kernel, its longest launch here."""
    children: tuple["Call", ...]
    """The longest first."""

    def per_second(self, amount: float | None) -> float | None:
        """Return its rate of FLOPs or bytes, if it declares work: a rate over only some kernels would mislead."""
        if not (self.declares and amount and self.inclusive):
            return None
        return 1e9 * amount / self.inclusive


def has_calls(summary: Summary) -> bool:
    """Return whether there is a tree to show."""
    if any(report.calls and report.calls.children for report in summary.reports):
        return True
    return any(row.ranges for row in summary.all_rows)


def call_tree(summary: Summary, report: Report) -> Call:
    """Return one report's tree, with only the branches that lead to chosen rows. Its root has the whole time."""
    chosen = [row for row in summary.rows if row.report is report]
    by_id = {row.id: row for row in summary.all_rows if row.report is report}
    if report.calls is None:
        tree = _totalled(_range_tree(chosen), by_id, summary.names)
        return tree._replace(inclusive=total_time(by_id.values()))
    # Rates need a scope's whole time, so the tree is totalled before it is pruned.
    whole = _totalled(report.calls, by_id, summary.names)
    places = {(row.ranges, row.full_name) for row in chosen}
    return _pruned(whole, lambda row: (row.ranges, row.full_name) in places)


def _range_tree(rows: Sequence[LaunchRow]) -> CallNode:
    """Return the tree of the rows' ranges, with a branch for what lies outside them all."""
    labelled = [row._replace(ranges=range_labels(row.ranges) or (NO_RANGE,)) for row in rows]
    return _group_by_range(labelled)


def _group_by_range(rows: Sequence[LaunchRow], name: str = "", depth: int = 0) -> CallNode:
    """Return the rows below a range as a tree. Launches of one kernel in one range fold into one node."""
    ranges: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    kernels: defaultdict[str, list[LaunchRow]] = defaultdict(list)
    for row in rows:
        if depth < min(len(row.ranges), MAX_RANGE_DEPTH):
            ranges[row.ranges[depth]].append(row)
        else:
            kernels[row.full_name].append(row)
    children = [_group_by_range(inside, label, depth + 1) for label, inside in ranges.items()]
    for full_name, group in kernels.items():
        longest = max(group, key=lambda row: row.duration_ns or 0)
        launches = sum(row.launches for row in group)
        children.append(CallNode(full_name, time=total_time(group), calls=launches, launch=longest.id))
    return CallNode(name, tuple(children))


def walk(call: Call, lasts: tuple[bool, ...] = ()) -> Iterator[tuple[Call, tuple[bool, ...]]]:
    """Yield each node below this one, with whether it and each of its ancestors is the last of its siblings."""
    for child in call.children:
        place = (*lasts, child is call.children[-1])
        yield child, place
        yield from walk(child, place)


def folded(call: Call, most_children: int) -> Call:
    """Return a tree in which each node keeps its longest children, and one more child stands for all the others."""
    children = [folded(child, most_children) for child in call.children[:most_children]]
    others = call.children[most_children:]
    if len(others) == 1 and not others[0].children:  # It takes no more room than its stand-in would.
        children += others
    elif others:
        children.append(_stand_in(others))
    return call._replace(children=tuple(children))


def children_that_fit(call: Call, most_nodes: int) -> int:
    """Return the most children that each node can keep, if about so many nodes are to be left in all."""

    def count_up_to_limit(most_children: int) -> int:
        return sum(1 for _ in islice(_longest_below(call, most_children), most_nodes + 1))

    return max(1, bisect_right(range(1, most_nodes + 1), most_nodes, key=count_up_to_limit))


def _longest_below(call: Call, most_children: int) -> Iterator[Call]:
    for child in call.children[:most_children]:
        yield child
        yield from _longest_below(child, most_children)


def _stand_in(calls: Sequence[Call]) -> Call:
    return Call(
        name=f"({len(calls):,} more)",
        inclusive=_sum(call.inclusive for call in calls),
        exclusive=None,
        calls=sum(call.calls for call in calls),
        flops=None,
        bytes=None,
        declares=False,
        row=None,
        children=(),
    )


def _totalled(node: CallNode, rows: Mapping[int, LaunchRow], names: Mapping[str, str]) -> Call:
    children = [_totalled(child, rows, names) for child in node.children]
    row = None
    calls = node.calls
    if node.launch is not None:
        row = rows.get(node.launch)
    elif not calls:
        calls = sum(child.calls for child in children)
    longest_first = sorted(children, key=lambda child: (child.inclusive is None, -(child.inclusive or 0)))
    return Call(
        name=names[row.full_name] if row else node.name,
        inclusive=_sum([node.time, *(child.inclusive for child in children)]),
        exclusive=node.time,
        calls=calls,
        flops=_sum([node.flops, *(child.flops for child in children)]),
        bytes=_sum([node.bytes, *(child.bytes for child in children)]),
        declares=bool(node.flops or node.bytes),
        row=row,
        children=tuple(longest_first),
    )


def _pruned(call: Call, is_wanted: Callable[[LaunchRow], bool]) -> Call:
    kept = []
    for child in call.children:
        if child.row:
            if is_wanted(child.row):
                kept.append(child)
            continue
        branch = _pruned(child, is_wanted)
        if branch.children:
            kept.append(branch)
    return call._replace(children=tuple(kept))


def _sum(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
