"""The CSV of the details page (a row for each metric or message) and of the raw page (a row for each launch).

Lines are parsed one by one, so that a stray quote in the program's own output cannot swallow the rows after it.
"""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from operator import itemgetter

from ...model import Process
from .printed import Caption, Entry, Message, PrintedLaunch, Printout, shape

MAX_FIELD_CHARACTERS = 16 << 20
_DELIMITERS = ",;\t|"
_WHOLE = re.compile(r"([0-9]{1,3}(?:[,.\s'][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]0{1,2})?")
_METRIC_COLUMN = re.compile(r"[^\s/_]*_[^\s/]*")
# A spreadsheet may have changed the header's case. ncu has capitals only in prefixes, as in TPC.Triage.sm__cycles.
_CAPITALISED = re.compile(r"[A-Z][a-z0-9]{0,20}__")
_QUOTED = re.compile(r'"([^"]*)"')
_FIELDS_AFTER_RANGE_NAME = 6
_MAX_LINES_IN_A_ROW = 200


class _Table:
    """What follows one header. Several runs may have been appended to one file."""

    def __init__(self, names: list[str], delimiter: str) -> None:
        self.delimiter = delimiter
        self.launches: dict[tuple[int, str, str], PrintedLaunch] = {}
        self._keys = [name.casefold() for name in names]
        self.is_details = "metric value" in self._keys
        self.metric_columns = {
            index: Caption("", "", name.lower() if _CAPITALISED.search(name) else name, "")
            for index, name in enumerate(names)
            if _METRIC_COLUMN.fullmatch(name)
        }
        self._caption = cache(lambda *parts: Caption(*(part.strip() for part in parts)))
        self._identity = self._picker("id", "process id", "kernel name")
        self._metric = self._picker("metric value", "section name", "body item label", "metric name", "metric unit")
        self._message = self._picker(
            "section name", "rule type", "rule description", "rule name", "estimated speedup", "estimated speedup type"
        )
        needed = [self._keys.index("metric value")] if self.is_details else self.metric_columns
        self._shortest_row = max(self._keys.index("id"), self._keys.index("kernel name"), *needed) + 1
        before_id = f"(?:[^{delimiter}]*[{delimiter}]){{{self._keys.index('id')}}}"
        self.starts_row = re.compile(rf'{before_id} *"?[0-9][0-9. ]{{0,20}}"?[{delimiter}]').match

    def _picker(self, *keys: str) -> Callable[[list[str]], tuple[str, ...]]:
        """A column that the file lacks reads as the empty cell that pads each row."""
        return itemgetter(*(self._keys.index(key) if key in self._keys else -1 for key in keys))

    def add(self, cells: list[str], line: int) -> bool:
        """Whether it was a whole row of this table."""
        if len(cells) < self._shortest_row:
            return False
        cells += [""] * max(1, len(self._keys) + 1 - len(cells))
        printed_id, process, name = map(str.strip, self._identity(cells))
        if not (printed_id or name or self.launches) and any(cells):  # The raw page's row of units.
            self.metric_columns = {
                index: caption._replace(unit=cells[index].strip()) for index, caption in self.metric_columns.items()
            }
        if not name or (launch_id := _whole(printed_id)) is None:
            return False
        key = launch_id, process, name
        if key not in self.launches:
            self.launches[key] = _launch(launch_id, dict(zip(self._keys, map(str.strip, cells), strict=False)))
        launch = self.launches[key]
        if not self.is_details:
            launch.entries += [Entry(caption, cells[at].strip(), line) for at, caption in self.metric_columns.items()]
            return True
        value, *parts = self._metric(cells)
        if (caption := self._caption(*parts)).label:
            launch.entries.append(Entry(caption, value.strip(), line))
        elif (message := Message(line, *map(str.strip, self._message(cells)))).text:
            launch.messages.append(message)
        return True


def parse_csv(lines: Sequence[str]) -> Printout:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    tables: list[_Table] = []
    lost = []
    index = 0
    while index < len(lines):
        line, number = lines[index], index + 1
        index += 1
        table = tables[-1] if tables else None
        is_row = bool(table and table.starts_row(line))
        if not is_row and (new_table := _table_under(line)):
            tables.append(new_table)
        elif table and line:
            # A rule's message may hold line breaks.
            while is_row and line.count('"') % 2 and index < min(len(lines), number + _MAX_LINES_IN_A_ROW):
                if table.starts_row(lines[index]):
                    break
                line, index = f"{line}\n{lines[index]}", index + 1
            is_last = index == len(lines)
            cells = _cells(line.removesuffix(table.delimiter) if is_last and line[0] == '"' else line, table.delimiter)
            # A short row elsewhere is the program's, or one of the small tables that --print-details all slips in.
            if not table.add(cells, number) and is_row and (is_last or (line[0] == '"' and not cells)):
                lost.append(number)
    return Printout(list(_numbered(tables)), lost)


def _table_under(line: str) -> _Table | None:
    if "kernel name" not in line.casefold():
        return None
    # The program's last output may not have ended its line.
    if (start := line.find('"ID","Process ID"')) > 0 and line[start - 1] != ",":
        line = line[start:]
    delimiter = max(_DELIMITERS, key=line.count)
    names = [name.strip() for name in _cells(line, delimiter)]
    if not {"id", "kernel name"} <= {name.casefold() for name in names}:
        return None
    table = _Table(names, delimiter)
    return table if table.is_details or table.metric_columns else None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return []


def _numbered(tables: Sequence[_Table]) -> Iterator[PrintedLaunch]:
    """Launches keep ncu's IDs, except that those of a later run follow on."""
    next_id = 0
    for table in tables:
        for key in sorted(table.launches):
            launch = table.launches[key]
            launch.id = max(launch.id, next_id)
            next_id = launch.id + 1
            yield launch


def _launch(launch_id: int, row: dict[str, str]) -> PrintedLaunch:
    started = [name for key, cell in row.items() if "start/stop_range" in key for name in _range_names(cell, 2)]
    pushed = [name for key, cell in row.items() if "push/pop_range" in key for name in _range_names(cell, 1)]
    return PrintedLaunch(
        id=launch_id,
        name=row["kernel name"],
        process=Process(_whole(row.get("process id", "")) or 0, row.get("process name", ""), row.get("host name", "")),
        stream=_whole(row.get("stream", "")),
        grid=shape(row.get("grid size", "")),
        block=shape(row.get("block size", "")),
        capability=row.get("cc", ""),
        ranges=(*started, *pushed),
    )


def _range_names(cell: str, fields_before: int) -> list[str]:
    """Fields are joined by colons, and a name may hold colons of its own."""
    ranges = [text.split(":") for text in _QUOTED.findall(cell)]
    return [":".join(fields[fields_before:-_FIELDS_AFTER_RANGE_NAME]) for fields in ranges]


@lru_cache(maxsize=64)
def _whole(text: str) -> int | None:
    """An ID, which a spreadsheet may have given separators or decimals."""
    match = _WHOLE.fullmatch(text)
    return int(re.sub(r"\D", "", match[1])) if match else None
