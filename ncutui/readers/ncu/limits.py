"""How much a report may hold. The limits grow with the file's size on disk, so that a small file is always cheap."""

from typing import NamedTuple

MAX_ENTRY_BYTES = 1 << 30
MAX_HEADER_BYTES = 64 << 20
MAX_UNPACKED_BYTES = 64 << 30
MAX_WINDOW_BYTES = 1 << 31

_ENTRY_RATIO = 100
"""No launch or module that we have seen is over 25 times the size of its packed report."""
_REPORT_RATIO = 10_000
"""Launches of one kernel differ in little but their counters, so a long run may pack far better."""
_LEAST_LAUNCH_BYTES = 1000
"""A launch lists its device's attributes, which alone take several times this."""
_LEAST_PACKED_LAUNCH_BYTES = 4
"""Its own times and counters cannot be packed away."""
_FREE_LAUNCHES = 10_000


class Limits(NamedTuple):
    entry_bytes: int
    """For one launch, and for the modules of one launch."""
    launches: int
    unpacked_bytes: int = MAX_UNPACKED_BYTES
    window_bytes: int = MAX_WINDOW_BYTES
    """The history that zstd keeps in memory."""

    @property
    def header_bytes(self) -> int:
        """For one header, and for the names and session details in all of them."""
        return min(self.entry_bytes, MAX_HEADER_BYTES)

    @property
    def parts(self) -> int:
        """Blocks, modules and launches together."""
        return 5 * self.launches


def of_plain_file(size: int) -> Limits:
    return Limits(MAX_ENTRY_BYTES, launches=_FREE_LAUNCHES + size // _LEAST_LAUNCH_BYTES)


def of_packed_file(size: int) -> Limits:
    return Limits(
        entry_bytes=min(MAX_ENTRY_BYTES, (2 << 20) + _ENTRY_RATIO * size),
        launches=_FREE_LAUNCHES + size // _LEAST_PACKED_LAUNCH_BYTES,
        unpacked_bytes=min(MAX_UNPACKED_BYTES, (512 << 20) + _REPORT_RATIO * size),
        window_bytes=min(MAX_WINDOW_BYTES, (128 << 20) + _ENTRY_RATIO * size),
    )
