"""Counts the text of a report that stays in memory: the names of its kernels and of its NVTX ranges."""

import sys

from ...model import Launch

LONGEST_LABEL = 1 << 17
MOST_RANGES = 1024
"""Around one launch."""


class Labels:
    def __init__(self) -> None:
        self._known: set[str] = set()
        self._bytes = 0

    def admit(self, launch: Launch, room: int) -> bool:
        """Return whether the launch's labels and all earlier ones fit in so many bytes. Each counts once."""
        if len(launch.ranges) > MOST_RANGES:
            return False
        new = {launch.full_name, *launch.ranges} - self._known
        if not new:
            return True
        size = sum(map(sys.getsizeof, new))
        if self._bytes + size > room or max(map(len, new)) > LONGEST_LABEL:
            return False
        self._known.update(map(sys.intern, new))
        self._bytes += size
        return True
