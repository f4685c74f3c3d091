"""A log's lines as ncu printed them, without what a terminal or a launcher has added."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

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


def _first_match(prefixes: Iterable[Prefix], text: str) -> tuple[Prefix, re.Match[str]] | None:
    for prefix in prefixes:
        if match := prefix.match(text):
            return prefix, match
    return None


def _by_label(lines: Sequence[tuple[Sequence[str], Line]]) -> list[list[Line]]:
    """Return the lines, each given with the numbers in its prefix, grouped by those numbers that tell who wrote it."""
    columns = list(zip(*(numbers for numbers, _ in lines), strict=True))
    label_columns = [index for index, column in enumerate(columns) if _is_label(column)]
    streams: defaultdict[tuple[str, ...], list[Line]] = defaultdict(list)
    for numbers, line in lines:
        streams[tuple([numbers[index] for index in label_columns])].append(line)
    return [streams[label] for label in sorted(streams, key=lambda label: [*map(int, label)])]


def _is_label(numbers: Sequence[str]) -> bool:
    """Return whether a number in a prefix is a rank or the like. A line's number or an elapsed time never falls."""
    values = list(map(int, numbers))
    return values != sorted(values)
