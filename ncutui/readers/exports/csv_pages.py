"""The CSV of the details page (a row for each metric or message) and of the raw page (a row for each launch).

Lines are parsed one by one, so that a stray quote in the program's own output cannot swallow the rows after it.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache

from ...model import Process
from .printed import Caption, Entry, Message, PrintedLaunch, Printout, shape

MAX_FIELD_CHARACTERS = 16 << 20
_DELIMITERS = ",;\t|"
_WHOLE = re.compile(r"([0-9]{1,3}(?:[,.\s'][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]0{1,2})?")
_QUOTED = re.compile(r'"([^"]*)"')
_FIELDS_AFTER_RANGE_NAME = 6
_MAX_LINES_IN_A_ROW = 200


class _Table:
    """What follows one header. Several runs may have been appended to one file."""

    def __init__(self, names: list[str], delimiter: str) -> None:
        self.delimiter = delimiter
        self.names = names
        self.columns = {name.casefold(): index for index, name in enumerate(names)}
        self.is_details = "metric value" in self.columns
        self.metric_columns = [
            index
            for index, name in enumerate(names)
            if index > self.columns["kernel name"] and "_" in name and " " not in name
        ]
        self.launches: dict[tuple[int, str, str], PrintedLaunch] = {}
        self._keys = [name.casefold() for name in names]
        self._units = [""] * len(names)
        self._caption = cache(Caption)
        last = self.columns["metric value"] if self.is_details else max(self.metric_columns, default=0)
        self._shortest_row = max(last, self.columns["id"], self.columns["kernel name"]) + 1
        before_id = f"(?:[^{delimiter}]*[{delimiter}]){{{self.columns['id']}}}"
        self._row_start = re.compile(rf'{before_id} *"?[0-9][0-9. ]{{0,20}}"?[{delimiter}]')

    def starts_row(self, line: str) -> bool:
        return bool(self._row_start.match(line))

    def add(self, cells: list[str], line: int) -> bool:
        """Whether it was a whole row of this table."""
        if len(cells) < self._shortest_row:
            return False
        row = dict(zip(self._keys, cells, strict=False))
        launch_id = _whole(row["id"])
        if launch_id is None or not row["kernel name"]:
            if not self.launches and not row["id"] and any(cells):
                self._units = cells
            return False
        key = launch_id, row.get("process id", ""), row["kernel name"]
        if key not in self.launches:
            self.launches[key] = _launch(launch_id, row)
        if self.is_details:
            self._add_detail(self.launches[key], row, line)
        else:
            self.launches[key].entries += [
                Entry(self._caption("", "", self.names[index], self._units[index]), cells[index], line)
                for index in self.metric_columns
            ]
        return True

    def _add_detail(self, launch: PrintedLaunch, row: dict[str, str], line: int) -> None:
        section = row.get("section name", "")
        if label := row.get("metric name"):
            caption = self._caption(section, row.get("body item label", ""), label, row.get("metric unit", ""))
            launch.entries.append(Entry(caption, row["metric value"], line))
        elif text := row.get("rule description"):
            tag, rule = row.get("rule type", ""), row.get("rule name", "")
            estimate, scope = row.get("estimated speedup", ""), row.get("estimated speedup type", "")
            launch.messages.append(Message(section, tag, text, rule, estimate, scope, line))


def parse_csv(lines: Sequence[str]) -> Printout:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    tables: list[_Table] = []
    lost = []
    index = 0
    while index < len(lines):
        line, number = lines[index], index + 1
        index += 1
        table = tables[-1] if tables else None
        is_row = table is not None and table.starts_row(line)
        if not is_row and (new_table := _table_under(line)):
            tables.append(new_table)
        elif table and line:
            # A rule's message may hold line breaks.
            while is_row and line.count('"') % 2 and index < min(len(lines), number + _MAX_LINES_IN_A_ROW):
                if table.starts_row(lines[index]):
                    break
                line, index = f"{line}\n{lines[index]}", index + 1
            is_whole = table.add(_cells(line, table.delimiter), number)
            if is_row and not is_whole and (line.startswith('"') or index >= len(lines)):
                lost.append(number)
    return Printout(list(_numbered(tables)), lost)


def _table_under(line: str) -> _Table | None:
    if "kernel name" not in line.casefold():
        return None
    # The program's last output may not have ended its line.
    if (start := line.find('"ID","Process ID"')) > 0 and line[start - 1] != ",":
        line = line[start:]
    delimiter = max(_DELIMITERS, key=line.count)
    names = _cells(line, delimiter)
    if not {"id", "kernel name"} <= {name.casefold() for name in names}:
        return None
    table = _Table(names, delimiter)
    return table if table.is_details or table.metric_columns else None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.strip(" ")], delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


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


def _whole(text: str) -> int | None:
    """An ID, which a spreadsheet may have given separators or decimals."""
    match = _WHOLE.fullmatch(text)
    return int(re.sub(r"\D", "", match[1])) if match else None
