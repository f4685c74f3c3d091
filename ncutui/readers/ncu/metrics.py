"""A launch's metrics, decoded one at a time. A launch has thousands, and an overview wants a few dozen."""

from collections.abc import Iterable, Iterator, Sequence
from math import isfinite

from google.protobuf.message import DecodeError

from ...model import Instances, Metrics, Value
from ...model.metric import as_number
from . import schema
from .values import text, value


class Names:
    """A report's string table, and where each name was last seen among a launch's metrics."""

    def __init__(self) -> None:
        self.stored: list[bytes] = []
        self.texts: list[str] = []
        self.ids: dict[str, int] = {}
        self.likely_positions: dict[int, dict[str, int]] = {}
        """By the number of metrics. Launches mostly store theirs in the same order, so this is a good first guess."""

    def extend(self, strings: Iterable[bytes]) -> None:
        for raw in strings:
            self.ids.setdefault(text(raw), len(self.texts))
            self.texts.append(text(raw))
            self.stored.append(raw)


class StoredMetrics(Metrics):
    def __init__(self, records: Sequence[bytes], names: Names) -> None:
        self._records = records
        self._names = names
        self._positions = names.likely_positions.get(len(records), {})
        self._positions_checked = False
        self._numbers: dict[str, float | None] = {}

    def value(self, name: str) -> Value:
        head = self._head(name)
        return None if head is None else value(head.value)

    def number(self, name: str) -> float | None:
        """Rules call this dozens of times for every launch, so it takes the shortest way."""
        numbers = self._numbers
        if name in numbers:
            return numbers[name]
        number = None
        if name in self._names.ids and (head := self._head(name)) is not None:
            stored = head.value
            number = double if (double := stored.double) and isfinite(double) else as_number(value(stored))
        numbers[name] = number
        return number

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
            self._names.likely_positions[len(self._records)] = self._positions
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
    """Empty unless all are of one type, as their order is lost otherwise."""
    lists = stored.ListFields()
    if len(lists) != 1:
        return ()
    return tuple(map(text, stored.texts[:])) if stored.texts else tuple(lists[0][1][:])
