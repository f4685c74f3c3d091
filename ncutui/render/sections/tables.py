"""Metrics as tables: a list of them, or a matrix."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.text import Text

from ...model import Launch, MetricRef
from ...model.section import SuffixTable
from .. import style
from ..change import change_text
from ..numbers import UNKNOWN, number, scaled
from ..page import Grid, Heading, Page, Prose, Target
from .readings import Reading, expand, ordered, reading

BLANK = Reading("", "", "")
"""A cell that has no meaning in its row."""
_MOST_PARTS = 12
_MOST_NAMED = 8


class Row(NamedTuple):
    label: str
    cells: Sequence[Reading]

    @property
    def idle(self) -> bool:
        """Whether it counts nothing at all. A failed counter is not idle."""
        return any(cell.value == 0 for cell in self.cells) and not any(cell.value for cell in self.cells)


def note(text: str) -> Prose:
    return Prose(Text.assemble((text, style.MUTED)))


def muted(text: str) -> Text:
    return Text.assemble((text, style.MUTED))


def figure(cell: Reading) -> str:
    """The value, and its unit if that is a percentage or depends on the value: `80.17%`, `296.22 µs`, `524,288`."""
    base_unit = cell.unit or ("/s" if cell.name.endswith(".per_second") else "")
    digits, unit = scaled(cell.value, base_unit)
    if cell.number is None or not _carries_unit(base_unit):
        return digits
    return digits + ("" if unit == "%" else " ") + unit


def change(before: Reading | None, after: Reading) -> Text:
    return Text() if before is None or after.value == "" else change_text(after.name, before.value, after.value)


def metric_list(readings: Sequence[Reading], baseline: Sequence[Reading] | None = None) -> Page:
    if not readings:
        return []
    targets = [row.target for row in readings]
    if baseline is None:
        rows: list[list[str | Text]] = [[row.label, *_value_and_unit(row)] for row in readings]
        return [Grid((), rows, "lrl", targets), *_parts(readings)]
    before = {row.name: row for row in baseline}
    compared = [_compared(row, before.get(row.name)) for row in readings]
    return [Grid(("Metric", "Value", "Baseline", "Change"), compared, "lrrr", targets), *_parts(readings)]


def matrix(headers: Sequence[str], rows: Sequence[Row], baseline: Sequence[Row] | None = None) -> Page:
    """`headers` name the cells. Idle rows are only listed, and columns of which nothing is known are left out."""
    before = {row.label: row for row in baseline or ()}
    known = [row for row in rows if any(cell.value not in (None, "") for cell in row.cells)]
    idle = [row.label for row in known if row.idle and before.get(row.label, row).idle]
    shown = [row for row in known if row.label not in idle]
    columns = [index for index in range(len(headers)) if any(row.cells[index].value not in (None, "") for row in shown)]
    lines: list[list[str | Text]] = []
    targets: list[Target | None] = []
    for row in shown:
        cells = [row.cells[index] for index in columns]
        lines.append([row.label, *map(figure, cells)])
        if row.label in before:
            old = [before[row.label].cells[index] for index in columns]
            lines.append([muted("  baseline"), *(muted(figure(cell)) for cell in old)])
            lines.append([muted("  change"), *map(change, old, cells)])
        targets += [next((cell.target for cell in cells if cell.name), None)] * (len(lines) - len(targets))
    grid = Grid(["", *(headers[index] for index in columns)], lines, "l" + "r" * len(columns), targets)
    if not shown:
        return [note("Every count is zero.")] if idle else []
    if len(idle) > _MOST_NAMED:
        return [grid, note(f"The other {len(idle)} rows are all zero.")]
    return [grid, note(f"All zero: {', '.join(idle)}.")] if idle else [grid]


def by_kernel(launch: Launch, refs: Iterable[MetricRef]) -> Page:
    """The header rows in which the kernels of a range or graph differ. A single figure for them all would hide that."""
    kernels = launch.metrics.instances("launch__kernel_name").values
    rows = []
    for ref in expand(launch, refs) if len(kernels) > 1 else ():
        values = launch.metrics.instances(ref.name).values
        if len(values) == len(kernels) and len(set(values)) > 1:
            rows.append(Row(ref.label, [reading(launch, ref)._replace(value=value) for value in values]))
    if not rows:
        return []
    names = list(map(str, kernels[:_MOST_PARTS]))
    title = "By kernel" if len(names) == len(kernels) else f"By kernel, the first {len(names)} of {len(kernels):,}"
    return [Heading(title), *matrix(names, rows)]


def suffix_table(item: SuffixTable, launch: Launch, baseline: Launch | None) -> Page:
    headers = [suffix.label or suffix.name for suffix in item.suffixes]
    return matrix(headers, _suffix_rows(item, launch), _suffix_rows(item, baseline) if baseline else None)


def _suffix_rows(item: SuffixTable, launch: Launch) -> list[Row]:
    rows = {}
    for base in expand(launch, item.bases) if item.suffixes else ():
        cells = [reading(launch, base._replace(name=base.name + suffix.name)) for suffix in item.suffixes]
        # A peak describes the GPU, and must not make a row look used.
        counts = [cell for cell in cells if ".peak_" not in cell.name]
        rows[cells[0]] = Row(base.label, [counts[0]] * len(cells) if Row("", counts).idle else cells)
    return [rows[first] for first in ordered(list(rows), item.ordering)]


def _carries_unit(unit: str) -> bool:
    return unit == "%" or scaled(1, unit)[1] != scaled(1000, unit)[1]


def _value_and_unit(row: Reading) -> tuple[str, Text]:
    digits, unit = scaled(row.value, row.unit)
    return digits, muted(unit.replace("register/", "reg/") if row.collected else "not collected")


def _compared(row: Reading, before: Reading | None) -> list[str | Text]:
    label = Text(row.label)
    if not row.collected:
        label.append(" (not collected)", style.MUTED)
    elif row.unit.lower() not in row.label.lower() and not _carries_unit(row.unit):
        label.append(f" ({row.unit})", style.MUTED)
    return [label, figure(row), muted(figure(before) if before else UNKNOWN), change(before, row)]


def _parts(readings: Sequence[Reading]) -> Page:
    """What a total is made of, such as each kernel of a range."""
    split = [row for row in readings if len(row.parts.values) > 1 or (row.parts.values and row.value is None)]
    rows = [[row.label, _listed(row)] for row in split]
    return [Prose(""), Grid(("Metric", "Instances"), rows, "ll", [row.target for row in split])] if rows else []


def _listed(row: Reading) -> str:
    values = row.parts.values
    more = f"; and {len(values) - _MOST_PARTS:,} more" if len(values) > _MOST_PARTS else ""
    return "; ".join(map(number, values[:_MOST_PARTS])) + more
