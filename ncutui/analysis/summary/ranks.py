"""A parallel job's ranks side by side: how long each kernel takes on each, and which rank the others wait for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..kernel.owner import owner_of
from .rows import KernelRow, LaunchRow, total_time

NOTABLE_LAG = 0.05
"""GPUs of one model differ by a few percent under the same load, as their clocks follow their own power and heat."""


class Spread(NamedTuple):
    """The same work on each rank that did it."""

    rows: Mapping[int, Sequence[LaunchRow]]
    times_ns: Mapping[int, float]
    """Both are by rank, in order."""

    @classmethod
    def of(cls, rows: Iterable[LaunchRow]) -> "Spread":
        by_rank: defaultdict[int, list[LaunchRow]] = defaultdict(list)
        for row in rows:
            rank = row.rank
            if rank is not None and row.duration_ns is not None:
                by_rank[rank].append(row)
        in_order = dict(sorted(by_rank.items()))
        return cls(in_order, {rank: total_time(own) or 0 for rank, own in in_order.items()})

    @property
    def median_ns(self) -> float:
        """The typical rank's time. Of two ranks that is the faster's."""
        return _median_low(self.times_ns.values())

    @property
    def slowest(self) -> int:
        return max(self.times_ns, key=self.times_ns.__getitem__)

    def launches(self, rank: int) -> int:
        return sum(row.launches for row in self.rows[rank])

    def lag_ns(self, rank: int) -> float:
        """Return how much longer a rank takes than the typical one."""
        return self.times_ns[rank] - self.median_ns


class Ranks:
    """The spread of each kernel, and of all together."""

    def __init__(self, kernels: Sequence[KernelRow]) -> None:
        spreads = [(kernel, Spread.of(kernel.rows)) for kernel in kernels]
        self.kernels = [(kernel, spread) for kernel, spread in spreads if spread.rows]
        """Each kernel that has launches of a known rank."""
        rows = [row for kernel in kernels for row in kernel.rows]
        self.all_work = Spread.of(rows)
        self.own_work = Spread.of(row for row in rows if not is_collective(row.full_name))
        """Without collectives, whose time is mostly the wait for the slowest rank."""
        self.unranked = sum(row.launches for row in rows if row.rank is None)

    @property
    def straggler(self) -> int | None:
        """The rank whose own work takes notably longer than the typical rank's."""
        work = self.own_work
        if work.rows and work.lag_ns(work.slowest) > NOTABLE_LAG * work.median_ns:
            return work.slowest
        return None

    def worst_kernel(self, rank: int) -> tuple[KernelRow, float]:
        """Return the kernel in which a rank loses most time, and that time."""
        ranks = self.own_work.rows
        lags = []
        for kernel, spread in self.kernels:
            if rank in spread.rows and not is_collective(kernel.full_name):
                typical_ns = _median_low([spread.times_ns.get(other, 0.0) for other in ranks])
                lags.append((kernel, spread.times_ns[rank] - typical_ns))
        return max(lags, key=lambda lag: lag[1])


def _median_low(times: Iterable[float]) -> float:
    in_order = sorted(times)
    return in_order[(len(in_order) - 1) // 2]


def is_collective(full_name: str) -> bool:
    return owner_of(full_name) == "nccl"
