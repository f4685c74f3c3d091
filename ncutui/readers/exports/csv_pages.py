"""The CSV of the details page (a row for each metric or message) and of the raw page (a row for each launch)."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .csv_cells import DELIMITERS, cells_of, has_open_quote
from .csv_columns import read_columns, starts_columns
from .csv_header import CsvHeader
from .csv_table import CsvTable, Identity
from .lines import END_OF_LOG, Line
from .printed import PrintedLaunch, Printout

_MAX_LINES_IN_A_ROW = 200
_MOST_HEADERS_AT_ONCE = 8
_HEADER_START = re.compile(r'"ID"[,;\t]"Process ID"|"Process ID"[,;\t]"Process Name"|"Domain"[,;\t]"Range')
# A row starts with a launch's ID and process, or in a summary with its process alone. A log may escape the quotes.
_LIKE_A_ROW = re.compile(
    r'(?<!",)(?<!",\\)"(?P<id>\d{1,15})\\?",\\?"(?P<pid>\d{1,10})\\?",\\?"[^"]*",|^ *"\d{1,10}"(?:,"[^"]*"){3},"\('
)


def parse_csv(lines: Sequence[Line]) -> tuple[Printout, list[Line]]:
    """Return the launches of every table among the lines, and the lines that belong to none."""
    printout = Printout()
    tables: list[CsvTable] = []
    others: list[Line] = []
    index = 0
    while index < len(lines):
        number, text = lines[index]
        start = index
        index += 1
        if tables and tables[-1].starts_row(text):
            text, index = _whole_row(tables[-1], lines, start)
            is_last = index == len(lines)
            cells = _row_cells(tables[-1], text, is_last)
            if _add_row(tables, cells, number):
                continue
            # Any other short row is the program's, or one of the small tables that --print-details all slips in.
            if is_last or (not cells and text.startswith('"')):
                printout.lost_lines.append(number)
            others += lines[start:index]
        elif table := _table_under(text, number):
            tables.append(table)
        elif starts_columns(text):
            table, index = read_columns(lines, start, printout.lost_lines)
            tables += [table] if table else []
            others += [] if table else lines[start:index]
        elif not (tables and _add_row(tables, _row_cells(tables[-1], text, index == len(lines)), number)):
            others.append(lines[start])

    _collect(tables, printout)
    printout.unread_launches += _unread_launches(others, printout.launches)
    if not others or others[-1] != lines[-1]:
        others.append(END_OF_LOG)
    return printout, others


def _whole_row(table: CsvTable, lines: Sequence[Line], start: int) -> tuple[str, int]:
    """Return the row that starts at this index, and the index after it. A rule's message may hold line breaks."""
    _, text = lines[start]
    end = start + 1
    while has_open_quote(text) and end < len(lines):
        _, following = lines[end]
        if end - start > _MAX_LINES_IN_A_ROW or table.starts_row(following) or _HEADER_START.search(following):
            break
        text += "\n" + following
        end += 1
    return text, end


def _row_cells(table: CsvTable, text: str, is_last: bool) -> list[str]:
    delimiter = table.header.delimiter
    if delimiter not in text:
        return []
    if is_last and text.startswith('"'):  # A file that is cut just after a delimiter has no empty cell there.
        text = text.removesuffix(delimiter)
    cells = cells_of(text, delimiter)
    if "\n" in text:
        for column, key in enumerate(table.header.keys[: len(cells)]):
            if key != "rule description":  # Only a message has line breaks of its own.
                cells[column] = cells[column].replace("\n", "")
    return cells


def _add_row(tables: Sequence[CsvTable], cells: list[str], number: int) -> bool:
    """Give the row to the latest table that it fits. Processes that write at once each have their own header."""
    if tables[-1].add(cells, number):
        return True
    keys = tables[-1].header.keys
    earlier = [table for table in tables[-_MOST_HEADERS_AT_ONCE:] if table.header.keys != keys]
    return any(table.add(cells, number) for table in reversed(earlier) if table.header.is_details)


def _table_under(text: str, number: int) -> CsvTable | None:
    """Return an empty table if the line is the header of one."""
    folded = text.casefold()
    if "kernel name" not in folded and "function name" not in folded and "mangled name" not in folded:
        return None
    start = _HEADER_START.search(text)
    # The program's last output may not have ended its line.
    if start and not text.endswith((",", ";", "\t"), 0, start.start()):
        text = text[start.start() :]
    delimiter = max(DELIMITERS, key=text.count)
    header = CsvHeader([name.strip() for name in cells_of(text, delimiter)], delimiter)
    return CsvTable(header, number) if header.is_ncus else None


def _collect(tables: Sequence[CsvTable], printout: Printout) -> None:
    """Add the tables' launches to the printout."""
    mixed = {table for table in tables if table.has_two_rows_of_units}
    for earlier, later in pairwise(tables):
        if _may_share_rows(earlier, later):
            mixed |= {earlier, later}
    _rejoin_split_launches(tables)
    for table in tables:
        launches = [launch for launch in table.launches() if launch.entries or launch.messages]
        if table in mixed:
            printout.mixed_launches += [launch.line for launch in launches]
            continue
        printout.nameless_rows += [launch.line for launch in launches if not launch.name]
        for launch in launches:
            launch.line = table.line  # This keeps a table's launches in the order of their IDs.
        printout.launches += launches


def _may_share_rows(earlier: CsvTable, later: CsvTable) -> bool:
    """Return whether rows of one raw page may stand under the header of another, whose units differ."""
    if earlier.header.keys != later.header.keys or earlier.captions == later.captions:
        return False
    if not earlier.latest:
        return len(_processes(later)) > 1
    goes_on = _processes(earlier) & _processes(later) and not earlier.latest.keys() & later.latest.keys()
    return bool(goes_on) and len(_processes(later)) > 1


def _processes(table: CsvTable) -> set[int]:
    return {launch.process.pid for launch in table.latest.values()}


def _rejoin_split_launches(tables: Sequence[CsvTable]) -> None:
    """Where another process's header came in the midst of a launch's rows, move the later ones to the earlier."""
    begun: dict[Identity, PrintedLaunch] = {}
    for table in tables:
        is_shared = table.header.is_details and (len(_processes(table)) > 1 or table is not tables[-1])
        for identity, launch in table.latest.items():
            earlier = begun.get(identity)
            if is_shared and earlier and _captions(earlier).isdisjoint(_captions(launch)):
                earlier.entries += launch.entries
                earlier.messages += launch.messages
                launch.entries, launch.messages = [], []
            else:
                begun[identity] = launch


def _captions(launch: PrintedLaunch) -> set[tuple[str, ...]]:
    return {entry.caption[:3] for entry in launch.entries}


def _unread_launches(lines: Sequence[Line], read: Sequence[PrintedLaunch]) -> list[int]:
    """Return where each launch starts that has rows among these lines, and none that was read."""
    seen: set[object] = {(launch.id, launch.process.pid) for launch in read}
    starts = []
    for number, text in lines:
        row = '",' in text and _LIKE_A_ROW.search(text, 0, 2000)
        if not row:
            continue
        identity = (int(row["id"]), int(row["pid"])) if row["id"] else row[0]
        if identity not in seen:
            seen.add(identity)
            starts.append(number)
    return starts
