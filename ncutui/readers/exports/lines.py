"""A log's lines as ncu printed them, without what a terminal or a launcher has added."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ...model.ranks import rank_in_label
from .prefixes import Prefix, find_prefixes

Line = tuple[int, str]
"""A line's number in the file, and its text."""

END_OF_LOG: Line = (0, "")
"""It closes each stream that the file does not end in. Only a stream's last line can be cut short."""

# Colours and cursor movements, then the sequences in which terminals and CI services hide marks of their own.
_ESCAPE = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|\x1b(?:_|\]\d{2,4};)[^\x07\x1b]{0,200}(?:\x07|\x1b\\)")
# A web page puts these for spaces. Between digits, one groups thousands.
_NO_BREAK_SPACE = re.compile("\u00a0(?:(?<![0-9].)|(?![0-9]))")


def plain_lines(text: str) -> list[Line]:
    """Return the lines, whatever ends them, without escape sequences."""
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    if "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if "\u00a0" in text:
        text = _NO_BREAK_SPACE.sub(" ", text)
    return list(enumerate(text.split("\n"), 1))


def split_streams(lines: list[Line]) -> list[list[Line]]:
    """Return what each rank or container wrote, in the order of their labels, without the prefixes."""
    prefixes, has_bare_output = find_prefixes(text for _, text in lines)
    if not prefixes:
        return [lines]

    # The longest first: a time and a rank would also pass for a time alone.
    longest_first = sorted(prefixes, key=lambda prefix: -len(prefix.pattern))
    bare: list[Line] = []
    by_prefix: dict[Prefix, list[tuple[Sequence[str], Line]]] = {prefix: [] for prefix in prefixes}
    above = None
    for number, text in lines:
        if found := _first_match(longest_first, text):
            above = found
            text = text[found[1].end() :]
        elif has_bare_output or above is None:
            bare.append((number, text))
            continue
        # A line without a prefix goes on from the one above it, which was wrapped or held a line break.
        prefix, match = above
        by_prefix[prefix].append((match.groups(), (number, text)))

    streams = [bare, *(stream for labelled in by_prefix.values() for stream in _by_label(labelled))]
    for stream in streams:
        if not stream or stream[-1][0] != len(lines):
            stream.append(END_OF_LOG)
    return streams


def ranks_by_line(lines: list[Line], streams: list[list[Line]]) -> dict[int, int | None]:
    """Return the rank that each line's prefix names, by the line's number."""
    if streams == [lines]:
        return {}
    whole = dict(lines)
    prefixes = {number: whole[number].removesuffix(text) for stream in streams for number, text in stream if number}
    ranks = {number: rank_in_label(prefix) for number, prefix in prefixes.items()}
    counts = Counter(ranks.values())
    return {number: rank for number, rank in ranks.items() if counts[rank] > 1}  # A line's own number is no rank.


def _first_match(prefixes: Iterable[Prefix], text: str) -> tuple[Prefix, re.Match[str]] | None:
    for prefix in prefixes:
        if match := prefix.match(text):
            return prefix, match
    return None


def _by_label(lines: Sequence[tuple[Sequence[str], Line]]) -> list[list[Line]]:
    """Return the lines, each given with the numbers in its prefix, grouped by those numbers that tell who wrote it."""
    columns = list(zip(*(numbers for numbers, _ in lines), strict=True))
    label_columns = list(_label_columns(columns))
    streams: defaultdict[tuple[str, ...], list[Line]] = defaultdict(list)
    for numbers, line in lines:
        streams[tuple([numbers[index] for index in label_columns])].append(line)
    return [streams[label] for label in sorted(streams, key=lambda label: [*map(int, label)])]


def _label_columns(columns: Sequence[Sequence[str]]) -> Iterator[int]:
    """Yield the places of the numbers in a prefix that are a rank or the like. The others count time or lines."""
    carries: set[int] = set()
    for index, column in enumerate(columns):
        values = list(map(int, column))
        changes = {line: now - before for line, (before, now) in enumerate(pairwise(values)) if now != before}
        # Seconds fall only as the minutes rise, and mostly rise on their own.
        own_changes = [change for line, change in changes.items() if line not in carries]
        falls = any(change < 0 for change in own_changes)
        # After a line's number or a fine clock, hardly any change is a number's own. There, a label is what recurs.
        recurs = len(changes) >= len(set(values))
        if falls or (recurs and len(own_changes) <= len(changes) / 2):
            yield index
        else:
            carries |= changes.keys()
