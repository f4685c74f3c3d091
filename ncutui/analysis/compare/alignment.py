"""Lays two sequences side by side, keeping the order of each."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

_MOST_CELLS = 400_000_000
"""The longest common subsequence takes a bit for each pair of items. An edit distance matches fewer, in little room."""


class Match(Enum):
    SAME = auto()
    EDITED = auto()
    """One became the other."""
    UNRELATED = auto()
    """One was removed or the other added, or both, and then they only share a row to save space."""


class Row(NamedTuple):
    """Indices into each side's lines or instructions."""

    old: int | None
    new: int | None
    match: Match


Keyed = Sequence[tuple[int, Hashable]]
"""Some indices, each with what its item is known by."""
GapFiller = Callable[[Sequence[int], Sequence[int]], Iterator[Row]]
"""Gives the rows for two stretches in which nothing matched."""


def unrelated(old: Sequence[int], new: Sequence[int]) -> Iterator[Row]:
    for old_index, new_index in zip_longest(old, new):
        yield Row(old_index, new_index, Match.UNRELATED)


def align(old: Keyed, new: Keyed, match: Match, fill_gap: GapFiller = unrelated) -> Iterator[Row]:
    """Yield a row with this match for as many items with equal keys as can be, and leave the rest to `fill_gap`."""
    old_indices = [index for index, _ in old]
    new_indices = [index for index, _ in new]
    measure = LCSseq if len(old) * len(new) <= _MOST_CELLS else Levenshtein
    edits = measure.editops([key for _, key in old], [key for _, key in new])
    old_done = new_done = 0
    for block in edits.as_matching_blocks():  # The last is empty, and lies at both ends.
        yield from fill_gap(old_indices[old_done : block.a], new_indices[new_done : block.b])
        old_done = block.a + block.size
        new_done = block.b + block.size
        for step in range(block.size):
            yield Row(old_indices[block.a + step], new_indices[block.b + step], match)
