"""The overview's numbered views. To add one, write a function that makes its page and name it in `_PAGES`."""

from collections.abc import Callable
from typing import NamedTuple

from ncutui.analysis.summary.calls import has_calls
from ncutui.render.page import Page

from ..exploration import Exploration

KERNELS, LAUNCHES, CHANGES, CALLS = "Kernels", "Launches", "Changes", "Calls"


class _View(NamedTuple):
    page: Callable[[Exploration], Page]
    applies: Callable[[Exploration], bool] = lambda _: True


# Each imports its renderer when it is first shown, to keep the first frame quick.
def _changes(exploration: Exploration) -> Page:
    from ncutui.render.comparison import comparison_page

    assert exploration.baseline
    shown = {kernel.full_name for kernel in exploration.kernels}
    pairs = [
        pair
        for pair in exploration.pairs
        if (pair.after.full_name in shown if pair.after else not exploration.filter_text)
    ]
    return comparison_page(exploration.baseline, exploration.workspace, pairs)


def _calls(exploration: Exploration) -> Page:
    from ncutui.render.calls import calls_page

    return calls_page(exploration.workspace, exploration.rows)


def _timeline(exploration: Exploration) -> Page:
    from ncutui.render.timeline import timeline_page

    return timeline_page(exploration.workspace)


def _roofline(exploration: Exploration) -> Page:
    from ncutui.render.sections import report_roofline

    kernels = exploration.kernels
    return report_roofline((kernel.kernel, kernel.longest.report.launch(kernel.longest.id)) for kernel in kernels)


def _session(exploration: Exploration) -> Page:
    from ncutui.render.facts import session_page

    return session_page(exploration.workspace.reports, exploration.errors)


def _is_from_proton(exploration: Exploration) -> bool:
    return any(report.is_from_proton for report in exploration.workspace.reports)


_PAGES = {
    CHANGES: _View(_changes, lambda exploration: exploration.baseline is not None),
    "Ranges": _View(_calls, lambda exploration: not _is_from_proton(exploration)),
    CALLS: _View(_calls, lambda exploration: _is_from_proton(exploration) and has_calls(exploration.workspace)),
    "Timeline": _View(_timeline, lambda exploration: any(report.spans for report in exploration.workspace.reports)),
    "Roofline": _View(_roofline, lambda exploration: not _is_from_proton(exploration)),
    "Session": _View(_session),
}


def view_titles(exploration: Exploration) -> list[str]:
    return [KERNELS, LAUNCHES, *(title for title, view in _PAGES.items() if view.applies(exploration))]


def first_view(exploration: Exploration) -> str:
    """An instrumented profile times scopes and not kernels, so its kernel table would be all dashes."""
    counts_cycles = any(report.time_unit == "cycle" for report in exploration.workspace.reports)
    return CALLS if counts_cycles and CALLS in view_titles(exploration) else KERNELS


def view_page(exploration: Exploration, title: str) -> Page:
    return _PAGES[title].page(exploration)


def empty_reason(exploration: Exploration) -> str:
    """Why the table has no rows."""
    if exploration.workspace.rows:
        return "No launch matches. Press f to change the filter, or esc to clear it."
    if exploration.is_running:
        return "Each kernel appears here as the profiler finishes it. Press L for the program's output."
    if not (exploration.workspace.reports or exploration.run):
        return "Press O to open a report, or p to profile a program."
    return "Reading…" if exploration.is_loading else "There are no launches."
