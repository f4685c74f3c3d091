"""One launch opened in the tree: its topics, and the page of each."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from ncutui.analysis.compare.baselines import Baselines
from ncutui.analysis.engine.assessment import Assessment, Problem
from ncutui.analysis.kernel.what_if import obstacle
from ncutui.analysis.summary.rows import LaunchRow
from ncutui.metrics.groups import with_groups
from ncutui.model import Contents, Launch, Section, Severity
from ncutui.render import style
from ncutui.render.compare.legend import baseline_name, baselines_legend
from ncutui.render.kernel.details import by_address
from ncutui.render.kernel.facts import launch_facts_page
from ncutui.render.kernel.findings import findings_page, problems_page
from ncutui.render.kernel.what_if import what_if_page
from ncutui.render.page import Heading, Page, Prose, ToScreen, note
from ncutui.render.sections import Branch, outline, section_page
from ncutui.session import Session

if TYPE_CHECKING:
    from ncutui.code.listing import Listing

FINDINGS = "Findings"
CHANGES = "Changes"
SOURCE = "Source"
WHAT_IF = "What if"
METRICS = "All metrics"
ABOUT = "About"

_WAITING = Prose(Text("Disassembling…", style.MUTED))


class Topic(NamedTuple):
    """A node under a launch, with a page of its own."""

    title: str
    severity: Severity = Severity.INFO
    badge: int | None = None
    """A count to show beside the title."""
    section: Section | None = None
    children: tuple["Topic", ...] = ()

    @property
    def key(self) -> str:
        """What it is known by, in every launch."""
        if self.section:
            return section_key(self.section.id)
        return self.title

    def walk(self) -> Iterator["Topic"]:
        """Yield it, and all that is below it."""
        yield self
        for child in self.children:
            yield from child.walk()


def section_key(section_id: str) -> str:
    return f"section {section_id}"


class OpenLaunch:
    """A launch that has been decoded and assessed, with its baselines."""

    def __init__(self, session: Session, row: LaunchRow) -> None:
        self.row = row
        self.assessment = session.inspections.assessment(row)
        self.launch = with_groups(self.assessment.launch)
        self.baselines = session.snapshot.comparison.baselines(row)
        self.counterpart = self.baselines.previous
        self.unfolded: set[Hashable] = set()
        """The keys of the findings and notes that are shown in full."""
        self._session = session
        self._problems = [problem for problem in self.assessment.problems() if not problem.is_capture_note]
        self._before: Assessment | None = None
        if self.counterpart:
            self._before = session.inspections.assessment(self.counterpart)

    @property
    def awaits_user_rules(self) -> bool:
        """Whether the findings on either side still lack those of the user's rules."""
        if self._before and self._before.awaits_user_rules:
            return True
        return self.assessment.awaits_user_rules

    @cached_property
    def baseline_launches(self) -> Baselines[Launch]:
        return self.baselines.map(lambda row: with_groups(row.launch()))

    @cached_property
    def topics(self) -> list[Topic]:
        to_do = sum(problem.severity >= Severity.OPTIMIZATION for problem in self._problems)
        in_source = [problem for problem in self._problems if problem.is_located]
        topics = [Topic(FINDINGS, self.row.severity, to_do)]
        if self.counterpart:
            topics.append(Topic(CHANGES))
        topics.append(Topic(SOURCE, _worst(in_source)))
        topics += map(self._section_topic, outline(self.launch, self.baseline_launches.by_letter.values()))
        if not obstacle(self.launch):
            topics.append(Topic(WHAT_IF))
        topics += [Topic(METRICS), Topic(ABOUT)]
        return topics

    def topic(self, key: str) -> Topic:
        """Return the topic with this key, or the findings if the launch has none."""
        for branch in self.topics:
            for topic in branch.walk():
                if topic.key == key:
                    return topic
        return self.topics[0]

    def want_listings(self, topic: Topic) -> None:
        """Have the code disassembled that a topic's page shows."""
        if topic.key == CHANGES and self.counterpart:
            self._session.inspections.want_listings(self.row, self.counterpart)
        else:
            self._session.inspections.want_listings(self.row)

    def page(self, topic: Topic) -> Page:
        """Return a topic's page, with as much code as has been disassembled."""
        listing = self._session.inspections.listing(self.row)
        if topic.section:
            return self._section_page(topic.section, listing)
        if topic.key == CHANGES and self._before:
            return self._changes_page(self._before, listing)
        if topic.key == SOURCE:
            return _source_page(listing)
        if topic.key == WHAT_IF:
            calculator = self._session.snapshot.inspector.calculator(self.row)
            invitation = Prose(Text("⏎ Vary these settings", style.LINK), target=ToScreen.WHAT_IF)
            return [invitation, *what_if_page(calculator, calculator.now)]
        if topic.key == ABOUT:
            return launch_facts_page(self.launch)
        return findings_page(self.assessment, listing, self._is_unfolded)

    def _section_page(self, section: Section, listing: "Listing | None") -> Page:
        page = section_page(self.launch, section, self.baseline_launches, by_address(listing))
        page += baselines_legend(self._session.snapshot.comparison, self.baselines)
        problems = self._problems_in(section)
        if not problems:
            return page
        return [*page, Heading("Findings", 2), *problems_page(self.launch, problems, listing, self._is_unfolded)]

    def _changes_page(self, before: Assessment, listing: "Listing | None") -> Page:
        from ncutui.render.compare.code_changes import code_changes
        from ncutui.render.compare.launch_changes import launch_changes

        assert self.counterpart
        comparison = self._session.snapshot.comparison
        page = launch_changes(before, self.assessment, comparison.noise_pct(self.row))
        if self.baselines.are_lettered or self.counterpart.full_name != self.row.full_name:
            page.insert(
                0, note(f"Against {baseline_name(comparison, self.baselines.previous_letter, self.counterpart)}")
            )
        if Contents.CODE in self.row.measured_in.contents:
            page.insert(0, Prose(Text("⏎ Source and SASS, side by side", style.LINK), target=ToScreen.SIDES))
        listing_before = self._session.inspections.listing(self.counterpart)
        if listing is None or listing_before is None:
            return [*page, Prose(""), _WAITING]
        return [*page, *code_changes(listing_before, listing)]

    def _is_unfolded(self, key: Hashable) -> bool:
        return key in self.unfolded

    def _problems_in(self, section: Section) -> list[Problem]:
        return [problem for problem in self._problems if _is_about(problem, section)]

    def _section_topic(self, branch: Branch) -> Topic:
        children = tuple(map(self._section_topic, branch.children))
        severities = [child.severity for child in children]
        severities.append(_worst(self._problems_in(branch.section)))
        return Topic(branch.title, max(severities), section=branch.section, children=children)


def _is_about(problem: Problem, section: Section) -> bool:
    return any(finding.section == section.id for finding in problem.findings)


def _worst(problems: list[Problem]) -> Severity:
    return max((problem.severity for problem in problems), default=Severity.INFO)


def _source_page(listing: "Listing | None") -> Page:
    if listing is None:
        return [_WAITING]
    from ncutui.render.code.hot_lines import hot_spots_page  # It needs numpy, which came with the listing.

    return hot_spots_page(listing)
