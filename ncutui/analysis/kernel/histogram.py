"""Counts a metric's instances by their value."""

from collections.abc import Sequence
from typing import NamedTuple

from .arithmetic import ratio


class Bins(NamedTuple):
    """Intervals of equal width."""

    low: float
    high: float
    size: int
    """How many there are."""

    @classmethod
    def covering(cls, values: Sequence[float], size: int) -> "Bins":
        """Return so many bins from the least value to the greatest, or one if those are the same."""
        low = min(values)
        high = max(values)
        return cls(low, high, size if high > low else 1)

    def edges(self) -> list[float]:
        width = self.high / self.size - self.low / self.size  # Their difference could overflow.
        return [self.low + width * index for index in range(self.size + 1)]

    def counts(self, values: Sequence[float]) -> list[int]:
        """Return how many of the values fall in each bin."""
        counts = [0] * self.size
        for value in values:
            index = int(ratio(value - self.low, self.high - self.low, self.size) or 0)
            counts[min(index, self.size - 1)] += 1
        return counts
