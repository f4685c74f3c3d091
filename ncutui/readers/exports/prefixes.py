"""What a CI service, a container or a launcher has put before each line.

No service is known by name. Some of ncu's lines can be told wherever they start, so whatever stands before them is
a prefix, and other lines have one of the same form.
"""

import re
from collections.abc import Iterable

_LONGEST_PREFIX = 300
_MOST_FORMS = 256

# Neither is ever ncu's first line, which may follow output that did not end its own.
_BORDER = re.compile(r"(?<!-)-{3,}(?: -{3,}){2,4} *$")
_QUOTED_ROW = re.compile(r'(?!"ID"|"Process ID"|"Domain")"[^"]{0,99}("[,;\t]").{0,99}\1[^"]*\1')
_FIRST_CELL = re.compile(r'"[^"]{0,99}"[,;\t]"')
_BETWEEN_CELLS = re.compile(r'"[,;\t]"')

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_CALENDAR_WORD = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|[AP]M)"
_DATE = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d\d?[-/ ]{_MONTH}(?![a-z])|{_MONTH} {{1,2}}\d\d?)"
_CLOCK = r"(?:\d{1,4}:\d\d:\d\d(?:[.,]\d{1,9})?|\d\d:\d\d(?:\.\d{1,9})?)"
_SECONDS = r"(?:\d{1,4}h ?)?(?:\d{1,4}m ?)?\d{1,12}(?:\.\d{1,9}|(?=m?s\b))"
_NUMBER = r"\d{1,20}"
_PART = re.compile(
    rf"(?P<word>(?<![A-Za-z]){_CALENDAR_WORD}(?![A-Za-z]))|(?P<date>(?<!\d\.){_DATE}(?![\d.]))"
    rf"|(?P<clock>(?<![A-SU-Za-z]){_CLOCK}(?!\d))"
    rf"|(?P<seconds>(?<![\w.]){_SECONDS}(?![\d.]))|(?P<number>{_NUMBER})|(?P<other>\S)"
)
# Only plain numbers are captured, as a time says nothing of who wrote a line.
# Each takes all the digits that there are, so that no line makes a pattern try every way to share them out.
_PATTERNS = {
    "word": _CALENDAR_WORD,
    "date": rf"{_DATE}(?!\d)",
    "clock": rf"{_CLOCK}(?!\d)",
    "seconds": rf"{_SECONDS}(?!\d)",
    "number": rf"({_NUMBER})(?!\d)",
}


Prefix = re.Pattern[str]
"""One form of prefix. It captures the numbers in it."""


def find_prefixes(lines: Iterable[str]) -> tuple[list[Prefix], bool]:
    """Return the forms of prefix before ncu's lines, and whether any of its lines has none."""
    samples = dict.fromkeys(sample for line in lines if (sample := _before_ncus_text(line)) is not None)
    # A time makes each sample differ, but samples of one form are the same once their digits are.
    by_outline = {re.sub("[0-9]", "0", sample): sample for sample in samples if sample}
    patterns = list(dict.fromkeys(map(_pattern, by_outline.values())))[:_MOST_FORMS]
    return [re.compile(pattern, re.ASCII) for pattern in patterns], "" in samples


def _before_ncus_text(line: str) -> str | None:
    """Return what stands before a table's border or a CSV row, or None if the line is neither."""
    if line.startswith('"'):
        return "" if _BETWEEN_CELLS.search(line) else None
    if "--- ---" in line:
        match = _BORDER.search(line, 0, 2 * _LONGEST_PREFIX + 400)
    elif first_cell := '"' in line and _FIRST_CELL.search(line, 0, _LONGEST_PREFIX):
        match = _QUOTED_ROW.match(line, first_cell.start())
    else:
        return None
    if not match or match.start() > _LONGEST_PREFIX:
        return None
    indent = line[: match.start()]
    before = indent.strip()
    if not before and "\t" in indent:
        return "\t"
    if match.re is _BORDER and '"' not in before:
        return before
    # A spreadsheet leaves the first cells unquoted, and a terminal wraps a row anywhere.
    is_part_of_the_row = before.endswith((",", ";", '"')) or before.count('"') % 2 or '",' in before
    return None if is_part_of_the_row else before


def _pattern(sample: str) -> str:
    """Return a pattern for prefixes like this one: the same words, with any numbers, times and padding."""
    if sample == "\t":
        return r"[ \t]*\t"
    parts = [_PATTERNS.get(part.lastgroup or "") or re.escape(part[0]) for part in _PART.finditer(sample)]
    # The last blank parts the prefix from the line. Any more are the line's own indent.
    return "".join(rf"[ \t]*{part}" for part in parts) + r"[ \t]?"
