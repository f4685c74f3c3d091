"""The CSV of the details page (a row for each metric or message) and of the raw page (a row for each launch).

Lines are parsed one by one, so that a stray quote in the program's own output cannot swallow the rows after it.
"""

import csv
from collections.abc import Iterator, Sequence

from .csv_table import CsvTable
from .printed import PrintedLaunch, Printout

MAX_FIELD_CHARACTERS = 16 << 20
_DELIMITERS = ",;\t|"
_MAX_LINES_IN_A_ROW = 200


def parse_csv(lines: Sequence[str]) -> Printout:
    """Return the launches of every table among the lines."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    tables: list[CsvTable] = []
    lost_lines = []
    next_index = 0
    while next_index < len(lines):
        line = lines[next_index]
        next_index += 1
        number = next_index
        if tables and tables[-1].starts_row(line):
            text, next_index = _whole_row(tables[-1], lines, number - 1)
            is_last = next_index == len(lines)
            cells = _row_cells(tables[-1], text, is_last)
            was_taken = tables[-1].add(cells, number)
            # Any other short row is the program's, or one of the small tables that --print-details all slips in.
            is_malformed = not cells and text.startswith('"')
            if not was_taken and (is_last or is_malformed):
                lost_lines.append(number)
        elif table := _table_under(line):
            tables.append(table)
        elif tables and line:
            is_last = next_index == len(lines)
            tables[-1].add(_row_cells(tables[-1], line, is_last), number)
    return Printout(list(_numbered(tables)), lost_lines)


def _whole_row(table: CsvTable, lines: Sequence[str], start: int) -> tuple[str, int]:
    """Return the row that starts at this index, and the index after it. A rule's message may hold line breaks."""
    text = lines[start]
    end = start + 1
    while _has_open_quote(text) and end < len(lines):
        if end - start > _MAX_LINES_IN_A_ROW or table.starts_row(lines[end]):
            break
        text += "\n" + lines[end]
        end += 1
    return text, end


def _has_open_quote(text: str) -> bool:
    return text.count('"') % 2 == 1


def _row_cells(table: CsvTable, text: str, is_last: bool) -> list[str]:
    if is_last and text.startswith('"'):  # A file that is cut just after a delimiter has no empty cell there.
        text = text.removesuffix(table.delimiter)
    return _cells(text, table.delimiter)


def _table_under(line: str) -> CsvTable | None:
    """Return an empty table if the line is the header of one."""
    if "kernel name" not in line.casefold():
        return None
    start = line.find('"ID","Process ID"')
    if start > 0 and line[start - 1] != ",":  # The program's last output did not end its line.
        line = line[start:]
    delimiter = max(_DELIMITERS, key=line.count)
    names = [name.strip() for name in _cells(line, delimiter)]
    keys = {name.casefold() for name in names}
    if "id" not in keys or "kernel name" not in keys:
        return None
    table = CsvTable(names, delimiter)
    return table if table.has_metrics else None


def _cells(line: str, delimiter: str) -> list[str]:
    """Return the line's cells, or none if its quotes make no sense."""
    rows = csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(rows, [])
    except csv.Error:
        return []


def _numbered(tables: Sequence[CsvTable]) -> Iterator[PrintedLaunch]:
    """Yield the launches in order. They keep ncu's IDs, except that those of a later run follow on."""
    next_id = 0
    for table in tables:
        for key in sorted(table.launches):
            launch = table.launches[key]
            launch.id = max(launch.id, next_id)
            next_id = launch.id + 1
            yield launch
