"""Findings as a page."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ...analysis.engine.assessment import Assessment, Problem
from ...model import Finding, FindingTable, Launch, Severity
from ...model.units import unit_of
from .. import style
from ..layout import PROSE_WIDTH, wrap
from ..links import linked_message
from ..numbers import counted, number, percent, scaled
from ..page import Block, Drawing, Grid, Heading, Line, Page, Prose, ToCode, ToFold, ToMetric, ToProblem, ToUrl

if TYPE_CHECKING:
    from ...code.listing import Listing

IsOpen = Callable[[Hashable], bool]

INDENT = 5
_FOLDED_LINES = 3
_NOTHING = "Rules need counters, and this launch has none. To collect them: ncutui profile -k KERNEL -- PROGRAM"


def always_open(_key: Hashable) -> bool:
    return True


def fold_key(problem: Problem) -> Hashable:
    return problem.lead.rule, problem.lead.title, problem.lead.message


def findings_page(assessment: Assessment, listing: "Listing | None" = None, is_open: IsOpen = always_open) -> Page:
    problems = assessment.problems()
    about_kernel = [problem for problem in problems if not problem.is_capture_note]
    notes = [problem for problem in problems if problem.is_capture_note]
    page = problems_page(assessment.launch, about_kernel, listing, is_open) or [Prose(_NOTHING)]
    if assessment.awaits_user_rules:
        page.insert(0, Prose(Text("Your own rules are still running on this launch.", style.MUTED)))
    if notes:
        page.append(_fold_heading(f"{counted(len(notes), 'note')} about the capture", "notes", is_open))
        page += problems_page(assessment.launch, notes) if is_open("notes") else []
    if skipped := assessment.skipped:
        title = f"{counted(len(skipped), 'rule')} could not run; ncu --set full collects what rules need"
        page.append(_fold_heading(title, "skipped", is_open))
        rows = [[rule.rule, rule.ncu_option] for rule in skipped]
        page += [Grid(("Rule", "Profile with"), rows, "ll", indent=2)] if is_open("skipped") else []
    return page


def problems_page(
    launch: Launch, problems: Sequence[Problem], listing: "Listing | None" = None, is_open: IsOpen = always_open
) -> Page:
    return [block for problem in problems for block in _problem(launch, problem, listing, is_open)]


def _fold_heading(title: str, key: Hashable, is_open: IsOpen) -> Heading:
    arrow = "" if is_open is always_open else "▾ " if is_open(key) else "▸ "
    return Heading(Text(arrow + title, f"not bold {style.MUTED}"), target=ToFold(key))


def _problem(launch: Launch, problem: Problem, listing: "Listing | None", is_open: IsOpen) -> Iterator[Block]:
    lead, target, key = problem.lead, ToProblem(problem), fold_key(problem)
    yield Heading(Text.assemble(style.severity_tag(problem.severity), " ", lead.title or lead.rule), target=target)
    if numbers := _numbers(problem.estimate, lead):
        yield Prose(numbers, INDENT, target)
    message = linked_message(lead.message)[0]
    # Our messages are short and say what to change; ncu's run to a screenful.
    is_clipped = lead.origin == "report" and not is_open(key)
    yield _clipped(message, target) if is_clipped else Prose(message, INDENT, target)
    if place := _place(problem, listing):
        yield _clipped(place, target, lines=1)
    if is_open(key):
        yield from _evidence(launch, lead, listing)
        for stored in problem.stored:
            byline = Text.assemble((f"ncu: {stored.title}", style.HEADING), "  ", _numbers(stored, stored))
            yield from (
                Prose(""),
                Prose(byline, INDENT, target),
                Prose(linked_message(stored.message)[0], INDENT, target),
            )
            yield from _evidence(launch, stored, listing)
    elif is_clipped or problem.stored or lead.focus_metrics or lead.tables:
        yield Prose(Text("▸ more", style.MUTED), INDENT, ToFold(key))


def _numbers(estimate: Finding, prediction: Finding) -> Text:
    parts = []
    if estimate.speedup_pct is not None:
        kind = "headroom" if estimate.is_headroom else "est." if estimate.speedup_scope == "global" else "local est."
        parts.append(Text(f"{kind} {percent(estimate.speedup_pct)}", style.ACCENT))
    if (gain := prediction.likely_gain_pct) is not None:
        reason = f": {prediction.likely_reason}" if prediction.likely_reason else ""
        parts.append(Text(f"likely {percent(gain, 0)}{reason}", style.gain(gain)))
    return Text(" · ").join(parts)


def _clipped(text: Text, target: ToProblem, lines: int = _FOLDED_LINES) -> Drawing:
    def draw(width: int) -> list[Line]:
        room = max(2, min(width, PROSE_WIDTH) - INDENT)
        *whole, last = wrap(text, room)[:lines]
        if lines == 1 or len(wrap(text, room)) > lines:
            last = text.copy() if lines == 1 else Text.assemble(last, " …")
            last.truncate(room, overflow="ellipsis")
        return [Line(Text.assemble(" " * INDENT, part), target) for part in (*whole, last)]

    return Drawing(draw, Grid((), [[text]], "l"))


def _place(problem: Problem, listing: "Listing | None") -> Text | None:
    """The worst line, for a finding that is about particular lines."""
    is_located = any(finding.markers or finding.excess or finding.hot_spots for finding in problem.findings)
    if listing is None or not is_located or problem.severity < Severity.OPTIMIZATION:
        return None
    from ...analysis.engine.blame import blamed_spot  # These need numpy and pygments, which came with the listing.
    from ..code.syntax import sass_text

    line, instruction = blamed_spot(listing, problem) or (None, None)
    if line is not None:
        return Text.assemble((listing.lines[line].place, style.LINK), "  ", (listing.lines[line].text or "").strip())
    if instruction is not None:
        return Text.assemble((listing.place(instruction), style.LINK), "  ", sass_text(listing.sass(instruction)))
    return None


def _evidence(launch: Launch, finding: Finding, listing: "Listing | None") -> Iterator[Block]:
    for metric in finding.focus_metrics:
        value = " ".join(scaled(metric.value, unit_of(metric.name))).rstrip()
        weight = "" if metric.severity == "default" else f" ({metric.severity} priority)"
        text = Text.assemble("• ", (metric.name, style.ACCENT), f" = {value}{weight}  ", (metric.hint, style.MUTED))
        yield Prose(text, INDENT, ToMetric(metric.name))
    for table in finding.tables:
        if table.columns:
            yield from (Prose(Text(table.title, style.HEADING), INDENT), _table(launch, table, listing))
    for link, label in linked_message(finding.message)[1].items():
        address = f" {link.address}" if isinstance(link, ToUrl) else ""
        yield Prose(Text.assemble("→ ", (label, style.LINK), (address, style.MUTED)), INDENT, link)


def _table(launch: Launch, table: FindingTable, listing: "Listing | None") -> Grid:
    columns = range(len(table.columns))
    align = "".join("l" if any(isinstance(row[column], str) for row in table.rows) else "r" for column in columns)
    rows: list[list[str | Text]] = [
        [linked_message(cell)[0] if isinstance(cell, str) else number(cell) for cell in row] for row in table.rows
    ]
    if not table.addresses:
        links = [linked_message(" ".join(map(str, row)))[1] for row in table.rows]
        return Grid(table.columns, rows, align, [next(iter(found), None) for found in links], INDENT)
    index_of = listing.flow.index_of if listing else {}
    places = [
        listing.place(index_of[address]) if listing and address in index_of else f"offset {launch.offset(address):#x}"
        for address in table.addresses
    ]
    rows = [[place, *row] for place, row in zip(places, rows, strict=False)]
    return Grid(("Where", *table.columns), rows, f"l{align}", [*map(ToCode, table.addresses)], INDENT)
