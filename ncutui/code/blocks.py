"""A function's basic blocks: stretches of instructions that are entered at the top and left at the bottom."""

from itertools import chain, pairwise
from typing import NamedTuple

from . import sass
from .flow import Flow


class Block(NamedTuple):
    """Blocks are named by their index. A call is no edge: it comes back to the instruction after it."""

    instructions: range
    successors: list[int]
    predecessors: list[int]


def basic_blocks(flow: Flow) -> list[Block]:
    """Return the blocks, in the order of their addresses."""
    count = len(flow.instructions)
    ends = [index for index in range(count) if flow.operation(index).opcode in sass.ENDS]
    targets = {end: flow.branch_targets(end) for end in ends}
    entries = flow.function_entries
    starts = sorted({0, count, *entries, *chain(*targets.values()), *(end + 1 for end in ends)})
    blocks = [Block(range(start, stop), [], []) for start, stop in pairwise(starts)]
    block_at = {start: number for number, start in enumerate(starts)}

    for number, block in enumerate(blocks):
        last = block.instructions[-1]
        following = list(targets.get(last, ()))
        if flow.operation(last).falls_through and last + 1 < count and last + 1 not in entries:
            following.append(last + 1)
        for start in dict.fromkeys(following):
            block.successors.append(block_at[start])
            blocks[block_at[start]].predecessors.append(number)
    return blocks
