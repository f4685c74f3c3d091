"""The figures in a section's body, one at a time, for JSON and CSV."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...analysis.kernel.readings import BLANK, Reading, read
from ...analysis.kernel.section_rows import suffix_rows
from ...model import Launch, Section
from ...model import section as model
from .memory_tables import MEMORY_TABLES


class BodyCell(NamedTuple):
    table: str
    label: str
    """Its row's."""
    column: str | None
    """Its column's header, or the key of its instance. None in a plain list."""
    reading: Reading


def body_cells(launch: Launch, section: Section) -> Iterator[BodyCell]:
    """Yield what was collected of the section's tables, and of the bar charts that ncu prints as tables."""
    for item in section.body:
        for cell in _cells(launch, item, item.label or section.title):
            if cell.reading.collected and cell.reading.value != BLANK.value:
                yield cell


def _cells(launch: Launch, item: model.Item, title: str) -> Iterator[BodyCell]:
    match item:
        case model.Table() | model.BarChart():
            for reading in read(launch, item.metrics):
                yield BodyCell(title, reading.label, None, reading)
                for key, value in zip(*reading.parts, strict=False):
                    yield BodyCell(title, reading.label, str(key), reading._replace(value=value))
        case model.SuffixTable():
            headers = [suffix.label or suffix.name for suffix in item.suffixes]
            yield from _matrix_cells(launch, title, headers, suffix_rows(item, launch))
        case model.BuiltIn(kind) if kind in MEMORY_TABLES:
            table = MEMORY_TABLES[kind]
            yield from _matrix_cells(launch, title, table.headers, table.cells(launch).items())


def _matrix_cells(
    launch: Launch, title: str, headers: Sequence[str], rows: Iterable[tuple[str, Sequence[Reading]]]
) -> Iterator[BodyCell]:
    for label, readings in rows:
        for header, reading in zip(headers, readings, strict=True):
            is_as_stored = launch.metrics.get(reading.name) == (reading.name, reading.value, reading.unit)
            name = reading.name if is_as_stored else ""  # Bytes must not pass for the sectors that they came from.
            yield BodyCell(title, label, header, reading._replace(name=name))
