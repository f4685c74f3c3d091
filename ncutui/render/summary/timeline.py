"""A trace by the clock: kernels on their streams, or scopes on the warps of each CTA."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from math import inf
from operator import attrgetter
from string import ascii_uppercase
from typing import NamedTuple

from ...analysis.summary.step import idlings
from ...analysis.summary.summary import Summary
from ...analysis.summary.trace import Interval, SpanTotal, by_launch, by_track, span_totals
from ...model import Report, Span
from ..labels import report_title
from ..numbers import brief, duration
from ..page import Block, Cells, Drawing, Grid, Heading, Page, Prose, ToLaunch, blank_line, note
from .idle import idle_marks, idle_table
from .step import steps_grid, verdict_page
from .tracks import OTHER, TimeFormat, draw_tracks, painted

MAX_TRACKS = 512
_NO_TRACE = "This profile has no timeline. Record one with `ncutui proton --data trace -- script.py`."


class _Subject(NamedTuple):
    """What the spans of a chart are, and how they are shown."""

    noun: str
    format_time: TimeFormat
    short_names: Mapping[str, str] = {}
    targets: Mapping[str, ToLaunch] = {}

    def label(self, name: str) -> str:
        return self.short_names.get(name, name)


def timeline_page(summary: Summary) -> Page:
    """Return a chart for each report that is a trace."""
    page = verdict_page(summary)
    if len(summary.steps) > 1:
        page.append(steps_grid(summary.steps))
    for report in summary.reports:
        if not report.spans:
            continue
        page.append(Heading(report_title("Timeline", report, summary), 1))
        if report.time_unit == "ns":
            page += _kernels_chart(summary, report)
        else:
            page += _scope_charts(summary, report)
    return page or [Heading("Timeline", 1), Prose(_NO_TRACE)]


def _kernels_chart(summary: Summary, report: Report) -> Page:
    launches = _launch_targets(summary, report)
    window = _chosen_window(summary, report)
    if window is None:
        return [note("No launch of this trace matches.")]
    spans = [span for span in report.spans if window.start <= span.start <= window.end]
    longest_last = sorted(spans, key=attrgetter("duration"))
    longest_launches = {span.name: launches[span.launch] for span in longest_last if span.launch in launches}
    has_scopes = any(span.launch is None for span in spans)
    noun = "Kernel or scope" if has_scopes else "Kernel"
    subject = _Subject(noun, duration, summary.names, longest_launches)

    idle = idlings(gap for gap in report.gaps if window.start <= gap.start <= window.end)
    if not idle:
        return _chart(spans, subject)
    return _chart(spans, subject, idle_marks(idle), [*idle_table(idle, launches), blank_line()])


def _chosen_window(summary: Summary, report: Report) -> Interval | None:
    """Return the time from the first start of a launch that passes the filter to the last."""
    if not summary.is_filtered:
        return Interval(-inf, inf)
    chosen = {row.id for row in summary.rows if row.report is report}
    starts = [span.start for span in report.spans if span.launch in chosen]
    return Interval(min(starts), max(starts)) if starts else None


def _scope_charts(summary: Summary, report: Report) -> Page:
    """Return a chart for each instrumented launch."""
    launches = _launch_targets(summary, report)
    page: Page = []
    for launch_id, spans in by_launch(report.spans).items():
        if launch_id in launches:
            target = launches[launch_id]
            path = [*target.row.ranges, summary.names[target.row.full_name]]
            page.append(Heading(" / ".join(path), 2, target))
            page += _chart(spans, _Subject("Scope", _cycles))
    return page


def _launch_targets(summary: Summary, report: Report) -> dict[int, ToLaunch]:
    return {row.id: ToLaunch(row) for row in summary.all_rows if row.report is report}


def _cycles(count: float) -> str:
    return f"{brief(count)} cycles"


def _chart(spans: Sequence[Span], subject: _Subject, marks: Sequence[Span] = (), key: Sequence[Block] = ()) -> Page:
    """Return the tracks and their legend. The `key` explains the `marks` that are drawn under the tracks."""
    totals = span_totals(spans)
    letters = {total.name: letter for total, letter in zip(totals, ascii_uppercase, strict=False)}
    legend = _legend(totals, letters, subject)

    tracks = by_track(spans)
    shown = dict(list(tracks.items())[:MAX_TRACKS])
    draw = lru_cache(2)(partial(draw_tracks, shown, letters, subject.format_time, marks))
    data = [[span.track, subject.label(span.name), str(span.start), str(span.duration)] for span in spans]
    drawing = Drawing(draw, Grid(("Track", subject.noun, "Start", "Length"), data, "llrr"))

    # The shorter comes first, so that both start on the first screen.
    page: Page
    if len(totals) < len(shown) and not key:
        page = [legend, blank_line(), drawing]
    else:
        page = [drawing, blank_line(), *key, legend]
    if hidden := len(tracks) - len(shown):
        page.append(note(f"The table covers every track, but {hidden:,} more are not drawn."))
    return page


def _legend(totals: Sequence[SpanTotal], letters: Mapping[str, str], subject: _Subject) -> Grid:
    rows: list[Cells] = []
    for total in totals:
        letter = painted(letters.get(total.name, OTHER))
        times = [subject.format_time(total.duration), subject.format_time(total.mean)]
        rows.append([letter, subject.label(total.name), f"{total.spans:,}", *times])
    targets = [subject.targets.get(total.name) for total in totals]
    return Grid(("", subject.noun, "Count", "Total", "Mean"), rows, "llrrr", targets)
