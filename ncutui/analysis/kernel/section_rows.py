"""The rows of those tables of a section that have several figures in a row."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...metrics.catalogue.capture import KERNEL_NAMES
from ...metrics.catalogue.naming import is_peak
from ...model import Launch, MetricRef
from ...model.section import SuffixTable
from .readings import Reading, expand, ordered, reading


class Row(NamedTuple):
    label: str
    cells: Sequence[Reading]

    @property
    def is_idle(self) -> bool:
        """Whether it counts nothing at all. A failed counter is not idle."""
        has_zero = any(cell.value == 0 for cell in self.cells)
        has_more = any(cell.value for cell in self.cells)
        return has_zero and not has_more


def kernel_names(launch: Launch) -> list[str]:
    """Return the names of the kernels in a range or graph."""
    return [str(name) for name in KERNEL_NAMES.instances(launch.metrics).values]


def rows_by_kernel(launch: Launch, refs: Iterable[MetricRef]) -> list[Row]:
    """Return the metrics in which the kernels of a range or graph differ, with a cell for each kernel."""
    kernels = len(kernel_names(launch))
    if kernels < 2:
        return []
    rows = []
    for ref in expand(launch, refs):
        values = launch.metrics.instances(ref.name).values
        if len(values) == kernels and len(set(values)) > 1:
            whole = reading(launch, ref)
            rows.append(Row(ref.label, [whole._replace(value=value) for value in values]))
    return rows


def suffix_rows(table: SuffixTable, launch: Launch) -> list[Row]:
    """Return a row for each of the table's base names, with a cell for each suffix."""
    if not table.suffixes:
        return []
    by_first_cell = {}
    for base in expand(launch, table.bases):
        cells = [reading(launch, base._replace(name=base.name + suffix.name)) for suffix in table.suffixes]
        by_first_cell[cells[0]] = _without_idle_peaks(Row(base.label, cells))
    return [by_first_cell[first] for first in ordered(list(by_first_cell), table.ordering)]


def _without_idle_peaks(row: Row) -> Row:
    """Return the row as wholly idle if its counts are. A peak describes the GPU, and must not make it look used."""
    counts = Row(row.label, [cell for cell in row.cells if not is_peak(cell.name)])
    if counts.is_idle:
        return Row(row.label, [counts.cells[0]] * len(row.cells))
    return row
