"""The loops of the machine code, which are what is left after the compiler has unrolled the source's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import counters, sass
from .blocks import Block
from .counters import Counters
from .flow import Flow

_MOST_WORK = 2_000_000
"""Instructions in all loops together. Only a crafted report nests so deeply."""


class Loop(NamedTuple):
    """Instructions are named by their index."""

    head: int
    """The instruction that each trip starts with."""
    latch: int
    """The last branch back to it, which has the line of the `for` or `while`."""
    body: list[int]
    """Its instructions, with those of the loops inside it."""
    depth: int
    """How many loops lie around it."""
    trips: float | None
    """How often a thread goes round each time that it enters, on average. None if it never ran, or is not known."""


def find_loops(flow: Flow, blocks: Sequence[Block], counted: Counters) -> list[Loop]:
    """Return the natural loops, each before those inside it. A branch backwards is often no loop."""
    latches = _latches_by_head(flow, blocks)
    depths = [0] * len(blocks)
    loops = []
    work = 0
    for head, its_latches in latches.items():
        members = _members(blocks, head, its_latches)
        body = [index for member in sorted(members) for index in blocks[member].instructions]
        latch = blocks[max(its_latches)].instructions[-1]
        trips = _trips(flow, blocks, counted, head, members)
        loops.append(Loop(blocks[head].instructions.start, latch, body, depths[head], trips))
        for member in members:
            depths[member] += 1
        work += len(body)
        if work > _MOST_WORK:
            break
    return sorted(loops, key=lambda loop: (loop.body[0], loop.depth))


def _latches_by_head(flow: Flow, blocks: Sequence[Block]) -> dict[int, list[int]]:
    """Return the blocks that branch back to each block which dominates them. Outer loops come first."""
    entries = [number for number, block in enumerate(blocks) if block.instructions.start in flow.function_entries]
    order = _reverse_postorder(blocks, entries)
    dominators = dict.fromkeys(order, -1)  # Bit masks, and at first all blocks.
    dominators.update((entry, 1 << entry) for entry in entries)
    has_changed = True
    while has_changed:
        has_changed = False
        for number in order:
            common = dominators[number]
            for predecessor in blocks[number].predecessors:
                common &= dominators.get(predecessor, -1) | 1 << number
            has_changed |= common != dominators[number]
            dominators[number] = common

    latches = defaultdict(list)
    for head in order:
        for predecessor in blocks[head].predecessors:
            if dominators.get(predecessor, 0) >> head & 1:
                latches[head].append(predecessor)
    return latches


def _reverse_postorder(blocks: Sequence[Block], entries: Sequence[int]) -> list[int]:
    """Return the blocks that can be reached, each before those that it leads to, but for branches back."""
    finished = []
    seen = set(entries)
    path = [(entry, iter(blocks[entry].successors)) for entry in entries]
    while path:
        number, successors = path[-1]
        following = next((successor for successor in successors if successor not in seen), None)
        if following is None:
            finished.append(number)
            path.pop()
        else:
            seen.add(following)
            path.append((following, iter(blocks[following].successors)))
    return finished[::-1]


def _members(blocks: Sequence[Block], head: int, latches: Sequence[int]) -> set[int]:
    """Return the blocks from which a latch is reached without passing the head."""
    members = {head}
    waiting = list(latches)
    while waiting:
        number = waiting.pop()
        if number not in members:
            members.add(number)
            waiting += blocks[number].predecessors
    return members


def _trips(flow: Flow, blocks: Sequence[Block], counted: Counters, head: int, members: set[int]) -> float | None:
    """Return the threads that reached the head, over those that came from outside the loop."""
    reached = counted.column(counters.THREADS_REACHED)
    if reached is None:
        return None
    arrivals = float(reached[blocks[head].instructions.start])
    inside = [origin for origin in blocks[head].predecessors if origin in members]
    outside = [origin for origin in blocks[head].predecessors if origin not in members]
    entering = list(_threads_along(flow, blocks, counted, outside, head))
    repeating = list(_threads_along(flow, blocks, counted, inside, head))
    if len(repeating) == len(inside):
        entries = arrivals - sum(repeating)
    elif len(entering) == len(outside):
        entries = sum(entering)
    else:
        return None
    if not 0 < entries <= arrivals:
        return None
    return arrivals / entries


def _threads_along(
    flow: Flow, blocks: Sequence[Block], counted: Counters, origins: Sequence[int], target: int
) -> Iterator[float]:
    """Yield how many threads went from each of these blocks to the target, where the counters tell."""
    reached = counted.column(counters.THREADS_REACHED)
    predicated_on = counted.column(counters.THREADS_EXECUTED)
    if reached is None or predicated_on is None:
        return
    for origin in origins:
        last = blocks[origin].instructions[-1]
        text = flow.instructions[last].sass
        if flow.operation(last).opcode not in sass.ENDS:
            yield float(reached[last])
        elif not sass.is_decided_by_guard(text):
            continue
        elif flow.branch_target(last) == blocks[target].instructions.start:
            yield float(predicated_on[last])
        else:
            yield float(reached[last] - predicated_on[last])
