"""Draws the tracks of a trace as rows of letters, one letter for each kernel or scope.

A GPU is idle for most of a typical trace, and to scale its kernels would be specks. So long gaps are cut out,
unless they are marked with their cause.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from math import ceil
from string import ascii_uppercase
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...analysis.summary.trace import Interval, bursts
from ...model import Span
from ...model.timeline import nested
from .. import style
from ..numbers import counted
from ..page import Line
from ..text import wrap

OTHER = "*"
"""Stands for the names that are left when the letters run out."""

_IDLE = "·"
_CUT = "┆"
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")
_MOST_CUTS = 6
_CELLS_PER_BURST = 12
_CELLS_PER_TICK = 20
_FILL_WORTH_A_MARK = 0.25

TimeFormat = Callable[[float], str]


class _Panel(NamedTuple):
    """The cells in which one burst is drawn."""

    start: float
    cell_time: float
    cells: int


def draw_tracks(
    tracks: Mapping[str, list[Span]],
    letters: Mapping[str, str],
    format_time: TimeFormat,
    marks: Sequence[Span],
    width: int,
) -> list[Line]:
    """Return a caption, a ruler, a line for each track, and one for any `marks`, whose names are one cell wide."""
    margin = min(max(map(cell_len, tracks)) + 1, width // 2)
    room = max(1, width - margin)
    all_spans = [span for spans in tracks.values() for span in spans]
    busy = bursts([*all_spans, *marks], min(_MOST_CUTS, room // _CELLS_PER_BURST))
    panels = _panels(busy, room)

    caption = _caption(busy, panels[0].cell_time, format_time)
    lines = [Line(part) for part in wrap(Text(caption, style.MUTED), width)]
    ruler = " ".join(_ruler(panel, busy[0].start, format_time) for panel in panels)
    lines.append(_labelled("", Text(ruler.rstrip(), style.MUTED), margin, width))
    for track, spans in tracks.items():
        cells = _CUT.join(_letters(spans, letters, panel) for panel in panels)
        lines.append(_labelled(track, painted(cells), margin, width))
    if marks:
        cells = _CUT.join(_marked(marks, panel) for panel in panels)
        lines.append(_labelled(marks[0].track, Text(cells.rstrip(), style.HEADING), margin, width))
    return lines


def painted(cells: str) -> Text:
    """Return the cells with each letter in its own colour."""
    text = Text()
    for capital, run in groupby(cells, str.upper):
        text.append("".join(run), _colour(capital))
    return text


def _colour(capital: str) -> str:
    if capital not in ascii_uppercase:
        return style.MUTED
    return _COLOURS[ascii_uppercase.index(capital) % len(_COLOURS)]


def _panels(busy: Sequence[Interval], room: int) -> list[_Panel]:
    # Each burst gets a cell of its own besides its share, and each cut takes one.
    shared_cells = max(1, room - 2 * len(busy) + 1)
    cell_time = sum(burst.length for burst in busy) / shared_cells or 1.0
    return [_Panel(burst.start, cell_time, min(room, int(burst.length / cell_time) + 1)) for burst in busy]


def _caption(busy: Sequence[Interval], cell_time: float, format_time: TimeFormat) -> str:
    caption = f"A cell is {format_time(cell_time)}, and a capital starts a span."
    gaps = [format_time(later.start - earlier.end) for earlier, later in pairwise(busy)]
    if gaps:
        caption += f" {_CUT} leaves out {counted(len(gaps), 'idle gap')}: {', '.join(gaps)}."
    return caption


def _labelled(label: str, content: Text, margin: int, width: int) -> Line:
    name = Text(label)
    name.truncate(max(0, margin - 1), overflow="ellipsis", pad=True)
    text = Text.assemble(name, " ", content)
    text.truncate(width)
    return Line(text)


def _ruler(panel: _Panel, origin: float, format_time: TimeFormat) -> str:
    ruler = ""
    previous = ""
    while len(ruler) < panel.cells:
        moment = panel.start - origin + len(ruler) * panel.cell_time
        tick = f"▏{format_time(moment)}" if moment else "▏0"
        # Late in a trace, three digits cannot tell neighbouring ticks apart.
        if tick != previous and len(ruler) + len(tick) <= panel.cells:
            ruler += tick.ljust(_CELLS_PER_TICK)
        else:
            ruler += " " * _CELLS_PER_TICK
        previous = tick
    return ruler[: panel.cells]


def _letters(spans: Sequence[Span], letters: Mapping[str, str], panel: _Panel) -> str:
    """Return one track's cells. Each shows what filled most of it, as a capital where that starts."""
    fills, starts = _fills_and_starts(spans, panel)
    cells = ""
    previous = None
    for cell, fill in enumerate(fills):
        name = max(fill, key=fill.__getitem__, default=None)
        if name is None:
            cells += _IDLE
        elif name != previous or (cell, name) in starts:
            cells += letters.get(name, OTHER)
        else:
            cells += letters.get(name, OTHER).lower()
        previous = name
    return cells


def _marked(marks: Sequence[Span], panel: _Panel) -> str:
    """Return cells that show the longest mark in each, where marks fill enough of it."""
    fills, _ = _fills_and_starts(marks, panel)
    cells = ""
    for fill in fills:
        is_marked = sum(fill.values()) >= _FILL_WORTH_A_MARK
        cells += max(fill, key=fill.__getitem__) if is_marked else " "
    return cells


def _fills_and_starts(
    spans: Sequence[Span], panel: _Panel
) -> tuple[Sequence[Mapping[str, float]], set[tuple[int, str]]]:
    """Return how much of each cell each name fills itself, and the cells in which a span of each name starts."""
    fills: list[defaultdict[str, float]] = [defaultdict(float) for _ in range(panel.cells)]
    starts = set()
    for span, outer in nested(spans):
        left = (span.start - panel.start) / panel.cell_time
        right = (span.start + span.duration - panel.start) / panel.cell_time
        if not 0 <= left < panel.cells:
            continue
        first_cell = int(left)
        end_cell = min(panel.cells, max(ceil(right), first_cell + 1))
        starts.add((first_cell, span.name))
        for cell in range(first_cell, end_cell):
            overlap = min(right, cell + 1) - max(left, cell)
            fills[cell][span.name] += overlap
            if outer:
                fills[cell][outer.name] -= overlap
    return fills, starts
