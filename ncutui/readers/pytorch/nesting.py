"""Calls that lie within each other on their threads, and the look-ups that say which one was running when."""

import numpy as np
from numpy.typing import NDArray

from .tables import Rows

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

NONE = -1
"""The index of no row."""


class Nesting:
    """A table's rows by thread and start, each with the row directly around it."""

    def __init__(self, rows: Rows) -> None:
        # Of two that start together, the longer is the outer.
        rows[:] = rows[np.lexsort((-rows["duration"], rows["start"], rows["thread"]))]
        self.rows = rows
        self._ends = rows["start"] + rows["duration"]
        self.outer = np.arange(len(rows)) - 1
        self.outer[1:][rows["thread"][1:] != rows["thread"][:-1]] = NONE
        self._climb(self.outer, rows["start"])

    def innermost(self, threads: Floats, times: Floats) -> Indices:
        """Return the innermost row that was running on each thread at each time."""
        found = latest_before(self.rows["thread"], self.rows["start"], threads, times)
        self._climb(found, times)
        return found

    def nearest(self, is_wanted: NDArray[np.bool_]) -> Indices:
        """Return for each row the nearest wanted one, of itself and those around it."""
        found = np.where(is_wanted, np.arange(len(self.rows)), self.outer)
        pending = np.flatnonzero(found != NONE)
        while len(pending := pending[~is_wanted[found[pending]]]):
            found[pending] = found[found[pending]]
            pending = pending[found[pending] != NONE]
        return found

    def _climb(self, found: Indices, times: Floats) -> None:
        """Move each of the rows outwards until it has not ended by its time."""
        pending = np.flatnonzero(found != NONE)
        while len(pending := pending[self._ends[found[pending]] <= times[pending]]):
            found[pending] = self.outer[found[pending]]
            pending = pending[found[pending] != NONE]


def latest_before(groups: Floats, starts: Floats, wanted_groups: Floats, times: Floats) -> Indices:
    """Return for each wanted group its last row to start by that time. Rows are in order of group, then start."""
    # NumPy orders complex numbers by their real part first, which makes a search on two keys one call.
    found = np.searchsorted(groups + 1j * starts, wanted_groups + 1j * times, side="right") - 1
    return np.where(pick(groups, found, np.nan) == wanted_groups, found, NONE)


def rows_with(keys: Floats, wanted: Floats) -> Indices:
    """Return the row that has each wanted key."""
    order = np.argsort(keys, kind="stable")
    found = pick(order, np.searchsorted(keys[order], wanted, side="right") - 1, NONE)
    return np.where(pick(keys, found, np.nan) == wanted, found, NONE)


def pick(column: NDArray[np.generic], indices: Indices, default: float) -> NDArray:  # type: ignore[type-arg]
    """Return the column's values at the indices, and the default for NONE."""
    return np.append(column, default)[indices]
