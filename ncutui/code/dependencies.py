"""The instructions that write an instruction's inputs, and those that read its results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from .flow import Flow

Links = dict[int, set[str]]
"""The registers that each linked instruction shares, by its index."""


def writers(flow: Flow, index: int) -> Links:
    """Return the instructions whose results this one may read, along any path."""
    links: Links = defaultdict(set)
    for earlier, registers in _walk(flow, index, flow.operation(index).reads, flow.predecessors):
        if shared := flow.operation(earlier).writes & registers:
            links[earlier] |= shared
    return dict(sorted(links.items()))


def readers(flow: Flow, index: int) -> Links:
    """Return the instructions that may read this one's results, along any path."""
    links: Links = defaultdict(set)
    for later, registers in _walk(flow, index, flow.operation(index).writes, flow.successors):
        if shared := flow.operation(later).reads & registers:
            links[later] |= shared
    return dict(sorted(links.items()))


def _walk(
    flow: Flow, start: int, registers: frozenset[str], neighbours: Callable[[int], Iterable[int]]
) -> Iterator[tuple[int, frozenset[str]]]:
    """Yield each instruction that is reached, with those of the registers that nothing on the way must overwrite."""
    seen: defaultdict[int, set[str]] = defaultdict(set)
    paths = [(start, registers)]
    while paths:
        index, followed = paths.pop()
        for neighbour in neighbours(index):
            new = followed - seen[neighbour]
            if not new:
                continue
            seen[neighbour] |= new
            yield neighbour, new
            operation = flow.operation(neighbour)
            if operation.is_conditional:
                paths.append((neighbour, new))
            else:
                paths.append((neighbour, new - operation.writes))
