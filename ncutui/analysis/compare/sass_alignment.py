"""Lays two builds' instructions side by side: loop against loop, and within that by each instruction's shape."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...code.listing import Listing
from .alignment import Match, Row, align

_REGISTER = re.compile(r"\b(U?[RP]|S?B)\d+\b(?:\.reuse)?")
_OFFSET = re.compile(r"\+?-?0x[0-9a-f]+(?=\])")
_MOST_LOOP_PAIRS = 10_000
_MOST_DEPTH = 8


@lru_cache(maxsize=1 << 14)
def shape_of(text: str) -> str:
    """Return an instruction without its register numbers and offsets: `LDG.E R, desc[UR][R.64]`."""
    return _OFFSET.sub("", _REGISTER.sub(r"\1", text))


class _Code(NamedTuple):
    shapes: list[str]
    opcodes: list[str]
    loops: list[range]
    """In order, each before those inside it."""

    @classmethod
    def of(cls, listing: Listing) -> "_Code":
        indices = range(_length_without_padding(listing))
        shapes = [shape_of(_without_target(listing, index)) for index in indices]
        loops = [range(loop.head, loop.latch + 1) for loop in listing.loops if loop.head < loop.latch]
        loops.sort(key=lambda loop: (loop.start, -loop.stop))
        return cls(shapes, [listing.opcode(index) for index in indices], loops)

    def outermost_loops(self, stretch: range) -> list[range]:
        """Return the loops inside a stretch that lie in no other."""
        found = []
        free_from = stretch.start
        for loop in self.loops:
            if free_from <= loop.start and loop.stop <= stretch.stop:
                found.append(loop)
                free_from = loop.stop
        return found

    def mix(self, stretch: range) -> Counter[str]:
        return Counter(self.opcodes[stretch.start : stretch.stop])


def align_sass(before: Listing, after: Listing) -> list[Row]:
    """Return the rows. Instructions of one shape are the same, and others of one opcode may be edits."""
    old = _Code.of(before)
    new = _Code.of(after)

    def by_opcode(old_gap: Sequence[int], new_gap: Sequence[int]) -> Iterator[Row]:
        return align([(i, old.opcodes[i]) for i in old_gap], [(i, new.opcodes[i]) for i in new_gap], Match.EDITED)

    def by_shape(old_part: range, new_part: range) -> Iterator[Row]:
        old_keys = [(index, old.shapes[index]) for index in old_part]
        new_keys = [(index, new.shapes[index]) for index in new_part]
        return align(old_keys, new_keys, Match.SAME, by_opcode)

    parts = _parts(old, new, range(len(old.shapes)), range(len(new.shapes)), depth=0)
    return [row for old_part, new_part in parts for row in by_shape(old_part, new_part)]


def _parts(old: _Code, new: _Code, old_stretch: range, new_stretch: range, depth: int) -> Iterator[tuple[range, range]]:
    """Yield two stretches cut into parts that belong together, at the ends of the loops that pair."""
    old_done = old_stretch.start
    new_done = new_stretch.start
    pairs = _paired_loops(old, new, old_stretch, new_stretch) if depth < _MOST_DEPTH else []
    for old_loop, new_loop in pairs:
        yield range(old_done, old_loop.start), range(new_done, new_loop.start)
        yield from _parts(old, new, old_loop[:-1], new_loop[:-1], depth + 1)
        yield old_loop[-1:], new_loop[-1:]
        old_done = old_loop.stop
        new_done = new_loop.stop
    yield range(old_done, old_stretch.stop), range(new_done, new_stretch.stop)


def _paired_loops(old: _Code, new: _Code, old_stretch: range, new_stretch: range) -> list[tuple[range, range]]:
    """Return the outermost loops paired in order, so that they have most opcodes in common."""
    old_loops = old.outermost_loops(old_stretch)
    new_loops = new.outermost_loops(new_stretch)
    if len(old_loops) * len(new_loops) > _MOST_LOOP_PAIRS:
        return []
    new_mixes = [new.mix(loop) for loop in new_loops]

    # For the old loops so far and the first n new ones: the best count of shared opcodes, and its pairs.
    best: list[tuple[int, list[tuple[range, range]]]] = [(0, [])] * (len(new_loops) + 1)
    for old_loop in old_loops:
        old_mix = old.mix(old_loop)
        without_it = best
        best = without_it[:1]
        for n, new_loop in enumerate(new_loops):
            shared, pairs = without_it[n]
            paired = (shared + (old_mix & new_mixes[n]).total(), [*pairs, (old_loop, new_loop)])
            best.append(max(without_it[n + 1], best[n], paired, key=lambda option: option[0]))
    return best[-1][1]


def _without_target(listing: Listing, index: int) -> str:
    text = listing.instructions[index].sass
    if listing.flow.branch_target(index) is None:
        return text
    return text[: text.rindex("0x")]


def _length_without_padding(listing: Listing) -> int:
    """Return how many instructions come before the NOPs that pad a function."""
    length = len(listing.instructions)
    while length and listing.opcode(length - 1) == "NOP":
        length -= 1
    return length
