"""One table of an ncu CSV: what its columns are, and the launches in its rows."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter

from ...model import Process
from .printed import Caption, Entry, Message, PrintedLaunch, shape

_WHOLE_NUMBER = re.compile(r"([0-9]{1,3}(?:[,.\s'][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]0{1,2})?")
_METRIC_COLUMN = re.compile(r"[^\s/_]*_[^\s/]*")
# A spreadsheet may have changed the header's case. ncu has capitals only in prefixes, as in TPC.Triage.sm__cycles.
_CAPITALISED = re.compile(r"[A-Z][a-z0-9]{0,20}__")
_QUOTED = re.compile(r'"([^"]*)"')
_FIELDS_AFTER_RANGE_NAME = 6


class CsvTable:
    """What follows one header. Several runs may have been appended to one file."""

    def __init__(self, names: list[str], delimiter: str) -> None:
        """The `names` must include ID and Kernel Name."""
        self.delimiter = delimiter
        self.launches: dict[tuple[int, str, str], PrintedLaunch] = {}
        """By ID, process and kernel."""
        self._keys = [name.casefold() for name in names]
        self._is_details = "metric value" in self._keys
        self._raw_captions = _raw_captions(names)
        self._caption = cache(_stripped_caption)
        self._identity_cells = self._picker("id", "process id", "kernel name")
        self._metric_cells = self._picker(
            "metric value", "section name", "body item label", "metric name", "metric unit"
        )
        self._message_cells = self._picker(
            "section name", "rule type", "rule description", "rule name", "estimated speedup", "estimated speedup type"
        )
        self._shortest_row = max(self._needed_columns()) + 1
        self.starts_row = _row_start(self._keys.index("id"), delimiter).match
        """Says whether a line has a number where a row has its ID."""

    @property
    def has_metrics(self) -> bool:
        return self._is_details or bool(self._raw_captions)

    def add(self, cells: list[str], line: int) -> bool:
        """Take the cells of the line with this number, and return whether they were a whole row of this table."""
        if len(cells) < self._shortest_row:
            return False
        missing = max(0, len(self._keys) - len(cells))
        row = cells + [""] * (missing + 1)
        printed_id, process, name = map(str.strip, self._identity_cells(row))
        if not (printed_id or name or self.launches) and any(row):
            self._take_units(row)
        launch_id = _whole_number(printed_id)
        if not name or launch_id is None:
            return False

        key = launch_id, process, name
        if key not in self.launches:
            named_cells = dict(zip(self._keys, map(str.strip, row), strict=False))
            self.launches[key] = _launch(launch_id, named_cells)
        launch = self.launches[key]
        if self._is_details:
            self._add_details_row(launch, row, line)
        else:
            self._add_raw_row(launch, row, line)
        return True

    def _add_details_row(self, launch: PrintedLaunch, row: list[str], line: int) -> None:
        """Add the row's metric, or else its message."""
        value, *caption_cells = self._metric_cells(row)
        caption = self._caption(*caption_cells)
        if caption.label:
            launch.entries.append(Entry(caption, value.strip(), line))
            return
        message = Message(line, *map(str.strip, self._message_cells(row)))
        if message.text:
            launch.messages.append(message)

    def _add_raw_row(self, launch: PrintedLaunch, row: list[str], line: int) -> None:
        launch.entries += [Entry(caption, row[column].strip(), line) for column, caption in self._raw_captions.items()]

    def _take_units(self, row: list[str]) -> None:
        """Note the raw page's units, which have a row to themselves under the header."""
        for column, caption in self._raw_captions.items():
            self._raw_captions[column] = caption._replace(unit=row[column].strip())

    def _needed_columns(self) -> list[int]:
        identity = [self._keys.index("id"), self._keys.index("kernel name")]
        if self._is_details:
            return [*identity, self._keys.index("metric value")]
        return [*identity, *self._raw_captions]

    def _picker(self, *keys: str) -> Callable[[list[str]], tuple[str, ...]]:
        """Return a function that picks these columns from a row.

        A column that the file lacks reads as the empty cell that `add` puts at the end of each row.
        """
        columns = [self._keys.index(key) if key in self._keys else -1 for key in keys]
        return itemgetter(*columns)


def _raw_captions(names: list[str]) -> dict[int, Caption]:
    """Return a caption for each column that is named as a metric is."""
    captions = {}
    for column, name in enumerate(names):
        if _METRIC_COLUMN.fullmatch(name):
            label = name.lower() if _CAPITALISED.search(name) else name
            captions[column] = Caption("", "", label, "")
    return captions


def _stripped_caption(*cells: str) -> Caption:
    return Caption(*map(str.strip, cells))


def _row_start(id_column: int, delimiter: str) -> re.Pattern[str]:
    cell = f"(?:[^{delimiter}]*[{delimiter}])"
    number = ' *"?[0-9][0-9. ]{0,20}"?'
    return re.compile(f"{cell}{{{id_column}}}{number}[{delimiter}]")


def _launch(launch_id: int, row: dict[str, str]) -> PrintedLaunch:
    """Return the launch that a row is about, as yet without metrics."""
    pid = _whole_number(row.get("process id", "")) or 0
    started = _range_names(row, "start/stop_range", fields_before=2)
    pushed = _range_names(row, "push/pop_range", fields_before=1)
    return PrintedLaunch(
        id=launch_id,
        name=row["kernel name"],
        process=Process(pid, row.get("process name", ""), row.get("host name", "")),
        stream=_whole_number(row.get("stream", "")),
        grid=shape(row.get("grid size", "")),
        block=shape(row.get("block size", "")),
        capability=row.get("cc", ""),
        ranges=(*started, *pushed),
    )


def _range_names(row: dict[str, str], kind: str, fields_before: int) -> list[str]:
    """Return the names of the NVTX ranges in the columns for this kind of range."""
    cells = [cell for key, cell in row.items() if kind in key]
    names = []
    for cell in cells:
        for quoted in _QUOTED.findall(cell):
            fields = quoted.split(":")  # The name may hold colons of its own.
            names.append(":".join(fields[fields_before:-_FIELDS_AFTER_RANGE_NAME]))
    return names


@lru_cache(maxsize=64)
def _whole_number(text: str) -> int | None:
    """Return an ID, which a spreadsheet may have given separators or decimals, or None if the text is no ID."""
    match = _WHOLE_NUMBER.fullmatch(text)
    if not match:
        return None
    return int(re.sub(r"\D", "", match[1]))
