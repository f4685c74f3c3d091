"""Two builds of a kernel side by side, as source or as SASS: the figures of each row, and the changes that matter."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...code import counters
from ...code.counters import Column
from ...code.listing import Listing
from ...metrics.catalogue.timing import DURATION
from ..kernel.arithmetic import share
from ..kernel.code_view import excess_pct
from .alignment import Match, Row
from .code_changes import NOTABLE, LineCost
from .metric_changes import per_launch
from .sass_alignment import align_sass
from .source_alignment import align_source


class Side:
    """One build's figures. A line's include those of the library code that was inlined there."""

    def __init__(self, listing: Listing, *, by_line: bool) -> None:
        self.listing = listing
        self.by_line = by_line
        self._columns: dict[str, Column | None] = {}

    def column(self, name: str) -> Column | None:
        if name not in self._columns:
            column = self.listing.by_instruction(name)
            self._columns[name] = None if column is None else self._by_row(column)
        return self._columns[name]

    def value(self, name: str, index: int) -> float | None:
        column = self.column(name)
        return None if column is None else float(column[index])

    def sample_pct(self, index: int) -> float | None:
        return share(self.value(counters.SAMPLES, index), self._samples)

    def excess_pct(self, index: int) -> float | None:
        return excess_pct(lambda name: self.value(name, index))

    @cached_property
    def costs(self) -> dict[LineCost, Column]:
        """What each row costs, by each measure that is known, the most telling first."""
        costs = {}
        samples = self.column(counters.SAMPLES)
        time = per_launch(self.listing.launch, DURATION)
        if samples is not None and self._samples and time:
            costs[LineCost.TIME] = samples * time / self._samples
        if (executed := self.column(counters.EXECUTED)) is not None:
            costs[LineCost.EXECUTED] = executed
        costs[LineCost.CODE_SIZE] = self._by_row(np.ones(len(self.listing.instructions)))
        return costs

    @cached_property
    def _samples(self) -> float | None:
        samples = self.listing.by_instruction(counters.SAMPLES)
        return None if samples is None else float(samples.sum())

    def _by_row(self, column: Column) -> Column:
        return self.listing.per_own_line(column) if self.by_line else column


class Change(NamedTuple):
    """Neighbouring rows whose code or cost changed."""

    rows: range
    focus: int
    """The row that changed most."""
    before: float
    after: float


class Sides:
    def __init__(self, before: Listing, after: Listing, *, by_line: bool) -> None:
        self.by_line = by_line
        self.old = Side(before, by_line=by_line)
        self.new = Side(after, by_line=by_line)
        self.rows = align_source(before, after) if by_line else align_sass(before, after)
        self.cost = next(cost for cost in self.old.costs if cost in self.new.costs)
        """The measure that changes are ranked by."""
        self._old_costs = self._costs_by_row(self.old, [row.old for row in self.rows])
        self._new_costs = self._costs_by_row(self.new, [row.new for row in self.rows])

    @cached_property
    def changes(self) -> list[Change]:
        """Every stretch whose code differs, and every other row whose cost changed notably, the largest first."""
        least = NOTABLE * max(self._old_costs.sum(), self._new_costs.sum())
        changes = [
            change
            for change in map(self._change, self._stretches())
            if _size(change) > least or self.rows[change.focus].match is not Match.SAME
        ]
        return sorted(changes, key=_size, reverse=True)

    def warm_up(self) -> None:
        """Rank the changes, which the first frame needs, so that no key waits for that."""
        _ = self.changes

    def hottest_row_of(self, line_row: Row) -> int | None:
        """Return, of these rows of SASS, the one that changed most among those of a row of source."""
        is_old = np.array([_is_charged(self.old, row.old, line_row.old) for row in self.rows])
        is_new = np.array([_is_charged(self.new, row.new, line_row.new) for row in self.rows])
        candidates = np.flatnonzero(is_old | is_new)
        if not candidates.size:
            return None
        movement = np.abs(self._new_costs * is_new - self._old_costs * is_old)
        return int(candidates[movement[candidates].argmax()])

    def row_with_line_of(self, sass_row: Row) -> int | None:
        """Return, of these rows of source, the one that a row of SASS is charged to."""
        for number, row in enumerate(self.rows):
            if _is_charged(self.new, sass_row.new, row.new):
                return number
            if sass_row.new is None and _is_charged(self.old, sass_row.old, row.old):
                return number
        return None

    def _costs_by_row(self, side: Side, indices: list[int | None]) -> Column:
        costs = side.costs[self.cost]
        return np.array([0 if index is None else costs[index] for index in indices], dtype=float)

    def _stretches(self) -> Iterator[range]:
        start = 0
        for _, rows in groupby(self.rows, key=self._stretch_key):
            stop = start + len(list(rows))
            yield range(start, stop)
            start = stop

    def _stretch_key(self, row: Row) -> Hashable:
        """Return what neighbours share that count as one change. The same code, or an edited line, stands alone."""
        stands_alone = row.match is Match.SAME or (self.by_line and row.match is Match.EDITED)
        return row if stands_alone else None

    def _change(self, rows: range) -> Change:
        part = slice(rows.start, rows.stop)
        old = self._old_costs[part]
        new = self._new_costs[part]
        focus = rows[np.abs(new - old).argmax()]
        return Change(rows, focus, float(old.sum()), float(new.sum()))


def possible_sides(before: Listing, after: Listing) -> list[Sides]:
    """Return the source and then the SASS, as far as both launches have them."""
    found = []
    if before.lines and after.lines:
        found.append(Sides(before, after, by_line=True))
    if before.has_sass and after.has_sass:
        found.append(Sides(before, after, by_line=False))
    return [sides for sides in found if sides.rows]


def _is_charged(side: Side, instruction: int | None, line: int | None) -> bool:
    return instruction is not None and line is not None and side.listing.own_line_of(instruction) == line


def _size(change: Change) -> float:
    return abs(change.after - change.before)
