"""One launch opened in the tree: its topics, and the page of each."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from ncutui.analysis.engine.assessment import Problem
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.metrics.groups import with_groups
from ncutui.model import Section, Severity
from ncutui.render import style
from ncutui.render.kernel.details import by_address
from ncutui.render.kernel.facts import launch_facts_page
from ncutui.render.kernel.findings import findings_page, problems_page
from ncutui.render.page import Heading, Page, Prose
from ncutui.render.sections import Branch, outline, section_page
from ncutui.session import Session

if TYPE_CHECKING:
    from ncutui.code.listing import Listing

FINDINGS, CHANGES, SOURCE, METRICS, ABOUT = "Findings", "Changes", "Source", "All metrics", "About"
_WAITING = Prose(Text("Disassembling…", style.MUTED))


class Topic(NamedTuple):
    title: str
    severity: Severity = Severity.INFO
    badge: int | None = None
    section: Section | None = None
    children: tuple["Topic", ...] = ()

    @property
    def key(self) -> str:
        return f"section {self.section.id}" if self.section else self.title

    def walk(self) -> Iterator["Topic"]:
        yield self
        for child in self.children:
            yield from child.walk()


class OpenLaunch:
    def __init__(self, session: Session, row: LaunchRow) -> None:
        self.row = row
        self.assessment = session.inspections.assessment(row)
        self.launch = with_groups(self.assessment.launch)
        self.counterpart = session.snapshot.comparison.counterpart(row)
        self.unfolded: set[Hashable] = set()
        self._problems = [problem for problem in self.assessment.problems() if not problem.is_capture_note]
        self._before = self.counterpart and session.inspections.assessment(self.counterpart)

    @property
    def awaits_user_rules(self) -> bool:
        return any(side and side.awaits_user_rules for side in (self.assessment, self._before))

    @cached_property
    def topics(self) -> list[Topic]:
        to_do = sum(problem.severity >= Severity.OPTIMIZATION for problem in self._problems)
        marked = [
            problem for problem in self._problems if any(found.markers or found.excess for found in problem.findings)
        ]
        return [
            Topic(FINDINGS, self.row.severity, to_do),
            *([Topic(CHANGES)] if self.counterpart else []),
            Topic(SOURCE, _worst(marked)),
            *map(self._section_topic, outline(self.launch)),
            Topic(METRICS),
            Topic(ABOUT),
        ]

    def page(self, topic: Topic, listing: "Listing | None", baseline_listing: "Listing | None") -> Page:
        is_open = self.unfolded.__contains__
        if section := topic.section:
            before = with_groups(self._before.launch) if self._before else None
            page = section_page(self.launch, section, before, by_address(listing))
            problems = problems_page(self.launch, self._problems_in(section), listing, is_open)
            return [*page, Heading("Findings", 2), *problems] if problems else page
        if topic.title == CHANGES and self._before:
            from ncutui.render.compare.code_changes import code_changes
            from ncutui.render.compare.launch_changes import launch_changes

            code = code_changes(baseline_listing, listing) if listing and baseline_listing else [Prose(""), _WAITING]
            return [*launch_changes(self._before, self.assessment), *code]
        if topic.title == SOURCE:
            return _source_page(listing)
        if topic.title == ABOUT:
            return launch_facts_page(self.launch)
        return findings_page(self.assessment, listing, is_open)

    def _problems_in(self, section: Section) -> list[Problem]:
        return [problem for problem in self._problems if any(found.section == section.id for found in problem.findings)]

    def _section_topic(self, branch: Branch) -> Topic:
        children = tuple(map(self._section_topic, branch.children))
        severity = max([_worst(self._problems_in(branch.section)), *(child.severity for child in children)])
        return Topic(branch.title, severity, section=branch.section, children=children)


def _worst(problems: list[Problem]) -> Severity:
    return max((problem.severity for problem in problems), default=Severity.INFO)


def _source_page(listing: "Listing | None") -> Page:
    if listing is None:
        return [_WAITING]
    from ncutui.render.code.hot_lines import hot_spots_page  # It needs numpy, which came with the listing.

    return hot_spots_page(listing)
