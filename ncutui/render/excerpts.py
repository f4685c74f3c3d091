"""Shorter output: a table of chosen keys, and a page with only the first rows of its tables."""

from collections.abc import Iterable, Iterator, Sequence

from .documents import Record
from .numbers import UNKNOWN, counted, duration, number, percent
from .page import Block, Grid, note

_IDS = ("launch", "line", "own_line")


def records_table(records: Iterable[Record], keys: Sequence[str]) -> Grid:
    """Return a table with a column for each of these keys."""
    values = [[record[key] for key in keys] for record in records]
    rows = [[_cell(key, value) for key, value in zip(keys, row, strict=True)] for row in values]
    align = ""
    for column in range(len(keys)):
        has_numbers = any(isinstance(row[column], int | float) for row in values)
        align += "r" if has_numbers else "l"
    return Grid(keys, rows, align)


def first_rows(page: Iterable[Block], count: int) -> Iterator[Block]:
    """Yield a page whose tables end after so many rows, and then say how many are left out."""
    for block in page:
        if isinstance(block, Grid) and len(block.rows) > count:
            yield block._replace(rows=block.rows[:count], targets=block.targets[:count])
            yield note(counted(len(block.rows) - count, "more row"))
        else:
            yield block


def _cell(key: str, value: object) -> str:
    if value is None:
        return UNKNOWN
    if isinstance(value, dict):
        return " ".join(f"{name}={_cell(name, part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(_cell(key, item) for item in value)
    if isinstance(value, bool) or not isinstance(value, int | float) or key in _IDS:
        return str(value).strip()
    if key.endswith("_ns"):
        return duration(value)
    if key.endswith("_pct"):
        return percent(value)
    if key in ("offset", "loop"):
        return f"0x{int(value):04x}"
    return number(value)
