"""Which source line of one build is which line of another, whatever an edit did to their numbers."""

from collections import defaultdict
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ...code.line_map import SourceLine
    from ...code.listing import Listing

LinePair = tuple[int | None, int | None]
"""Indices into each listing's lines. One is None for a line that was added or removed."""

_Keys = dict[int, str]
"""What each line is known by, by its index."""


class _Edit(NamedTuple):
    """A stretch of lines that was replaced by another. Either may be empty."""

    removed: list[int]
    added: list[int]


def pair_lines(before: "Listing", after: "Listing") -> list[LinePair]:
    """Return the pairs of lines that have code: by their text, and if edited, by their place among the rest."""
    textless = textless_files(before, after)
    old = _keys(before, textless)
    new = _keys(after, textless)
    pairs, edits = _unchanged_and_edits(old, new)

    moved_from = _moves(edits, old, new)
    pairs += [(old_line, new_line) for new_line, old_line in moved_from.items()]

    moved_away = set(moved_from.values())
    for edit in edits:
        removed = [line for line in edit.removed if line not in moved_away]
        added = [line for line in edit.added if line not in moved_from]
        if len(removed) == len(added):
            pairs += zip(removed, added, strict=True)
        else:  # Which became which cannot be told.
            pairs += [(line, None) for line in removed]
            pairs += [(None, line) for line in added]
    return pairs


def textless_files(before: "Listing", after: "Listing") -> set[str]:
    """Return the names of the files whose text is missing on either side."""
    return {file.name for file in (*before.files, *after.files) if not file.lines}


def line_key(line: "SourceLine", textless: set[str]) -> str:
    """Return what a line is known by: its text without spaces, or failing that, its file and number."""
    if line.text is None or line.file.name in textless:
        return line.place
    return "".join(line.text.split())


def _keys(listing: "Listing", textless: set[str]) -> _Keys:
    return {index: line_key(line, textless) for index, line in enumerate(listing.lines) if line.instructions}


def _unchanged_and_edits(old: _Keys, new: _Keys) -> tuple[list[LinePair], list[_Edit]]:
    old_lines = list(old)
    new_lines = list(new)
    matcher = SequenceMatcher(None, list(old.values()), list(new.values()), autojunk=False)
    unchanged: list[LinePair] = []
    edits = []
    for kind, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        old_stretch = old_lines[old_start:old_stop]
        new_stretch = new_lines[new_start:new_stop]
        if kind == "equal":
            unchanged += zip(old_stretch, new_stretch, strict=True)
        else:
            edits.append(_Edit(old_stretch, new_stretch))
    return unchanged, edits


def _moves(edits: list[_Edit], old: _Keys, new: _Keys) -> dict[int, int]:
    """Return the removed line for each added one that reads the same."""
    removed_by_key: defaultdict[str, list[int]] = defaultdict(list)
    for edit in edits:
        for line in edit.removed:
            removed_by_key[old[line]].append(line)
    moved_from = {}
    for edit in edits:
        for line in edit.added:
            if twins := removed_by_key[new[line]]:
                moved_from[line] = twins.pop(0)
    return moved_from
