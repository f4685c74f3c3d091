"""All that there is to say about one launch, as a page to print or paste."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..analysis.summary.rows import LaunchRow
from ..metrics.groups import with_groups
from ..model import Instruction, Section
from ..session.workspace import Workspace
from .documents import Record
from .facts import launch_facts_page
from .findings import findings_page
from .overview import launch_title
from .page import Heading, Page
from .records import identity
from .sections import Branch, outline, section_page

if TYPE_CHECKING:
    from ..code.listing import Listing


def details_page(workspace: Workspace, row: LaunchRow, listing: "Listing | None") -> Page:
    assessment = workspace.assessment(row)
    launch = with_groups(assessment.launch)
    page: Page = [Heading(launch_title(workspace, row), 1), *launch_facts_page(launch)]
    page += [Heading("Findings", 2), *findings_page(assessment, listing)]
    for section in _in_order(outline(launch)):
        page += [Heading(section.title, 2), *section_page(launch, section, instructions=by_address(listing))]
    return page


def details_records(workspace: Workspace, row: LaunchRow) -> Iterator[Record]:
    """The sections' header tables."""
    launch = with_groups(row.report.launch(row.id))
    for section in launch.sections:
        for ref in section.header:
            if metric := launch.metrics.get(ref.name):
                yield {**identity(workspace, row), "section": section.title, "label": ref.label, **metric._asdict()}


def by_address(listing: "Listing | None") -> dict[int, Instruction]:
    return {instruction.address: instruction for instruction in listing.instructions} if listing else {}


def _in_order(branches: Iterable[Branch]) -> Iterator[Section]:
    for branch in branches:
        yield branch.section
        yield from _in_order(branch.children)
