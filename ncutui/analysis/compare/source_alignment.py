"""Lays the source of two kernels side by side: the functions that they run, and the constants that were edited."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from rapidfuzz import fuzz, process

from ...code.listing import Listing
from .alignment import Match, Row, align, unrelated
from .line_pairing import line_key, textless_files

_MOST_CONTEXT = 12
_LEAST_LIKENESS_PCT = 50
_LONGEST_SEARCHED_GAP = 200
_DEFINITION = re.compile(r"\s*#\s*define\s+(\w+)|\b(\w+)\s*=(?!=)")
_WORD = re.compile(r"\w+")


def align_source(before: Listing, after: Listing) -> list[Row]:
    """Return the rows. Lines that differ only in spaces are the same, and those much alike are edits."""
    textless = textless_files(before, after)
    old = {index: line_key(before.lines[index], textless) for index in _shown_lines(before, after)}
    new = {index: line_key(after.lines[index], textless) for index in _shown_lines(after, before)}
    old_texts = {index: key for index, key in old.items() if before.lines[index].file.name not in textless}
    new_texts = {index: key for index, key in new.items() if after.lines[index].file.name not in textless}
    fill_gap = partial(_by_likeness, old_texts, new_texts)
    return list(align(list(old.items()), list(new.items()), Match.SAME, fill_gap))


def _by_likeness(
    old_texts: dict[int, str], new_texts: dict[int, str], old: Sequence[int], new: Sequence[int]
) -> Iterator[Row]:
    """Yield the two lines that are most alike as an edit, and do the same above and below them."""
    if not old or not new or max(len(old), len(new)) > _LONGEST_SEARCHED_GAP:
        yield from unrelated(old, new)
        return
    likeness = process.cdist([old_texts.get(i) for i in old], [new_texts.get(i) for i in new], scorer=fuzz.ratio)
    if likeness.max() < _LEAST_LIKENESS_PCT:
        yield from unrelated(old, new)
        return
    at_old, at_new = divmod(int(likeness.argmax()), len(new))
    yield from _by_likeness(old_texts, new_texts, old[:at_old], new[:at_new])
    yield Row(old[at_old], new[at_new], Match.EDITED)
    yield from _by_likeness(old_texts, new_texts, old[at_old + 1 :], new[at_new + 1 :])


def _shown_lines(listing: Listing, other: Listing) -> list[int]:
    """Return the user's own lines that have code, the function around each, and its constants that were edited."""
    with_code = {listing.own_line_of(index) for index in range(len(listing.instructions))}
    shown = {near for line in with_code if line is not None for near in _function_around(listing, line)}
    return sorted(shown.union(_edited_definitions(listing, shown, other)))


def _function_around(listing: Listing, line: int) -> range:
    """Return the lines from the unindented one above a line to the brace below it, or as many as are near."""
    file_lines = listing.lines_of(listing.lines[line].file)
    first = last = line
    while first > max(file_lines.start, line - _MOST_CONTEXT) and _is_inside(listing.lines[first].text):
        first -= 1
    for below in range(line + 1, min(file_lines.stop, line + 1 + _MOST_CONTEXT)):
        text = listing.lines[below].text or ""
        if not _is_inside(text):
            last = below if text.startswith("}") else last
            break
        last = below if text.strip() else last
    return range(first, last + 1)


def _is_inside(text: str | None) -> bool:
    """Return whether a line neither begins nor ends a function, to judge by its first character."""
    return not text or text[0] in " \t#{"


def _edited_definitions(listing: Listing, shown: set[int], other: Listing) -> Iterator[int]:
    """Yield the lines outside functions that define a name which those shown use, and that the other build lacks."""
    names = {word for line in shown for word in _WORD.findall(listing.lines[line].text or "")}
    other_texts = {text for file in other.files for text in file.lines}
    for index, line in enumerate(listing.lines):
        text = line.text or ""
        if other_texts and text not in other_texts and not text.startswith((" ", "\t")):
            defined = {macro or variable for macro, variable in _DEFINITION.findall(text)}
            if defined & names:
                yield index
