"""A table's columns, and which of them a width has room for."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import Any, NamedTuple

from rich.text import Text


class Column(NamedTuple):
    title: str
    width: int
    cell: Callable[[Any, int], str | Text]
    """Makes the text, from a row and the width that the column was given."""
    align: str = "r"
    sort_key: Callable[[Any], Any] | None = None
    widest: int = 0
    """What it may grow to where there is room."""
    dispensable: int = 0
    """Where columns do not fit, the one with the highest number is the first to move out of view, to the right."""
    narrowest: int = 0
    """What it may shrink to, to keep the columns that are not dispensable in view."""
    is_fixed: bool = False
    """Whether it stays in place, at either end, while the others scroll."""
    short_title: str = ""
    """Stands in for a title that does not fit."""


class Fitted(NamedTuple):
    shown: list[tuple[Column, int]]
    """Each with its width."""
    to_the_left: int
    """How many are out of view on that side."""
    to_the_right: int


def fit_columns(columns: Sequence[Column], width: int, scrolled: int) -> Fitted:
    """Return what is in view once so many columns have been scrolled past. No figure is cut to make one fit."""
    kept = list(columns)
    moved: list[Column] = []
    while _room(kept, width) < 0 and any(column.dispensable for column in kept):
        least_needed = max(reversed(kept), key=lambda column: column.dispensable)
        kept.remove(least_needed)
        if least_needed.title:  # One without a title only draws what another says.
            moved.append(least_needed)
    fixed = [column for column in kept if column.is_fixed]
    unmoved = [column for column in kept if not column.is_fixed]
    scrolling = unmoved + sorted(moved, key=columns.index)

    def count_in_view(first: int) -> int:
        wanted = scrolling[first:] if first else unmoved.copy()
        while len(wanted) > 1 and _room(fixed + wanted, width) + _shrinkage(fixed + wanted) < 0:
            wanted.pop()
        return len(wanted)

    first = 0
    while first < scrolled and first + count_in_view(first) < len(scrolling):
        first += 1
    stop = first + count_in_view(first)
    leading = list(takewhile(attrgetter("is_fixed"), columns))
    shown = leading + scrolling[first:stop] + fixed[len(leading) :]
    return Fitted(_with_widths(shown, width), first, len(scrolling) - stop)


def _room(columns: Sequence[Column], width: int) -> int:
    return width + 1 - sum(column.width + 1 for column in columns)


def _shrinkage(columns: Sequence[Column]) -> int:
    return sum(max(0, column.width - column.narrowest) for column in columns if column.narrowest)


def _with_widths(columns: Sequence[Column], width: int) -> list[tuple[Column, int]]:
    """Return each column with its width. Those on the left are the first to grow, and the last to shrink."""
    room = _room(columns, width)
    widths = [column.width for column in columns]
    for index, column in reversed(list(enumerate(columns))):
        shrinkage = min(max(0, -room), _shrinkage([column]))
        widths[index] -= shrinkage
        room += shrinkage
    for index, column in enumerate(columns):
        growth = max(0, min(room, column.widest - column.width))
        widths[index] += growth
        room -= growth
    return list(zip(columns, widths, strict=True))
