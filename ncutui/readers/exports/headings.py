"""The line that opens a launch in ncu's text, which an editor or a terminal may have wrapped."""

import re
from collections.abc import Sequence

from .lines import Line
from .printed import PrintedLaunch, shape

# What follows the kernel's name. Every space is optional, as one is lost where a line is wrapped.
_SHAPES = r" ?(?P<grid>\([\d, ]{5,40}\))x(?P<block>\([\d, ]{5,40}\))(?=, ?(?:Green|Context|Device|Invocations))"
_OLD_DATE = r", ?\d{4}-\w{2,9}-\d\d ?[\d:]{8}(?=, ?Context)"
_OLD_SUMMARY = r"(?=, ?Block ?Size ?\d)"
_RANGE = r"(?=, ?(?:Green ?)?Context ?\d)"
_FIELD = r", ?(?:CC ?\d\d?\.\d|(?!CC)[A-Z][A-Za-z]{1,20}(?: [A-Z][a-z]{1,20})? ?\d{1,18}|\d{1,9} ?invocations?)"
_END = re.compile(f"(?:{_SHAPES}|{_OLD_DATE}|{_OLD_SUMMARY}|{_RANGE})(?P<fields>(?:{_FIELD}){{1,9}})$", re.ASCII)
_LONGEST_END = 200

_STREAM = re.compile(r"Stream ?(\d+)")
_CAPABILITY = re.compile(r"CC ?([\d.]+)")
_INVOCATIONS = re.compile(r"(?<=Invocations) ?\d+|(?<!\d)\d+(?= ?invocation)")

_HEADING_INDENT = 2
_NARROWEST_TERMINAL = 40
_MOST_PIECES = 400
_WORD_BEFORE_A_SPACE = re.compile(r"(?:,|\b(?:void|const|volatile|unsigned|long))$")


def parse_heading(text: str, line: int) -> PrintedLaunch | None:
    """Return the launch that this text opens, as yet without values, or None if it opens none."""
    end = _may_end_a_heading(text) and _find_end(text)
    if not end:
        return None
    launch = PrintedLaunch(line, name=text[: end.start()].strip())
    launch.grid = shape(end["grid"] or "")
    launch.block = shape(end["block"] or "")
    if stream := _STREAM.search(end["fields"]):
        launch.stream = int(stream[1])
    if capability := _CAPABILITY.search(end["fields"]):
        launch.capability = capability[1]
    if invocations := _INVOCATIONS.search(end["fields"]):
        launch.count = max(1, int(invocations[0]))
    return launch


def looks_like_heading(text: str) -> bool:
    """Return whether the text has what only a heading has, though it may be damaged."""
    return ", Context " in text and (")x(" in text or ", Stream " in text)


def ends_across(line: str, following: str) -> bool:
    """Return whether a heading ends on the following line, having begun on this one."""
    return bool(following.strip() and _find_end(line + following.rstrip())) and line.strip() != ""


def join_headings(lines: Sequence[Line]) -> list[Line]:
    """Return the lines with each heading on one."""
    joined: list[Line] = []
    index = 0
    while index < len(lines):
        line = lines[index]
        index += 1
        if _may_end_a_heading(line[1]):
            following = [text for _, text in lines[index : index + 2]]
            line, taken = _whole_heading(joined, line, following)
            index += taken
        joined.append(line)
    return joined


def _may_end_a_heading(text: str) -> bool:
    """Return whether the line is worth a closer look. One break cannot spoil all of these."""
    return ")x(" in text or "Context" in text or "Stream " in text or "nvocation" in text


def _find_end(text: str) -> re.Match[str] | None:
    return _END.search(text, max(0, len(text) - _LONGEST_END))


def _whole_heading(above: list[Line], line: Line, following: Sequence[str]) -> tuple[Line, int]:
    """Return the heading that the line is part of, or else the line, and how many following lines that took.

    The pieces that stood above it are taken out of `above`.
    """
    number, text = line
    previous = above[-1][1].rstrip() if above else ""
    for taken in range(len(following), -1, -1):
        pieces = [piece.strip() for piece in following[:taken]]
        whole = text.rstrip() + "".join(pieces)
        end = all(pieces) and _find_end(previous + whole.lstrip())
        if end and end.start() < len(previous) + len(text.strip()):
            break
    else:
        return line, 0

    if end.start() < len(previous):
        number, _ = above.pop()
        whole = previous + whole.lstrip()
    count = _pieces_of_the_name(above, whole)
    for _ in range(count):
        number, piece = above.pop()
        whole = _joined(piece, whole)
    return (number, whole), taken


def _pieces_of_the_name(above: Sequence[Line], heading: str) -> int:
    """Return how many of the lines above the heading hold the start of its kernel's name."""
    end = _find_end(heading)
    name = heading[: end.start()] if end else heading
    unopened = _unopened_brackets(name)
    is_bare = not name.strip()
    if not is_bare and unopened <= 0 and _indent(heading) >= _HEADING_INDENT:
        return 0

    # The first piece is the one that opens the brackets or, where a terminal cut it, the one with ncu's indent.
    balanced_at = 0
    for count, (_, piece) in enumerate(reversed(above[-_MOST_PIECES:]), 1):
        is_wanting = unopened > 0 or (is_bare and count == 1)
        could_be_cut = len(piece) >= _NARROWEST_TERMINAL or piece.strip() == "void"
        if not piece.strip() or piece.lstrip().startswith(("-", "Warning:")) or not (is_wanting or could_be_cut):
            break
        unopened += _unopened_brackets(piece)
        if unopened == 0 and _indent(piece) >= _HEADING_INDENT:
            has_return_type = len(above) > count and above[-count - 1][1].strip() == "void"
            return count + has_return_type
        if unopened == 0 and is_wanting:
            balanced_at = count
    return balanced_at


def _joined(piece: str, rest: str) -> str:
    """Return two pieces as one. A terminal cuts anywhere, and an editor in place of a space."""
    if rest.startswith("  ") or _WORD_BEFORE_A_SPACE.search(piece[-10:]):
        return f"{piece.rstrip()} {rest.lstrip()}"
    return piece + rest


def _unopened_brackets(text: str) -> int:
    return sum(map(text.count, ")>")) - sum(map(text.count, "(<"))


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
