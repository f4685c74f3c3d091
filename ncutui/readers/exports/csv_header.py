"""What the columns of a CSV are, whether ncu or its GUI wrote it."""

import re
from collections.abc import Callable, Sequence
from operator import itemgetter

from .labels import is_known
from .printed import Caption

# In the order in which they are preferred. The GUI shortens a demangled name, and so keeps the original too.
NAME_KEYS = ("kernel name", "demangled name", "original demangled name", "function name", "mangled name")

_METRIC_NAME = re.compile(r"[^\s/_]*_[^\s/]*")
# A spreadsheet may have changed the header's case. ncu has capitals only in prefixes, as in TPC.Triage.sm__cycles.
_CAPITALISED = re.compile(r"[A-Z][a-z0-9]{0,20}__")
# The GUI puts the unit in the header, and on its summary page a total after that.
_WITH_UNIT = re.compile(r"(?P<name>.{1,300}?) \[(?P<unit>[^][]{0,40})\](?: ?\(.{0,60}\))?")
_SUMMARY_PAGE_LABELS = {
    "Cycles": "Elapsed Cycles",
    "Compute Throughput": "Compute (SM) Throughput",
    "# Registers": "Registers Per Thread",
}
_SHAPE_KEYS = ("grid size", "block size")


class CsvHeader:
    """A header's columns, by key: a column's name in lower case, without its unit."""

    def __init__(self, names: Sequence[str], delimiter: str) -> None:
        self.delimiter = delimiter
        named_units = list(map(_name_and_unit, names))
        self.keys = [name.casefold() for name, _ in named_units]
        self.is_summary = "invocations" in self.keys and "average" in self.keys
        self.value_key = "average" if self.is_summary else "metric value"
        self.is_details = self.value_key in self.keys
        """Whether it has a row for each metric. If not, it has one for each launch."""
        self.captions = {} if self.is_details else _captions(named_units)
        """Those of the columns that hold metrics."""

    @property
    def is_ncus(self) -> bool:
        tells_launches_apart = self.is_summary or "id" in self.keys
        has_names = any(key in self.keys for key in NAME_KEYS)
        return tells_launches_apart and has_names and (self.is_details or bool(self.captions))

    @property
    def shortest_row(self) -> int:
        """How many cells a whole row has at least. ncu leaves out the empty ones at the end."""
        needed = [column for column, key in enumerate(self.keys) if key in ("id", "kernel name", self.value_key)]
        return max([*needed, *self.captions]) + 1

    def picker(self, *keys: str) -> Callable[[list[str]], tuple[str, ...]]:
        """Return a function that picks these columns from a row. One that the file lacks is the row's last cell."""
        columns = [self.keys.index(key) if key in self.keys else -1 for key in keys]
        return itemgetter(*columns)

    def row_start(self) -> re.Pattern[str]:
        """Return the pattern of a line that has a number where a row has its ID or its process."""
        key = next((key for key in ("id", "process id") if key in self.keys), None)
        if key is None:
            return re.compile(f' *"[^"]*"[{self.delimiter}]"')
        cell = f"(?:[^{self.delimiter}]*[{self.delimiter}])"
        number = ' *"?[0-9][0-9. ]{0,20}"?'
        return re.compile(f"{cell}{{{self.keys.index(key)}}}{number}[{self.delimiter}]")


def _name_and_unit(name: str) -> tuple[str, str]:
    match = _WITH_UNIT.fullmatch(name)
    return (match["name"], match["unit"]) if match else (name, "")


def _captions(named_units: Sequence[tuple[str, str]]) -> dict[int, Caption]:
    """Return a caption for each column that is named or labelled as a metric is."""
    captions = {}
    for column, (name, unit) in enumerate(named_units):
        label = _SUMMARY_PAGE_LABELS.get(name, name)
        if _METRIC_NAME.fullmatch(name):
            label = name.lower() if _CAPITALISED.search(name) else name
        elif not (unit and is_known(label)) or name.casefold() in _SHAPE_KEYS:
            continue
        captions[column] = Caption("", "", label, unit)
    return captions
