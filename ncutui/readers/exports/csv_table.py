"""One table of an ncu CSV: the launches in the rows under one header."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache

from ...errors import InputError
from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import Process
from .csv_header import NAME_KEYS, CsvHeader
from .labels import is_known
from .printed import Caption, Entry, Message, PrintedLaunch, shape

_WHOLE_NUMBER = re.compile(r"([0-9]{1,3}(?:[,.\s'][0-9]{3}){1,4}|[0-9]{1,15})(?:[.,]0{1,2})?")
_GUI_PROCESS = re.compile(r"\[([0-9]{1,10})\] (.*)")
_QUOTED = re.compile(r'"([^"]*)"')
_FIELDS_BEFORE_RANGE_NAME = {"start/stop_range": 2, "push/pop_range": 1, "range": 0}
_FIELDS_AFTER_RANGE_NAME = 6
_SHIFTED_SUMMARY = (
    "ncu puts the cells of `--print-summary per-gpu --page raw --csv` under the wrong columns; "
    "use `--print-summary per-kernel`, or leave out `--csv`"
)

Identity = tuple[str, ...]
"""The cells that tell one launch from another in a run."""


class CsvTable:
    """What follows one header. Several runs may have been appended to one file."""

    def __init__(self, header: CsvHeader, line: int) -> None:
        self.header = header
        self.line = line
        self.latest: dict[Identity, PrintedLaunch] = {}
        self.captions = dict(header.captions)
        self.has_two_rows_of_units = False
        self.starts_row = header.row_start().match
        self._launches: list[tuple[int, PrintedLaunch]] = []
        """Each with how often its identity has come up. Runs may be appended without their headers."""
        self._sightings: Counter[Identity] = Counter()
        self._has_units = False
        self._shortest_row = header.shortest_row
        self._caption = cache(_stripped_caption)
        self._identity_cells = header.picker(*_identity_keys(header))
        self._metric_cells = header.picker(
            header.value_key, "section name", "body item label", "metric name", "metric unit"
        )
        self._message_cells = header.picker(
            "section name", "rule type", "rule description", "rule name", "estimated speedup", "estimated speedup type"
        )

    def launches(self) -> list[PrintedLaunch]:
        """Return the launches in the order of their runs and IDs, however the rows were sorted."""
        ordered = sorted(self._launches, key=lambda item: (item[0], item[1].id, item[1].process.pid))
        return [launch for _, launch in ordered]

    def add(self, cells: list[str], line: int) -> bool:
        """Take the cells of the line with this number, and return whether they were a whole row of this table."""
        if len(cells) < self._shortest_row or any(cells[len(self.header.keys) :]):
            return False
        missing = max(0, len(self.header.keys) - len(cells))
        row = cells + [""] * (missing + 1)
        identity = self._identity_cells(row)
        if not any(map(str.strip, identity)):
            return self._take_units(row)
        if self.header.is_details:
            return self._add_details_row(identity, row, line)
        launch = self._start_launch(identity, row, line)
        if launch:
            launch.entries += [Entry(caption, row[column].strip(), line) for column, caption in self.captions.items()]
        return launch is not None

    def _add_details_row(self, identity: Identity, row: list[str], line: int) -> bool:
        """Add the row's metric, or else its message."""
        value, *caption_cells = self._metric_cells(row)
        caption = self._caption(*caption_cells)
        launch = self.latest.get(identity)
        if launch is None or _starts_again(launch, caption):
            launch = self._start_launch(identity, row, line)
        if launch is None:
            return False
        if caption.label:
            launch.entries.append(Entry(caption, value.strip(), line))
        else:
            message = Message(line, *map(str.strip, self._message_cells(row)))
            if message.text:
                launch.messages.append(message)
        return True

    def _start_launch(self, identity: Identity, row: list[str], line: int) -> PrintedLaunch | None:
        """Return a new launch for the row, or None if the row is not of this table."""
        launch = _launch(dict(zip(self.header.keys, map(str.strip, row), strict=False)), line)
        if launch:
            self.latest[identity] = launch
            self._sightings[identity] += 1
            self._launches.append((self._sightings[identity], launch))
        return launch

    def _take_units(self, row: list[str]) -> bool:
        """Note the raw page's units, which have a row to themselves under the header, and return whether it did."""
        captions = {column: caption._replace(unit=row[column].strip()) for column, caption in self.captions.items()}
        units = [caption.unit for caption in captions.values()]
        if not any(units) or any(unit[:1].isdigit() for unit in units):
            return False
        if self._has_units and not self._launches and captions != self.captions:
            self.has_two_rows_of_units = True
        self.captions = captions
        self._has_units = True
        return True


