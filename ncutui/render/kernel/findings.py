"""A launch's findings as a page. Each problem has a title, its figures and its message, and folds away the rest."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from ...analysis.engine.assessment import KEEP_THE_REPORT, Assessment, Problem, Skipped
from ...model import Finding, Launch, Severity
from .. import style
from ..layout import PROSE_WIDTH
from ..links import linked_message
from ..numbers import counted, duration, is_wide, percent, percent_range
from ..page import Drawing, Grid, Heading, Line, Page, Prose, ToFold, ToProblem, blank_line, note
from ..text import wrap
from .evidence import INDENT, evidence

if TYPE_CHECKING:
    from ...code.listing import Listing

IsOpen = Callable[[Hashable], bool]
"""Says whether the fold with this key is open."""

_FOLDED_LINES = 3
_NO_COUNTERS = "Rules need counters, and this launch has none. To collect them: ncutui profile -k KERNEL -- PROGRAM"
_NO_COUNTERS_IN_A_TRACE = "A trace has no counters. In the explorer, z has ncu collect them for this kernel and shape."
_TWO_TIMES = "It took {} in the trace. ncu measured {}, with cold caches and one kernel at a time."


def always_open(_key: Hashable) -> bool:
    return True


def fold_key(problem: Problem) -> Hashable:
    """Return the key of a problem's fold, which stays the same when the rules run again."""
    return problem.lead.rule, problem.lead.title, problem.lead.message


def findings_page(assessment: Assessment, listing: "Listing | None" = None, is_open: IsOpen = always_open) -> Page:
    """Return the kernel's problems, then folds: those worth little, notes on the capture, rules that could not run."""
    problems = assessment.problems()
    about_kernel = [problem for problem in problems if not problem.is_capture_note]
    about_capture = [problem for problem in problems if problem.is_capture_note]

    page: Page = []
    if assessment.traced_ns:
        times = duration(assessment.traced_ns), duration(assessment.launch.duration_ns)
        page.append(note(_TWO_TIMES.format(*times)))
    if assessment.awaits_user_rules:
        page.append(note("Your own rules are still running on this launch."))
    page += problems_page(assessment.launch, about_kernel, listing, is_open, assessment.library)
    if not about_kernel:
        page.append(Prose(_why_no_counters(assessment.launch)))
    if about_capture:
        page += _capture_notes(assessment.launch, about_capture, is_open)
    if assessment.skipped:
        page += _skipped_rules(assessment.skipped, is_open)
    return page + _floor(assessment)


def _why_no_counters(launch: Launch) -> str:
    """Return how to get a launch's counters, or why there are none to get."""
    if launch.start_ns is None:
        return _NO_COUNTERS
    from ...profiling.from_trace import obstacle_to_zoom  # Only a trace should wait for this.

    if obstacle := obstacle_to_zoom(launch):
        return f"A trace has no counters. {obstacle}"
    return _NO_COUNTERS_IN_A_TRACE


def problems_page(
    launch: Launch,
    problems: Sequence[Problem],
    listing: "Listing | None" = None,
    is_open: IsOpen = always_open,
    library: str = "",
) -> Page:
    """Return these problems, with the minor ones under one fold. With a listing, each names its worst line."""
    minor = [problem for problem in problems if problem.is_minor]
    others = [problem for problem in problems if not problem.is_minor]
    page = _in_turn(launch, others, listing, is_open)
    if minor:
        why = "with little to gain"
        if library:
            why = f"about {library}'s own code, which the call cannot change"
        title = f"{counted(len(minor), 'finding')} {why}"
        page.append(_fold_heading(title, "minor", is_open))
        if is_open("minor"):
            page += _in_turn(launch, minor, listing, is_open)
    return page


def _in_turn(launch: Launch, problems: Sequence[Problem], listing: "Listing | None", is_open: IsOpen) -> Page:
    page: Page = []
    for problem in problems:
        page += _problem(launch, problem, listing, is_open(fold_key(problem)))
    return page


def _floor(assessment: Assessment) -> Page:
    """Return how far the launch is from the hardware's limit, unless a finding has said that it is there."""
    floor = assessment.floor
    if floor is None or floor.is_near or not assessment.floor_ns or not assessment.is_modelled:
        return []
    share = f"{floor.share:.0%}" if floor.share >= 0.01 else "under 1%"
    text = f"Floor: {duration(assessment.floor_ns)} at {floor.reason}, or {share} of its time."
    if not floor.is_exact:
        text += " That takes every byte as needed and leaves out arithmetic; ncu --set full counts both."
    return [blank_line(), note(text)]


def _capture_notes(launch: Launch, notes: Sequence[Problem], is_open: IsOpen) -> Page:
    title = f"{counted(len(notes), 'note')} about the capture"
    page: Page = [_fold_heading(title, "notes", is_open)]
    if is_open("notes"):
        page += problems_page(launch, notes)
    return page


