"""A CSV with a launch to a column, as the GUI exports its raw page when that is transposed."""

import re
from collections.abc import Sequence

from .csv_cells import DELIMITERS, cells_of
from .csv_header import CsvHeader
from .csv_table import CsvTable
from .lines import Line

_FIRST_LINE = re.compile(f' *"?ID"? *(?P<delimiter>[{DELIMITERS}])[{DELIMITERS}" ]*[0-9][0-9{DELIMITERS}". ]*', re.I)


def starts_columns(text: str) -> bool:
    """Return whether the line is `ID` and then only numbers."""
    return bool(_FIRST_LINE.fullmatch(text))


def read_columns(lines: Sequence[Line], start: int, lost_lines: list[int]) -> tuple[CsvTable | None, int]:
    """Return the table that starts at this index, or None if it is not ncu's, and the index after it."""
    first_number, first_text = lines[start]
    delimiter = next(mark for mark in first_text if mark in DELIMITERS)
    rows = [cells_of(first_text, delimiter)]
    width = len(rows[0])
    numbers = [first_number]
    damaged = []
    end = start + 1
    while end < len(lines) and not starts_columns(lines[end][1]):
        number, text = lines[end]
        end += 1
        cells = cells_of(text, delimiter)
        if len(cells) >= width > 0 and not any(cells[width:]):
            rows.append(cells[:width])
            numbers.append(number)
        elif delimiter in text:
            damaged.append(number)

    if not width:
        return None, end
    names, *columns = zip(*rows, strict=True)
    header = CsvHeader([name.strip() for name in names], delimiter)
    if not header.is_ncus or header.is_details:
        return None, end
    table = CsvTable(header, first_number)
    for column in columns:
        table.add(list(column), first_number)
    for launch in table.launches():
        places = zip(launch.entries, table.captions, strict=True)
        launch.entries = [entry._replace(line=numbers[row]) for entry, row in places]
    lost_lines += damaged
    return table, end
