"""The cells of a CSV's lines.

Lines are parsed one by one, so that a stray quote in the program's own output cannot swallow the rows after it.
"""

import csv

MAX_FIELD_CHARACTERS = 16 << 20
DELIMITERS = ",;\t|"

csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))


def cells_of(line: str, delimiter: str) -> list[str]:
    """Return the line's cells, or none if its quotes make no sense."""
    rows = csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(rows, [])
    except csv.Error:
        return []


def has_open_quote(text: str) -> bool:
    return text.count('"') % 2 == 1