def _skipped_rules(skipped: Sequence[Skipped], is_open: IsOpen) -> Page:
    remedy = "ncu --set full collects what rules need"
    if all(rule.ncu_option == KEEP_THE_REPORT for rule in skipped):
        remedy = "they need the .ncu-rep, as an export has only totals"
    title = f"{counted(len(skipped), 'rule')} could not run; {remedy}"
    page: Page = [_fold_heading(title, "skipped", is_open)]
    if is_open("skipped"):
        rows = [[rule.rule, rule.ncu_option] for rule in skipped]
        page.append(Grid(("Rule", "Profile with"), rows, "ll", indent=2))
    return page


def _fold_heading(title: str, key: Hashable, is_open: IsOpen) -> Heading:
    if is_open is always_open:
        arrow = ""
    elif is_open(key):
        arrow = "▾ "
    else:
        arrow = "▸ "
    return Heading(Text(arrow + title, f"not bold {style.MUTED}"), target=ToFold(key))


def _problem(launch: Launch, problem: Problem, listing: "Listing | None", is_unfolded: bool) -> Page:
    lead = problem.lead
    target = ToProblem(problem)
    title = Text.assemble(style.severity_tag(problem.severity), " ", lead.title or lead.rule)
    page: Page = [Heading(title, target=target)]

    if figures := _figures(problem.estimate, lead):
        page.append(Prose(figures, INDENT, target))

    # Our messages are short and say what to change; ncu's run to a screenful.
    is_clipped = lead.origin == "report" and not is_unfolded
    message = linked_message(lead.message).text
    if is_clipped:
        page.append(_clipped(message, target, _FOLDED_LINES))
    else:
        page.append(Prose(message, INDENT, target))

    if place := _blamed_place(problem, listing):
        page.append(_clipped(place, target, lines=1))

    if is_unfolded:
        page += evidence(launch, lead, listing)
        for stored in problem.stored:
            page += _stored_finding(stored, target)
            page += evidence(launch, stored, listing)
    elif is_clipped or problem.stored or lead.focus_metrics or lead.tables:
        page.append(Prose(style.muted("▸ more"), INDENT, ToFold(fold_key(problem))))
    return page


def _stored_finding(finding: Finding, target: ToProblem) -> Page:
    """Return what ncu says about the same problem as one of our rules."""
    title = Text.assemble((f"ncu: {finding.title}", style.HEADING), "  ", _figures(finding, finding))
    message = linked_message(finding.message).text
    return [blank_line(), Prose(title, INDENT, target), Prose(message, INDENT, target)]


def _figures(estimate: Finding, prediction: Finding) -> Text:
    """Return `est. 48.2% · likely 35%: then DRAM limits it`, as far as each is known."""
    parts = []
    if estimate.speedup_pct is not None:
        parts.append(Text(f"{_kind_of_estimate(estimate)} {percent(estimate.speedup_pct)}", style.ACCENT))
    gain = prediction.likely_gain_pct
    if gain is not None:
        likely = f"likely {percent(gain, 0)}"
        if is_wide(prediction.likely_range_pct):
            likely += f" ({percent_range(prediction.likely_range_pct)})"
        if prediction.saved_ns:
            likely += f", or {duration(prediction.saved_ns)}"
        if prediction.likely_reason:
            likely += f": {prediction.likely_reason}"
        parts.append(Text(likely, style.gain(gain)))
    return Text(" · ").join(parts)


def _kind_of_estimate(finding: Finding) -> str:
    if finding.is_headroom:
        return "headroom"
    if finding.speedup_scope == "global":
        return "est."
    return "local est."


def _blamed_place(problem: Problem, listing: "Listing | None") -> Text | None:
    """Return the worst line or instruction with its code, for a problem that is about particular ones."""
    if listing is None or not problem.is_located or problem.severity < Severity.OPTIMIZATION:
        return None
    # These need numpy and pygments, which came with the listing.
    from ...analysis.engine.blame import blamed_spot
    from ..code.syntax import sass_text

    spot = blamed_spot(listing, problem)
    if spot is None:
        return None
    if spot.line is not None:
        line = listing.lines[spot.line]
        return Text.assemble((line.place, style.LINK), "  ", _quoted(line.text))
    if spot.instruction is not None:
        sass = sass_text(listing.sass(spot.instruction))
        return Text.assemble((listing.place(spot.instruction), style.LINK), "  ", sass)
    return None


def _quoted(source: str | None) -> Text:
    if source is None:
        return style.muted("(source not available: pass --source-dir FOLDER)")
    return Text(source.strip())


def _clipped(text: Text, target: ToProblem, lines: int) -> Drawing:
    """Return a paragraph that ends after so many lines, whatever the width."""
    return Drawing(partial(_draw_clipped, text, target, lines), Grid((), [[text]], "l"))


def _draw_clipped(text: Text, target: ToProblem, lines: int, width: int) -> list[Line]:
    room = max(2, min(width, PROSE_WIDTH) - INDENT)
    if lines == 1:
        shown = [text.copy()]
    else:
        wrapped = wrap(text, room)
        shown = wrapped[:lines]
        if len(wrapped) > lines:
            shown[-1] = Text.assemble(shown[-1], " …")
    shown[-1].truncate(room, overflow="ellipsis")
    return [Line(Text.assemble(" " * INDENT, part), target) for part in shown]
