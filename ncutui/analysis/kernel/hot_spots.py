"""The instructions that a per-instruction metric falls on most."""

import heapq
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...model import Launch, MetricRef
from .readings import expand, stall_of
from .stalls import Stall


class InstructionCounts(NamedTuple):
    """What some metrics counted on each instruction. An instruction is named by its address."""

    by_metric: dict[str, dict[int, float]]
    by_address: dict[int, float]
    """The sum of the metrics, for the instructions that have any."""

    @property
    def total(self) -> float:
        return sum(self.by_address.values())

    def hottest(self, count: int) -> list[int]:
        """Return the instructions with the highest counts, the highest first."""
        return heapq.nlargest(count, self.by_address, key=self.by_address.__getitem__)

    def main_stall(self, address: int) -> Stall | None:
        """Return the reason that an instruction stalled for most, if the metrics count stalls."""
        main_metric = max(self.by_metric, key=lambda name: self.by_metric[name].get(address, 0))
        return stall_of(main_metric)


def instruction_counts(launch: Launch, refs: Iterable[MetricRef]) -> InstructionCounts:
    by_metric = {}
    by_address: Counter[int] = Counter()
    for ref in expand(launch, refs):
        if launch.get(ref.name) == 0:  # Most stall reasons never occur, and decoding takes time.
            continue
        counts = launch.metrics.instances(ref.name).numbers()
        by_metric[ref.name] = {key: count for key, count in counts.items() if isinstance(key, int) and count > 0}
    for counted in by_metric.values():
        by_address.update(counted)
    return InstructionCounts(by_metric, dict(by_address))


def counted_nothing(launch: Launch, refs: Iterable[MetricRef]) -> bool:
    """Return whether any of these metrics was collected, and came to zero."""
    return any(launch.get(ref.name) == 0 for ref in expand(launch, refs))
