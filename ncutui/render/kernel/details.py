"""All that there is to say about one launch, as a page to print or paste."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...analysis.engine.assessment import Assessment
from ...analysis.summary.rows import LaunchRow
from ...analysis.summary.summary import Summary
from ...metrics.groups import with_groups
from ...model import Instruction, Section
from ..documents import Record
from ..labels import launch_title
from ..page import Heading, Page
from ..records import identity
from ..sections import Branch, outline, section_page
from ..sections.body_cells import body_cells
from .facts import launch_facts_page
from .findings import findings_page

if TYPE_CHECKING:
    from ...code.listing import Listing


def details_page(summary: Summary, row: LaunchRow, assessment: Assessment, listing: "Listing | None") -> Page:
    """Return a launch's facts, its findings and each of its sections."""
    launch = with_groups(assessment.launch)
    page: Page = [Heading(launch_title(summary, row), 1)]
    page += launch_facts_page(launch)
    page.append(Heading("Findings", 2))
    page += findings_page(assessment, listing)
    instructions = by_address(listing)
    for section in _flattened(outline(launch)):
        page.append(Heading(section.title, 2))
        page += section_page(launch, section, instructions=instructions)
    return page


def details_records(summary: Summary, row: LaunchRow) -> Iterator[Record]:
    """Yield a record for each row of the sections' header tables, and then for each figure in their bodies."""
    launch = with_groups(row.launch())
    of_launch = identity(summary, row)
    for section in launch.sections:
        for ref in section.header:
            if metric := launch.metrics.get(ref.name):
                place = {"table": None, "column": None}
                yield {**of_launch, "section": section.title, "label": ref.label, **metric._asdict(), **place}
    for section in launch.sections:
        for table, label, column, reading in body_cells(launch, section):
            figure = {"name": reading.name or None, "value": reading.value, "unit": reading.unit}
            yield {**of_launch, "section": section.title, "label": label, **figure, "table": table, "column": column}


def by_address(listing: "Listing | None") -> dict[int, Instruction]:
    """Return a listing's instructions by address, or none while it is not decoded."""
    if listing is None:
        return {}
    return {instruction.address: instruction for instruction in listing.instructions}


def _flattened(branches: Iterable[Branch]) -> Iterator[Section]:
    for branch in branches:
        yield branch.section
        yield from _flattened(branch.children)
