"""A launch's metrics with those that follow from them: ncu's where it did not collect them, and our own ratios."""

from collections.abc import Iterator
from itertools import chain

from ..model import Instances, Metric, Metrics, Value
from .catalogue import launch, memory, scheduler

OUR_PREFIX = "ncutui__"
"""Starts the names of the metrics that ncu does not have."""

_DERIVED = (
    memory.DRAM_BYTES,
    scheduler.CYCLES_WITHOUT_ISSUE,
    scheduler.WARPS_ISSUED_PER_CYCLE,
    launch.THEORETICAL_OCCUPANCY,
    memory.L2_LOAD_MISSES,
    *memory.SECTORS_PER_REQUEST.values(),
    memory.L2_LOAD_HIT_RATE,
    memory.INSTRUCTIONS_PER_BYTE,
)
DERIVED = {quantity.name: quantity for quantity in _DERIVED}
"""Those that users can list and filter on, by name."""


class ExtendedMetrics(Metrics):
    """A launch's own metrics, followed by some that it lacks."""

    def __init__(self, stored: Metrics) -> None:
        self.stored = stored
        self.added: dict[str, Metric] = {}

    def value(self, name: str) -> Value:
        if name in self.added:
            return self.added[name].value
        return self.stored.value(name)

    def instances(self, name: str) -> Instances:
        return self.stored.instances(name)

    def __getitem__(self, name: str) -> Metric:
        return self.added.get(name) or self.stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self.added or name in self.stored

    def __iter__(self) -> Iterator[str]:
        return chain(self.stored, self.added)

    def __len__(self) -> int:
        return len(self.stored) + len(self.added)


def with_derived(stored: Metrics) -> ExtendedMetrics:
    """Return the metrics, with each derived one whose inputs they have."""
    metrics = ExtendedMetrics(stored)
    for name, quantity in DERIVED.items():
        if name not in stored and quantity.formula_for(stored):
            metrics.added[name] = Metric(name, quantity.read(stored), quantity.unit)
    return metrics
