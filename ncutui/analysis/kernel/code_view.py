"""A launch's code viewed as source lines or as SASS, with the figures of each row."""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...code import counters
from ...code.counters import Column
from ...code.listing import Listing
from ...code.loops import Loop
from ...code.spots import hottest_of, samples_of, stall_shares
from ...metrics.catalogue.code import GLOBAL_EXCESS, SAMPLES, SHARED_EXCESS
from ...model import Marker
from .arithmetic import ratio, share

# The column of each kind of excess, and that of the accesses which it is a part of.
_EXCESSES = {counters.EXCESS_SECTORS: GLOBAL_EXCESS.actual, counters.EXCESS_WAVEFRONTS: SHARED_EXCESS.actual}


class CodeView(NamedTuple):
    """A listing whose rows are its source lines, or its instructions. A row is named by its index."""

    listing: Listing
    by_line: bool
    with_inlined: bool = False
    """A line is charged with the code that was inlined at it too, so the lines add up to more than the whole."""

    def column(self, name: str) -> Column | None:
        """Return a figure for every row, or None if it was not collected."""
        if self.by_line:
            return self.listing.by_line(name, with_inlined=self.with_inlined)
        return self.listing.by_instruction(name)

    def value(self, name: str, index: int) -> float | None:
        column = self.column(name)
        if column is None:
            return None
        return float(column[index])

    def has_any(self, name: str) -> bool:
        """Return whether a figure is other than 0 on any row."""
        column = self.column(name)
        return column is not None and bool(column.any())

    @property
    def markers(self) -> dict[int, list[Marker]]:
        if self.by_line:
            return self.listing.line_markers
        return self.listing.instruction_markers

    def rows_with_code(self) -> list[int]:
        """Return every instruction, or the lines that are charged with some or have a marker."""
        if not self.by_line:
            return list(range(len(self.listing.instructions)))
        lines = enumerate(self.listing.lines)
        return [index for index, line in lines if line.instructions or index in self.markers or self.has_inlined(index)]

    def has_inlined(self, index: int) -> bool:
        """Return whether a row's figures include code from other lines."""
        return self.by_line and self.with_inlined and self.listing.has_inlined(index)

    def instructions_of(self, index: int) -> Sequence[int]:
        if not self.by_line:
            return [index]
        if self.with_inlined:
            return self.listing.with_inlined(index)
        return self.listing.lines[index].instructions

    def stall_shares(self, index: int) -> list[tuple[str, float]]:
        """Return the reasons that a row stalled for, with their part of its samples, largest first."""
        return stall_shares(self.listing, lambda name: self.value(name, index))

    def loop_at(self, index: int) -> Loop | None:
        """Return the innermost loop around a row's hottest instruction."""
        instructions = self.instructions_of(index)
        if not instructions:
            return None
        return self.listing.loop_of(hottest_of(self.listing, instructions))

    def loops_by_row(self) -> dict[int, Loop]:
        """Return the loop that starts at each row. Of several from one line, it is the hottest."""
        if not self.by_line:
            return {loop.head: loop for loop in self.listing.loops}
        samples = samples_of(self.listing)
        hottest_last = sorted(self.listing.loops, key=lambda loop: samples[loop.body].sum())
        return {line: loop for loop in hottest_last if (line := self.listing.own_line_of(loop.latch)) is not None}

    def hot_rows(self, most_sampled: int, most_marked: int) -> list[int]:
        """Return so many of the most sampled rows and of the marked ones, together and the hottest first."""
        rows = set(list(self.markers)[:most_marked])
        samples = self.column(counters.SAMPLES)
        if samples is None:
            return sorted(rows)
        hottest = (-samples).argsort()[:most_sampled].tolist()
        rows.update(index for index in hottest if samples[index])
        return sorted(rows, key=lambda index: (-samples[index], index))

    def top_rows(self, count: int) -> list[int]:
        """Return, in their order, the rows that have most samples, or else ran most."""

        def heat(index: int) -> tuple[float, float]:
            return self.value(counters.SAMPLES, index) or 0, self.value(counters.EXECUTED, index) or 0

        return sorted(heapq.nlargest(count, self.rows_with_code(), key=heat))

    def sample_pct(self, index: int, name: str = counters.SAMPLES) -> float | None:
        """Return a row's samples, or those of another column of samples, as a percentage of all the launch's."""
        return share(self.value(name, index), self.listing.launch.get(SAMPLES))

    def active_threads(self, index: int) -> float | None:
        """Return how many of a warp's threads ran a row, on average."""
        return ratio(self.value(counters.THREADS_EXECUTED, index), self.value(counters.EXECUTED, index))

    @property
    def has_excess(self) -> bool:
        return any(self.has_any(name) for name in _EXCESSES)

    def excess_pct(self, index: int) -> float | None:
        return excess_pct(lambda name: self.value(name, index))


def excess_pct(value_of: Callable[[str], float | None]) -> float | None:
    """Return the percentage of a row's sectors or wavefronts that it did not need, or None if it wastes none."""
    shares = [share(value_of(excess), value_of(whole)) for excess, whole in _EXCESSES.items()]
    return max(filter(None, shares), default=None)
