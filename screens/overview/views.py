"""The overview's numbered views. To add one, write a function that makes its page and name it in `_PAGES`."""

from collections.abc import Callable
from typing import NamedTuple

from ncutui.analysis.compare.comparison import Comparison
from ncutui.analysis.summary.calls import has_calls
from ncutui.model import Contents
from ncutui.render.page import Heading, Page
from ncutui.session import Session, Snapshot

KERNELS = "Kernels"
LAUNCHES = "Launches"
CHANGES = "Changes"
STEPS = "Steps"
CALLS = "Calls"
OPERATORS = "Operators"
TABLES = (KERNELS, LAUNCHES, OPERATORS)
"""The views that are tables. All others are pages."""
_MOST_ROWS = 5000
"""A page is laid out whole while keys wait, and a scope for each step or request can make a million rows."""


class _View(NamedTuple):
    page: Callable[[Session], Page]
    applies: Callable[[Snapshot], bool] = lambda _: True
    """Whether to offer it."""


# Each imports its renderer when it is first shown, to keep the first frame quick.


def _changes(session: Session) -> Page:
    from ncutui.render.compare.comparison import comparison_page

    diff = session.snapshot.comparison.diff
    return comparison_page(diff, session.inspections.assessment) if diff else []


def _steps(session: Session) -> Page:
    from ncutui.render.compare.steps import steps_page

    snapshot = session.snapshot
    built_in = snapshot.inspector.without_user_rules()  # A user's rule may be slow, and there may be many steps.
    return steps_page(snapshot.comparison, built_in.assessment)


def _calls(session: Session) -> Page:
    from ncutui.render.summary.calls import calls_page

    return calls_page(session.snapshot.summary, most_rows=_MOST_ROWS)


def _ranks(session: Session) -> Page:
    from ncutui.render.summary.ranks import ranks_view

    return ranks_view(session.snapshot.summary)


def _timeline(session: Session) -> Page:
    from ncutui.render.excerpts import first_rows
    from ncutui.render.summary.timeline import timeline_page

    return list(first_rows(timeline_page(session.snapshot.summary), _MOST_ROWS))


def _roofline(session: Session) -> Page:
    from ncutui.render.sections import report_roofline

    kernels = session.snapshot.summary.kernels
    page = report_roofline((kernel.kernel, kernel.longest.launch()) for kernel in kernels)
    if trail := _trail_roofline(session.snapshot.comparison):
        return [Heading("Steps", 2), *trail, Heading("All kernels", 2), *page]
    return page


def _trail_roofline(comparison: Comparison) -> Page:
    """Return the roofline of the kernel whose steps changed most, if there are steps."""
    from ncutui.render.compare.steps import step_names
    from ncutui.render.sections import trail_roofline

    if not comparison.has_steps or not comparison.trails:
        return []
    trail = comparison.trails[0]
    names = step_names(trail, with_kernel=True)
    return trail_roofline({step.letter: (name, step.row.launch()) for step, name in zip(trail, names, strict=True)})


def _session(session: Session) -> Page:
    from ncutui.render.summary.session_facts import session_page

    snapshot = session.snapshot
    return session_page([*snapshot.summary.reports, *snapshot.summary.joined], snapshot.errors)


def _expects_counters(snapshot: Snapshot) -> bool:
    """Return whether all reports have counters, which holds too before a run has written its report."""
    return all(Contents.COUNTERS in report.contents for report in snapshot.summary.reports)


def _offers_ranges(snapshot: Snapshot) -> bool:
    """Return whether to offer the ranges. For ncu's reports the view is there even to say how to record them."""
    summary = snapshot.summary
    return _expects_counters(snapshot) or (summary.has_operators and has_calls(summary))


def _has_call_tree(snapshot: Snapshot) -> bool:
    return snapshot.summary.has(Contents.CALL_TREE) and has_calls(snapshot.summary)


_PAGES = {
    CHANGES: _View(_changes, lambda snapshot: bool(snapshot.comparison.diffs)),
    "Ranks": _View(_ranks, lambda snapshot: snapshot.summary.has_several_ranks),
    "Ranges": _View(_calls, _offers_ranges),
    CALLS: _View(_calls, _has_call_tree),
    "Timeline": _View(_timeline, lambda snapshot: snapshot.summary.has(Contents.TIMELINE)),
    "Roofline": _View(_roofline, _expects_counters),
    "Session": _View(_session),
    STEPS: _View(_steps, lambda snapshot: snapshot.comparison.has_steps),  # Last, or marks would renumber the others.
}


def view_titles(snapshot: Snapshot) -> list[str]:
    pages = [title for title, view in _PAGES.items() if view.applies(snapshot)]
    operators = [OPERATORS] if snapshot.summary.has_operators else []
    return [KERNELS, LAUNCHES, *operators, *pages]


def first_view(snapshot: Snapshot) -> str:
    """Return the view to open on. An instrumented profile times scopes, so its kernel table would be all dashes."""
    counts_cycles = any(report.time_unit == "cycle" for report in snapshot.summary.reports)
    if counts_cycles and _has_call_tree(snapshot):
        return CALLS
    return KERNELS


def view_page(session: Session, title: str) -> Page:
    return _PAGES[title].page(session)


def empty_reason(snapshot: Snapshot) -> str:
    """Return why the table has no rows."""
    if snapshot.summary.all_rows:
        return "No launch matches. Press f to change the filter, or esc to clear it."
    if snapshot.is_running:
        return "Each kernel appears here as the profiler finishes it. Press L for the program's output."
    if snapshot.is_blank:
        return "Press O to open a report, or p to profile a program."
    if snapshot.is_loading:
        return "Reading…"
    return "There are no launches."
