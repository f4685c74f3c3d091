"""What `ncutui diff --sass` prints. The keys of its rows are public, so they may be added to but never changed."""

from collections.abc import Iterator

from rich.text import Text

from ...analysis.compare.alignment import Match, Row
from ...analysis.compare.code_changes import LineCost
from ...analysis.compare.sides import Side, Sides
from ...analysis.compare.steps import Step
from ..code.records import COUNTS
from ..documents import Record
from ..page import Heading, Page, Prose, note
from .sides import change_in_words, sides_table, tally
from .times import before_and_after

_CONTEXT_ROWS = 2
_SIDE_KEYS = ("offset", "sass", "file", "line", "duration_ns", *COUNTS)
SASS_DIFF_KEYS = (
    "report",
    "launch",
    "kernel",
    "change",
    "rank",
    *(f"{side}_{key}" for side in ("before", "after") for key in _SIDE_KEYS),
)


def sass_diff_page(step: Step, sides: Sides, top: int | None) -> Page:
    """Return all instructions side by side, or those of the `top` changes."""
    assert step.before
    if step.before_kernel == step.kernel:
        title = f"{step.kernel} #{step.before.id} → #{step.row.id}"
    else:
        title = f"{step.before_kernel} #{step.before.id} → {step.kernel} #{step.row.id}"
    page: Page = [
        Heading(title, 1),
        Prose(Text.assemble("Time per launch ", before_and_after(step.times))),
        Prose(tally(sides)),
        *map(note, dict.fromkeys([*sides.old.listing.notes, *sides.new.listing.notes])),
    ]
    if top is None:
        return [*page, sides_table(sides, sides.rows)]
    for rank, change in enumerate(sides.changes[:top], 1):
        page.append(Heading(f"Change {rank}: {change_in_words(sides, change)}"))
        start = max(0, change.rows.start - _CONTEXT_ROWS)
        page.append(sides_table(sides, sides.rows[start : change.rows.stop + _CONTEXT_ROWS]))
    return page


def sass_diff_records(step: Step, sides: Sides, top: int | None) -> Iterator[Record]:
    """Yield a record for each row, or for those of the `top` changes."""
    ranks = {number: rank for rank, change in enumerate(sides.changes[:top], 1) for number in change.rows}
    for number in range(len(sides.rows)) if top is None else ranks:
        for row in _without_strangers(sides.rows[number]):
            yield {
                "report": step.row.report.name,
                "launch": step.row.id,
                "kernel": step.kernel,
                "change": _change_name(row),
                "rank": ranks.get(number),
                **{f"before_{key}": value for key, value in _side_record(sides.old, row.old).items()},
                **{f"after_{key}": value for key, value in _side_record(sides.new, row.new).items()},
            }


def _without_strangers(row: Row) -> list[Row]:
    """Return a row, or two if its instructions only share it to save space."""
    if row.match is Match.UNRELATED and row.old is not None and row.new is not None:
        return [row._replace(new=None), row._replace(old=None)]
    return [row]


def _change_name(row: Row) -> str:
    if row.match is not Match.UNRELATED:
        return row.match.name.lower()
    return "added" if row.old is None else "removed"


def _side_record(side: Side, index: int | None) -> dict[str, object]:
    record: dict[str, object] = dict.fromkeys(_SIDE_KEYS)
    if index is None:
        return record
    listing = side.listing
    record["offset"] = listing.offset(index)
    record["sass"] = listing.sass(index)
    if (line := listing.own_line_of(index)) is not None:
        record["file"] = listing.lines[line].file.path
        record["line"] = listing.lines[line].number
    if LineCost.TIME in side.costs:
        record["duration_ns"] = float(side.costs[LineCost.TIME][index])
    for key, name in COUNTS.items():
        count = side.value(name, index)
        record[key] = None if count is None else round(count)
    return record
