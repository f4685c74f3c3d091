"""When a trace's GPU was idle, and what the host was doing then."""

from collections.abc import Mapping, Sequence

from ...analysis.summary.step import Idling
from ...model import Span
from ..numbers import duration
from ..page import Cells, Grid, Page, ToLaunch, note

_MARKS = "123456789"
_OTHERS = "+"
_QUEUED = "(the next launch was already queued)"


def idle_marks(idlings: Sequence[Idling]) -> list[Span]:
    """Return each gap as a span, named by the mark of its row in the table."""
    marks = _MARKS.ljust(len(idlings), _OTHERS)
    return [
        Span("idle", mark, gap.start, gap.duration)
        for mark, idling in zip(marks, idlings, strict=False)
        for gap in idling.gaps
    ]


def idle_table(idlings: Sequence[Idling], launches: Mapping[int, ToLaunch]) -> Page:
    """Return a row for each of the worst causes, leading to the launch that ended its longest gap."""
    rows: list[Cells] = []
    targets = []
    for mark, idling in zip(_MARKS, idlings, strict=False):
        longest = max(idling.gaps, key=lambda gap: gap.duration)
        host = _QUEUED if idling.cause == "queue" else idling.host or "(not recorded)"
        rows.append([mark, idling.cause, host, f"{len(idling.gaps):,}", duration(idling.duration)])
        targets.append(launches.get(longest.next_launch))
    page: Page = [Grid(("", "Cause", "The host was in", "Gaps", "Total"), rows, "lllrr", targets, names=2)]
    if others := idlings[len(_MARKS) :]:
        rest = duration(sum([idling.duration for idling in others]))
        page.append(note(f"{_OTHERS}  {len(others):,} more, {rest} in all"))
    return page
