"""Tables with several readings in a row."""

from collections.abc import Iterable, Sequence

from ...analysis.compare.baselines import NO_BASELINES, Baselines
from ...analysis.kernel.readings import BLANK, Reading
from ...analysis.kernel.section_rows import Row, kernel_names, rows_by_kernel, suffix_rows
from ...model import Launch, MetricRef
from ...model.section import SuffixTable
from .. import style
from ..page import Cells, Grid, Heading, Page, Target, note
from .cells import change, figure, target

_MOST_KERNELS = 12
_MOST_IDLE_NAMED = 8


def matrix(headers: Sequence[str], rows: Sequence[Row], baselines: Baselines[Sequence[Row]] = NO_BASELINES) -> Page:
    """Return a table with a header for each cell. Idle rows are only listed beneath it."""
    before = baselines.map(lambda old_rows: {row.label: row for row in old_rows})
    known = [row for row in rows if any(map(_is_known, row.cells))]
    was_busy = {row.label for old_rows in baselines.by_letter.values() for row in old_rows if not row.is_idle}
    idle = [row.label for row in known if row.is_idle and row.label not in was_busy]
    shown = [row for row in known if row.label not in idle]
    if not shown:
        return [note("Every count is zero.")] if idle else []

    page: Page = [_grid(headers, shown, before)]
    if len(idle) > _MOST_IDLE_NAMED:
        page.append(note(f"The other {len(idle)} rows are all zero."))
    elif idle:
        page.append(note(f"All zero: {', '.join(idle)}."))
    return page


def by_kernel(launch: Launch, refs: Iterable[MetricRef]) -> Page:
    """Return the rows in which the kernels of a range or graph differ. One figure for them all would hide that."""
    rows = rows_by_kernel(launch, refs)
    if not rows:
        return []
    names = kernel_names(launch)
    title = "By kernel"
    if len(names) > _MOST_KERNELS:
        title += f", the first {_MOST_KERNELS} of {len(names):,}"
    return [Heading(title), *matrix(names[:_MOST_KERNELS], rows)]


def suffix_table(table: SuffixTable, launch: Launch, baselines: Baselines[Launch]) -> Page:
    headers = [suffix.label or suffix.name for suffix in table.suffixes]
    old_rows = baselines.map(lambda baseline: suffix_rows(table, baseline))
    return matrix(headers, suffix_rows(table, launch), old_rows)


def _is_known(cell: Reading) -> bool:
    return cell.value not in (None, BLANK.value)


def _grid(headers: Sequence[str], rows: Sequence[Row], before: Baselines[dict[str, Row]]) -> Grid:
    """Return the rows, each followed by its baselines, without the columns of which nothing is known."""
    columns = [index for index in range(len(headers)) if any(_is_known(row.cells[index]) for row in rows)]
    lines: list[Cells] = []
    targets: list[Target | None] = []
    for row in rows:
        cells = [row.cells[index] for index in columns]
        row_lines: list[Cells] = [[row.label, *map(figure, cells)]]
        for letter, old_rows in before.by_letter.items():
            if row.label in old_rows:
                figures = [style.muted(figure(old_rows[row.label].cells[index])) for index in columns]
                row_lines.append([style.muted(f"  {letter if before.are_lettered else 'baseline'}"), *figures])
        if before.previous and row.label in before.previous:
            old_cells = [before.previous[row.label].cells[index] for index in columns]
            label = before.change_title if before.are_lettered else "change"
            row_lines.append([style.muted(f"  {label}"), *map(change, old_cells, cells)])
        lines += row_lines
        targets += [_first_target(cells)] * len(row_lines)
    return Grid(["", *(headers[index] for index in columns)], lines, "l" + "r" * len(columns), targets)


def _first_target(cells: Sequence[Reading]) -> Target | None:
    for cell in cells:
        if cell.name:
            return target(cell)
    return None
