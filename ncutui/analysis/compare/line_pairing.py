"""Which source line of one build is which line of another, whatever an edit did to their numbers."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...code.listing import Listing

LinePair = tuple[int | None, int | None]
"""Indices into each listing's lines. One is None for a line that was added or removed."""


def pair_lines(before: "Listing", after: "Listing") -> list[LinePair]:
    """The lines that have code: by their text, and those that were edited by their place among the rest."""
    textless = {line.file.name for listing in (before, after) for line in listing.lines if not line.file.lines}
    old, new = _keys(before, textless), _keys(after, textless)
    old_lines, new_lines = list(old), list(new)
    pairs: list[LinePair] = []
    edits = []
    for kind, *ends in SequenceMatcher(None, [*old.values()], [*new.values()], autojunk=False).get_opcodes():
        gone, come = old_lines[ends[0] : ends[1]], new_lines[ends[2] : ends[3]]
        if kind == "equal":
            pairs += zip(gone, come, strict=True)
        else:
            edits.append((gone, come))

    loose = defaultdict(list)
    for line in (line for gone, _ in edits for line in gone):
        loose[old[line]].append(line)
    moved = {line: loose[new[line]].pop(0) for _, come in edits for line in come if loose[new[line]]}
    pairs += [(was, line) for line, was in moved.items()]
    taken = set(moved.values())
    for gone, come in edits:
        gone, come = [line for line in gone if line not in taken], [line for line in come if line not in moved]
        if len(gone) == len(come):
            pairs += zip(gone, come, strict=True)
        else:  # Which became which cannot be told.
            pairs += [*zip_longest(gone, ()), *zip_longest((), come)]
    return pairs


def _keys(listing: "Listing", textless: set[str]) -> dict[int, str]:
    return {
        index: line.place if line.text is None or line.file.name in textless else "".join(line.text.split())
        for index, line in enumerate(listing.lines)
        if line.instructions
    }
