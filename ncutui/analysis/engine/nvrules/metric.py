"""A metric and its instances, as a script sees them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ....model import Instances, Metric, Value
from ....model.metric import as_number
from .interface import Interface

_ROLLUPS = ("", "avg", "max", "min", "sum")
"""In the order of the `RollupOperation` constants."""


class IMetric(Interface):
    ValueKind_UNKNOWN, ValueKind_ANY, ValueKind_STRING, ValueKind_FLOAT = range(4)
    ValueKind_DOUBLE, ValueKind_UINT32, ValueKind_UINT64 = range(4, 7)
    RollupOperation_NONE, RollupOperation_AVG, RollupOperation_MAX, RollupOperation_MIN, RollupOperation_SUM = range(5)

    def __init__(self, metric: Metric, load_instances: Callable[[], Instances] = Instances) -> None:
        self._metric = metric
        self._load_instances = load_instances

    @cached_property
    def _instances(self) -> Instances:
        return self._load_instances()

    def __str__(self) -> str:
        return self._metric.name

    def name(self) -> str:
        return self._metric.name

    def unit(self) -> str:
        return self._metric.unit

    def description(self) -> str:
        """Return nothing, as reports do not store descriptions."""
        return ""

    def rollup_operation(self) -> int:
        _counter, *suffixes = self.name().split(".")
        for suffix in suffixes:
            if suffix in _ROLLUPS:
                return _ROLLUPS.index(suffix)
        return self.RollupOperation_NONE

    def value(self, idx: int | None = None) -> Value:
        if idx is None:
            return self._metric.value
        if 0 <= idx < self.num_instances():
            return self._instances.values[idx]
        return None

    def has_value(self, instance: int | None = None) -> bool:
        return self.value(instance) is not None

    def kind(self, instance: int | None = None) -> int:
        kinds = {str: self.ValueKind_STRING, float: self.ValueKind_DOUBLE, int: self.ValueKind_UINT64}
        return kinds.get(type(self.value(instance)), self.ValueKind_UNKNOWN)

    def as_double(self, instance: int | None = None) -> float:
        value = self.value(instance)
        return float(value) if isinstance(value, int | float) else 0.0

    def as_uint64(self, instance: int | None = None) -> int:
        return int(as_number(self.value(instance)) or 0)

    def as_string(self, instance: int | None = None) -> str | None:
        value = self.value(instance)
        return value if isinstance(value, str) else None

    def num_instances(self) -> int:
        return len(self._instances.values)

    def has_correlation_ids(self) -> bool:
        return any(key is not None for key in self._instances.keys)

    def correlation_ids(self) -> "IMetric | None":
        if not self.has_correlation_ids():
            return None
        keys = Instances(values=self._instances.keys)
        return IMetric(Metric(self.name(), None, ""), lambda: keys)


class IMutableMetric(IMetric):
    """A metric that a script adds. Each setter takes `[instance,] kind, value`."""

    def __init__(self, name: str) -> None:
        super().__init__(Metric(name, None, ""))
        self._values: dict[int | None, Value] = {}
        """By instance. The metric's own value is under None."""
        self._count = 0
        self._keys: IMutableMetric | None = None

    def value(self, idx: int | None = None) -> Value:
        return self._values.get(idx)

    def num_instances(self) -> int:
        return self._count

    def has_correlation_ids(self) -> bool:
        return self._keys is not None and self._keys.num_instances() > 0

    def correlation_ids(self) -> IMetric | None:
        return self._keys if self.has_correlation_ids() else None

    def mutable_correlation_ids(self) -> "IMutableMetric":
        if self._keys is None:
            self._keys = IMutableMetric(self.name())
        return self._keys

    def set_uint64(self, *args: Any) -> bool:
        return self._set(args, int, (self.ValueKind_UINT32, self.ValueKind_UINT64))

    def set_double(self, *args: Any) -> bool:
        return self._set(args, float, (self.ValueKind_FLOAT, self.ValueKind_DOUBLE))

    def set_string(self, *args: Any) -> bool:
        return self._set(args, str, (self.ValueKind_STRING,))

    def _set(self, args: tuple[Any, ...], convert: Callable[[Any], Value], kinds: tuple[int, ...]) -> bool:
        """Set a value, and return whether its kind suits the setter."""
        instance, kind, value = args if len(args) == 3 else (None, *args)
        if kind not in (*kinds, self.ValueKind_ANY):
            return False
        self._values[instance] = convert(value)
        if instance is not None:
            self._count = max(self._count, instance + 1)
        return True
