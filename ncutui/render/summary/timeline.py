"""A trace by the clock: kernels on their streams, or scopes on the warps of each CTA."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise
from math import ceil
from operator import attrgetter
from string import ascii_uppercase

from rich.cells import cell_len
from rich.text import Text

from ...analysis.summary.summary import Summary
from ...model import Report, Span
from ...model.timeline import nested
from .. import style
from ..labels import file_name
from ..numbers import brief, counted, duration
from ..page import Drawing, Grid, Heading, Line, Page, Prose, Target, ToLaunch
from ..text import wrap

MAX_TRACKS = 512
_NO_TRACE = "This profile has no timeline. Record one with `ncutui proton --data trace -- script.py`."
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_OTHER, _IDLE, _CUT = "*", "·", "┆"
_MAX_CUTS = 6
_CELLS_PER_BURST = 12
_IDLE_WORTH_CUTTING = 0.5
"""As a part of the time when anything ran."""

Burst = tuple[float, float]
"""The start and end of a stretch that is drawn without a cut."""
Spell = Callable[[float], str]


def timeline_page(summary: Summary) -> Page:
    page: Page = []
    for report in summary.reports:
        if report.spans:
            name = file_name(report, summary.reports)
            page.append(Heading(f"Timeline of {name}" if len(summary.reports) > 1 else "Timeline", 1))
            page += _report_page(summary, report)
    return page or [Heading("Timeline", 1), Prose(_NO_TRACE)]


def _report_page(summary: Summary, report: Report) -> Page:
    targets = {row.id: ToLaunch(row) for row in summary.all_rows if row.report is report}
    if report.time_unit == "ns":
        longest_last = sorted(report.spans, key=attrgetter("duration"))
        by_name = {span.name: targets[span.launch] for span in longest_last if span.launch in targets}
        return _chart(report.spans, "Kernel", duration, summary.names, by_name)
    page: Page = []
    kernels: defaultdict[int | None, list[Span]] = defaultdict(list)
    for span in report.spans:
        kernels[span.launch].append(span)
    for launch, spans in kernels.items():
        if launch in targets:
            row = targets[launch].row
            page.append(Heading(" / ".join([*row.ranges, summary.names[row.full_name]]), 2, targets[launch]))
            page += _chart(spans, "Scope", lambda cycles: f"{brief(cycles)} cycles", {}, {})
    return page


def _chart(
    spans: Sequence[Span], noun: str, spell: Spell, names: Mapping[str, str], targets: Mapping[str, Target]
) -> Page:
    tracks: defaultdict[str, list[Span]] = defaultdict(list)
    totals: defaultdict[str, float] = defaultdict(float)
    for span in spans:
        tracks[span.track].append(span)
        totals[span.name] += span.duration
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)
    letters = dict(zip(ranked, ascii_uppercase, strict=False))
    counts = Counter(span.name for span in spans)
    legend: list[list[str | Text]] = [
        [
            _painted(letters.get(name, _OTHER)),
            names.get(name, name),
            f"{counts[name]:,}",
            spell(totals[name]),
            spell(totals[name] / counts[name]),
        ]
        for name in ranked
    ]
    shown = dict(list(tracks.items())[:MAX_TRACKS])
    data = [[span.track, names.get(span.name, span.name), str(span.start), str(span.duration)] for span in spans]
    table = Grid(("", noun, "Count", "Total", "Mean"), legend, "llrrr", [targets.get(name) for name in ranked])
    draw = lru_cache(2)(partial(_draw, shown, letters, spell))
    drawing = Drawing(draw, Grid(("Track", noun, "Start", "Length"), data, "llrr"))
    # The shorter comes first, so that both start on the first screen.
    page: Page = [table, Prose(""), drawing] if len(legend) < len(shown) else [drawing, Prose(""), table]
    if hidden := len(tracks) - len(shown):
        page.append(Prose(Text(f"The table covers every track, but {hidden:,} more are not drawn.", style.MUTED)))
    return page


def _draw(tracks: Mapping[str, list[Span]], letters: Mapping[str, str], spell: Spell, width: int) -> list[Line]:
    margin = min(max(map(cell_len, tracks)) + 1, width // 2)
    room = max(1, width - margin)
    bursts = _bursts([span for spans in tracks.values() for span in spans], min(_MAX_CUTS, room // _CELLS_PER_BURST))
    # Each burst gets a cell of its own besides its share, and each cut takes one.
    busy = sum(end - start for start, end in bursts)
    step = busy / max(1, room - 2 * len(bursts) + 1) or 1.0
    sizes = [min(room, int((end - start) / step) + 1) for start, end in bursts]
    origin = bursts[0][0]

    def line(label: str, content: Text) -> Line:
        text = Text(label)
        text.truncate(max(0, margin - 1), overflow="ellipsis", pad=True)
        text = Text.assemble(text, " ", content)
        text.truncate(width)
        return Line(text)

    notes = [f"A cell is {spell(step)}, and a capital starts a span."]
    if len(bursts) > 1:
        gaps = [spell(start - end) for (_, end), (start, _) in pairwise(bursts)]
        notes.append(f"{_CUT} leaves out {counted(len(gaps), 'idle gap')}: {', '.join(gaps)}.")
    ruler = " ".join(_ruler(start - origin, step, size, spell) for (start, _), size in zip(bursts, sizes, strict=True))
    lines = [Line(part) for part in wrap(Text(" ".join(notes), style.MUTED), width)]
    lines.append(line("", Text(ruler.rstrip(), style.MUTED)))
    for track, spans in tracks.items():
        parts = (_cells(spans, letters, start, step, size) for (start, _), size in zip(bursts, sizes, strict=True))
        lines.append(line(track, _painted(_CUT.join(parts))))
    return lines


def _bursts(spans: Sequence[Span], max_cuts: int) -> list[Burst]:
    """A GPU is idle for most of a typical trace, and to scale its kernels would be specks."""
    ordered = sorted(spans, key=attrgetter("start"))
    first = end = ordered[0].start
    gaps = []
    for span in ordered:
        if span.start > end:
            gaps.append((end, span.start))
        end = max(end, span.start + span.duration)
    busy = end - first - sum(until - since for since, until in gaps)
    gaps.sort(key=lambda gap: gap[0] - gap[1])
    cuts = sorted(gap for gap in gaps[:max_cuts] if gap[1] - gap[0] > _IDLE_WORTH_CUTTING * busy)
    edges = [first, *(edge for cut in cuts for edge in cut), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _ruler(start: float, step: float, size: int, spell: Spell) -> str:
    ruler, previous = "", ""
    while len(ruler) < size:
        moment = start + len(ruler) * step
        label = f"▏{spell(moment) if moment else 0}"
        # Late in a trace, three digits cannot tell neighbouring ticks apart.
        ruler += label.ljust(20) if label != previous and len(ruler) + len(label) <= size else " " * 20
        previous = label
    return ruler[:size]


def _cells(spans: Sequence[Span], letters: Mapping[str, str], origin: float, step: float, size: int) -> str:
    """Each cell shows what filled most of it."""
    filled: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(size)]
    starts = set()
    for span, outer in nested(spans):
        low, high = (span.start - origin) / step, (span.start + span.duration - origin) / step
        if 0 <= low < size:
            starts.add((int(low), span.name))
            for cell in range(int(low), min(size, max(ceil(high), int(low) + 1))):
                overlap = min(high, cell + 1) - max(low, cell)
                filled[cell][span.name] += overlap
                if outer:
                    filled[cell][outer.name] -= overlap
    shown = [max(names, key=names.__getitem__) if names else None for names in filled]
    cells = ""
    for cell, name in enumerate(shown):
        letter = _IDLE if name is None else letters.get(name, _OTHER)
        cells += letter if cell == 0 or shown[cell - 1] != name or (cell, name) in starts else letter.lower()
    return cells


def _painted(cells: str) -> Text:
    runs = ("".join(run) for _, run in groupby(cells, str.upper))
    return Text.assemble(*((run, _colour(run[0].upper())) for run in runs))


def _colour(letter: str) -> str:
    return _COLOURS[ascii_uppercase.index(letter) % len(_COLOURS)] if letter in ascii_uppercase else style.MUTED
