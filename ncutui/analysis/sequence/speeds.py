"""How fast a GPU streams through memory, as the report's own kernels show. A trace does not give its peak."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median

from .dispatch import Dispatch
from .roles import Role

_CONTIGUOUS = "vectorized_elementwise_kernel"
"""ATen uses this only where every tensor is contiguous, so nothing but memory limits it."""
_MOST_HALVINGS = 3
"""A kernel that is smaller still may be all fixed cost, and says nothing of the rate."""


class StreamingRates:
    """Bytes a nanosecond, by how many are moved: a small tensor may stay in L2, and a tiny one cannot fill the GPU."""

    def __init__(self, launches: Iterable[Dispatch]) -> None:
        samples: defaultdict[int, list[float]] = defaultdict(list)
        for launch in launches:
            is_plain_pass = launch.role in (Role.POINTWISE, Role.COPY) and _CONTIGUOUS in launch.full_name
            if is_plain_pass and launch.bytes and launch.duration_ns:
                samples[_size_class(launch.bytes)].append(launch.bytes / launch.duration_ns)
        self._rates = {size: median(rates) for size, rates in samples.items()}

    def at(self, moved_bytes: float) -> float | None:
        """Return the rate at the nearest size, or None if the report has no such kernel that is large enough."""
        wanted = _size_class(moved_bytes)
        sizes = [size for size in self._rates if size >= wanted - _MOST_HALVINGS]
        if not sizes:
            return None
        nearest = min(sizes, key=lambda size: (abs(size - wanted), -size))
        return self._rates[nearest]


def _size_class(moved_bytes: float) -> int:
    return int(moved_bytes).bit_length()