def _identity_keys(header: CsvHeader) -> list[str]:
    if header.is_summary:
        ranges = [key for key in header.keys if "range:" in key]
        return ["process id", "kernel name", "grid size", "block size", "device", "domain", *ranges]
    return ["id", "process id", "process", "host name", *NAME_KEYS]


def _starts_again(launch: PrintedLaunch, caption: Caption) -> bool:
    """Return whether this is the metric that the launch began with, so that it must be another launch's."""
    if not launch.entries:
        return False
    first = launch.entries[0].caption
    if first.label != caption.label or first.section != caption.section:
        return False
    return is_known(caption.label) and not caption.table


def _stripped_caption(*cells: str) -> Caption:
    return Caption(*map(str.strip, cells))


def _launch(row: dict[str, str], line: int) -> PrintedLaunch | None:
    """Return the launch that a row is about, as yet without metrics, or None if it is no row under this header."""
    if row.get("kernel name", "").startswith(ATTRIBUTE_PREFIX):
        raise InputError(_SHIFTED_SUMMARY)
    launch_id = _whole_number(row.get("id", "0"))
    count = _whole_number(row.get("invocations", "1"))
    if launch_id is None or not count or _is_shifted(row):
        return None
    return PrintedLaunch(
        line=line,
        is_csv=True,
        id=launch_id,
        name=_name(row),
        count=count,
        process=_process(row),
        device=row.get("device name", ""),
        stream=_whole_number(row.get("stream", "")),
        grid=shape(row.get("grid size", "")),
        block=shape(row.get("block size", "")),
        capability=row.get("cc", ""),
        ranges=tuple(_range_names(row)),
    )


def _is_shifted(row: dict[str, str]) -> bool:
    """Return whether the row's grid and block are not where the header has them: it is another header's."""
    cells = [row.get(key, "") for key in ("kernel name", "context", "stream", "device", "cc", "section name")]
    return any(cell.startswith("(") and shape(cell) for cell in cells)


def _name(row: dict[str, str]) -> str:
    names = [row[key] for key in NAME_KEYS if row.get(key)]
    whole_names = [name for name in names if not name.endswith(("..", "…"))]
    return next(iter(whole_names or names), "")


def _process(row: dict[str, str]) -> Process:
    if match := _GUI_PROCESS.fullmatch(row.get("process", "")):
        return Process(int(match[1]), match[2])
    pid = _whole_number(row.get("process id", "")) or 0
    return Process(pid, row.get("process name", ""), row.get("host name", ""))


def _range_names(row: dict[str, str]) -> Iterator[str]:
    """Yield the names of the NVTX ranges around the launch, the outermost first."""
    for kind, fields_before in _FIELDS_BEFORE_RANGE_NAME.items():
        cells = [cell for key, cell in row.items() if "range" in key and kind in key.split(":")]
        for quoted in _QUOTED.findall("".join(cells)):
            fields = quoted.split(":")  # The name may hold colons of its own.
            yield ":".join(fields[fields_before:-_FIELDS_AFTER_RANGE_NAME])


@lru_cache(maxsize=64)
def _whole_number(text: str) -> int | None:
    """Return an ID, which a spreadsheet may have given separators or decimals, or None if the text is no ID."""
    match = _WHOLE_NUMBER.fullmatch(text)
    if not match:
        return None
    return int(re.sub(r"\D", "", match[1]))
