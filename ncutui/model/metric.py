"""The measurements of one launch."""

import math
from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from .units import unit_of

Value = int | float | str | None


class Metric(NamedTuple):
    """A value in base units. It is None where only instances were recorded, and NaN where a counter failed."""

    name: str
    value: Value
    unit: str


class Instances(NamedTuple):
    """A metric's parts, each keyed by what it belongs to: an instruction's address, an opcode, a timestamp."""

    keys: tuple[Value, ...] = ()
    values: tuple[Value, ...] = ()

    def numbers(self) -> dict[Value, float]:
        """The parts that are numbers, by key."""
        with suppress(TypeError):  # Nearly always all are, and one sum tells that soonest.
            if math.isfinite(sum(self.values)):  # type: ignore[arg-type]
                return dict(zip(self.keys, self.values, strict=True))  # type: ignore[arg-type]
        pairs = zip(self.keys, map(as_number, self.values), strict=True)
        return {key: number for key, number in pairs if number is not None}


def as_number(value: Value) -> float | None:
    """Return the value if it is a finite number, or else None. Unknown is never 0."""
    if value is None or isinstance(value, str) or not math.isfinite(value):
        return None
    return value


class Metrics(Mapping[str, Metric]):
    """Metrics by name. Readers may decode each one only when it is asked for."""

    @abstractmethod
    def value(self, name: str) -> Value:
        """The metric's value, or None if it has none or was not collected."""

    @abstractmethod
    def instances(self, name: str) -> Instances:
        """The metric's parts, empty if it has none or was not collected."""

    def number(self, name: str) -> float | None:
        """The metric's value if it is a finite number."""
        return as_number(self.value(name))

    def numbers(self) -> "Numbers":
        """Return a new cache of the numbers that are asked for."""
        return Numbers(self)

    def __getitem__(self, name: str) -> Metric:
        if name not in self:
            raise KeyError(name)
        return Metric(name, self.value(name), unit_of(name))

    @abstractmethod
    def __contains__(self, name: object) -> bool: ...


class Measurable(Protocol):
    """Something that can be read from a launch's metrics, as the catalogue's quantities can."""

    @property
    def names(self) -> Sequence[str]: ...

    def can_be_read_from(self, names: Container[str]) -> bool: ...

    def read(self, metrics: Metrics) -> float | None: ...


class Numbers(dict[Measurable | str, float | None]):
    """The numbers that have been asked of one launch, by quantity or raw name. Each is read only once."""

    __slots__ = ("_metrics",)

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics

    def __missing__(self, key: Measurable | str) -> float | None:
        if isinstance(key, str):
            number = self._metrics.number(key)
        else:
            number = key.read(self._metrics)
        self[key] = number
        return number


class MetricTable(Metrics):
    """Metrics held in memory."""

    def __init__(self, metrics: Iterable[Metric] = (), instances: Mapping[str, Instances] | None = None) -> None:
        self._metrics = {metric.name: metric for metric in metrics}
        self._instances = instances or {}

    def value(self, name: str) -> Value:
        metric = self._metrics.get(name)
        return metric.value if metric else None

    def instances(self, name: str) -> Instances:
        return self._instances.get(name, Instances())

    def __getitem__(self, name: str) -> Metric:
        return self._metrics[name]

    def __contains__(self, name: object) -> bool:
        return name in self._metrics

    def __iter__(self) -> Iterator[str]:
        return iter(self._metrics)

    def __len__(self) -> int:
        return len(self._metrics)
