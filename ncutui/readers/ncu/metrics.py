"""A launch's metrics, decoded one at a time. A launch has thousands, and an overview wants a few dozen."""

from collections.abc import Iterable, Iterator, Sequence
from math import isfinite
from weakref import WeakValueDictionary

from google.protobuf.message import DecodeError

from ...model import Instances, Metrics, Value
from ...model.metric import Measurable, Numbers, as_number
from . import schema
from .batch import Batch
from .values import text, value

MOST_NAMES = 1 << 16
"""`--set full` has 2,300."""
_MOST_EXTENSIONS = 512
"""Each copies the table. ncu extends it once for each kind of launch."""
_MOST_LAYOUTS = 64
_MOST_BATCHED = 256
"""More than the built-in rules ask for."""


class Layout:
    """Where a launch with so many metrics keeps each. Launches mostly agree, so this is a good first guess."""

    def __init__(self, positions: dict[str, int]) -> None:
        self.positions = positions
        self.asked: dict[Measurable | str, None] = {}
        self.batch: Batch | None = None

    def note(self, quantity: Measurable | str) -> None:
        if quantity not in self.asked and len(self.asked) < _MOST_BATCHED:
            self.asked[quantity] = None
            self.batch = None


class Names:
    """A report's string table, and the layouts of its launches by their number of metrics."""

    def __init__(self) -> None:
        self._take(_Table((), (), {}))
        self._extensions = 0

    def has_room_for(self, count: int) -> bool:
        return not count or (len(self.stored) + count <= MOST_NAMES and self._extensions < _MOST_EXTENSIONS)

    def extend(self, strings: Iterable[bytes]) -> None:
        stored = (*self.stored, *strings)
        table = _TABLES.get(stored)
        if table is None:
            table = _TABLES[stored] = self._table.grown_to(stored)
        self._take(table)
        self._extensions += 1

    def _take(self, table: "_Table") -> None:
        self._table = table
        self.stored = table.stored
        self.texts = table.texts
        self.ids = table.ids
        self.layouts = table.layouts


class _Table:
    """The names so far. They take a megabyte, so reports that collected the same metrics share them."""

    def __init__(self, stored: tuple[bytes, ...], texts: tuple[str, ...], ids: dict[str, int]) -> None:
        self.stored = stored
        self.texts = texts
        self.ids = ids
        self.layouts: dict[int, Layout] = {}

    def grown_to(self, stored: tuple[bytes, ...]) -> "_Table":
        """Return a table with more names. It has no layouts, as what was absent from the report may now be there."""
        known = len(self.stored)
        new_texts = tuple(map(text, stored[known:]))
        ids = self.ids.copy()
        for name_id, name in enumerate(new_texts, known):
            ids.setdefault(name, name_id)
        return _Table(stored, self.texts + new_texts, ids)


_TABLES: WeakValueDictionary[tuple[bytes, ...], _Table] = WeakValueDictionary()


class _NotingNumbers(Numbers):
    """Notes each quantity that had to be read by itself, so that the next launch has it in its batch."""

    __slots__ = ("layout",)
    layout: Layout

    def __missing__(self, key: Measurable | str) -> float | None:
        self.layout.note(key)
        return super().__missing__(key)


class StoredMetrics(Metrics):
    def __init__(self, records: Sequence[bytes], names: Names) -> None:
        self._records = records
        self._names = names
        self._layout = names.layouts.get(len(records))
        self._positions = self._layout.positions if self._layout else {}
        self._positions_checked = False

    def numbers(self) -> Numbers:
        layout = self._layout
        if layout is None:
            return Numbers(self)
        batch = layout.batch or Batch(list(layout.asked), self._records, layout.positions, self._names.ids)
        layout.batch = batch
        numbers = _NotingNumbers(self)
        numbers.layout = layout
        batch.fill(numbers, self._records)
        return numbers

    def value(self, name: str) -> Value:
        head = self._head(name)
        return None if head is None else value(head.value)

    def number(self, name: str) -> float | None:
        head = self._head(name) if name in self._names.ids else None
        if head is None:
            return None
        double = head.value.double  # Most are, and this is the shortest way to one.
        if double and isfinite(double):
            return double
        return as_number(value(head.value))

    def instances(self, name: str) -> Instances:
        if name not in self:
            return Instances()
        try:
            return _instances(self._records[self._positions[name]])
        except DecodeError:
            return Instances()

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self._head(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self._checked_positions())

    def __len__(self) -> int:
        return len(self._checked_positions())

    def _head(self, name: str) -> schema.MetricHead | None:
        if name in self._positions:
            head = self._head_at(self._positions[name])
            if head is not None and (head.name_id == self._names.ids[name] or self._positions_checked):
                return head
        position = self._checked_positions().get(name) if name in self._names.ids else None
        return None if position is None else self._head_at(position)

    def _head_at(self, position: int) -> schema.MetricHead | None:
        try:
            return schema.MetricHead.FromString(self._records[position])
        except DecodeError:
            return None

    def _checked_positions(self) -> dict[str, int]:
        if not self._positions_checked:
            texts = self._names.texts
            heads = enumerate(map(self._head_at, range(len(self._records))))
            self._positions = {
                texts[head.name_id]: position for position, head in heads if head and head.name_id < len(texts)
            }
            if self._layout is None or self._layout.positions != self._positions:
                if len(self._names.layouts) >= _MOST_LAYOUTS:
                    self._names.layouts.clear()
                self._names.layouts[len(self._records)] = Layout(self._positions)
            self._positions_checked = True
        return self._positions


def _instances(record: bytes) -> Instances:
    columns = schema.MetricColumns.FromString(record).columns
    keys, values = _column(columns.keys), _column(columns.values)
    if keys and len(keys) == len(values):
        return Instances(keys, values)
    parts = schema.MetricInstances.FromString(record).instances[:]
    return Instances(tuple([value(part.key) for part in parts]), tuple([value(part.value) for part in parts]))


def _column(stored: schema.Values) -> tuple[Value, ...]:
    """Return the values, or none unless all are of one type, as their order is lost otherwise."""
    lists = stored.ListFields()
    if len(lists) != 1:
        return ()
    return tuple(map(text, stored.texts[:])) if stored.texts else tuple(lists[0][1][:])
