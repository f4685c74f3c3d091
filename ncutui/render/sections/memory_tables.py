"""The shared memory, L1, L2 and DRAM tables, which a report only names."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.memory_tables import dram_table, eviction_table, l1_table, l2_table, shared_table
from ...analysis.kernel.readings import Reading
from ...analysis.kernel.section_rows import Row
from ...metrics.catalogue.l2_accesses import EVICTION_POLICIES
from ...model import Launch
from ..page import Page
from .matrix import matrix

_Cells = Mapping[str, Sequence[Reading]]
"""By the label of their row."""


class MemoryTable(NamedTuple):
    cells: Callable[[Launch], _Cells]
    headers: Sequence[str]
    """One for each cell of a row."""
    rare: Sequence[str] = ()
    """The headers of columns that are shown only when they count something."""


def memory_table(table: MemoryTable, launch: Launch, baselines: Baselines[Launch]) -> Page:
    now = table.cells(launch)
    before = baselines.map(table.cells)
    all_rows = [cells for each in (now, *before.by_letter.values()) for cells in each.values()]
    columns = []
    for column, header in enumerate(table.headers):
        if header not in table.rare or any(cells[column].value for cells in all_rows):
            columns.append(column)
    headers = [table.headers[column] for column in columns]
    return matrix(headers, _rows(now, columns), before.map(lambda old: _rows(old, columns)))


def _rows(table: _Cells, columns: Sequence[int]) -> list[Row]:
    return [Row(label, [cells[column] for column in columns]) for label, cells in table.items()]


def _eviction_cells(launch: Launch) -> _Cells:
    table = {}
    for client, policies in eviction_table(launch).items():
        table[client] = [cell for use in policies.values() for cell in (use.sectors, use.hit_rate)]
    return table


_SHARED = MemoryTable(shared_table, ("Instr.", "Wavefronts", "Of peak", "Bank conflicts"))

_L1 = MemoryTable(
    l1_table,
    ("Instr.", "Requests", "Sectors", "Sectors /req", "Hit rate", "Bytes", "Sector misses", "Wavefronts", "Of peak"),
)

_L2_HEADERS = ("Requests", "Sectors", "Sectors /req", "Hit rate", "Bytes", "Throughput", "Of peak", "Misses to DRAM")
_OFF_GPU_HEADERS = ("Misses to system", "Misses to peer")
_L2 = MemoryTable(l2_table, _L2_HEADERS + _OFF_GPU_HEADERS, rare=_OFF_GPU_HEADERS)

_EVICTIONS = MemoryTable(
    _eviction_cells,
    [f"{policy} {figure}" for policy in EVICTION_POLICIES for figure in ("sectors", "hit rate")],
    rare=[f"{policy} sectors" for policy in EVICTION_POLICIES],
)

_DRAM = MemoryTable(dram_table, ("Sectors", "Bytes", "Throughput", "Of peak"))

MEMORY_TABLES = {
    "shared_table": _SHARED,
    "l1_table": _L1,
    "old_l1_table": _L1,
    "l2_table": _L2,
    "old_l2_table": _L2,
    "l2_eviction_table": _EVICTIONS,
    "dram_table": _DRAM,
}
"""By the kind of built-in item."""
