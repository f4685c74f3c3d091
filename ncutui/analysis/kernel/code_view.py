"""A launch's code viewed as source lines or as SASS, with the figures of each row."""

from typing import NamedTuple

from ...code import counters
from ...code.counters import Column
from ...code.listing import Listing
from ...model import Marker


class CodeView(NamedTuple):
    """A listing seen as source lines or as instructions, so that one column serves both."""

    listing: Listing
    by_line: bool

    def column(self, name: str) -> Column | None:
        return self.listing.by_line(name) if self.by_line else self.listing.by_instruction(name)

    def value(self, name: str, index: int) -> float | None:
        column = self.column(name)
        return None if column is None else float(column[index])

    @property
    def markers(self) -> dict[int, list[Marker]]:
        return self.listing.line_markers if self.by_line else self.listing.instruction_markers

    def active_threads(self, index: int) -> float | None:
        warps, threads = self.value(counters.EXECUTED, index), self.value(counters.THREADS_EXECUTED, index)
        return threads / warps if warps and threads is not None else None
