"""PM sampling: a sparkline for each metric, on one time axis."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, groupby
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...analysis.kernel.arithmetic import ratio
from ...analysis.kernel.pm_sampling import Series, sampled_series
from ...model import Launch
from ...model.section import Timeline
from .. import style
from ..numbers import brief, clamped, duration, number, percent
from ..page import Drawing, Grid, Line, Page, ToMetric, note
from ..text import joined, left_aligned, right_aligned, wrap
from .axes import round_steps, x_axis

_LEVELS = "▁▂▃▄▅▆▇"  # Without the full block, rows never touch.
_ZERO = "·"
_COLOURS = (style.ACCENT, style.GOOD, "blue", style.ATTENTION)
_FIGURE_WIDTH = 7
_FIGURE_HEADERS = "mean".rjust(_FIGURE_WIDTH) + "peak".rjust(_FIGURE_WIDTH)
_BASELINE_LABEL = "  baseline"
_SHORTEST_BESIDE_LABEL = 30


class _Row(NamedTuple):
    new: Series
    old: Series | None

    @property
    def series(self) -> list[Series]:
        return [self.new, self.old] if self.old else [self.new]


class _Frame(NamedTuple):
    """Where the sparklines stand."""

    width: int
    margin: int
    """The room for labels on their left, or 0 where each stands beneath its label."""
    length: int
    end: float
    """The time at their right end."""


def pm_sampling(timeline: Timeline, launch: Launch, baseline: Launch | None) -> Page:
    """Return a sparkline for each metric, except for those that are zero throughout, which are only listed."""
    before = {series.ref.name: series for series in sampled_series(timeline, baseline)} if baseline else {}
    rows = [_Row(series, before.get(series.ref.name)) for series in sampled_series(timeline, launch)]
    busy = [row for row in rows if any(any(series.values) for series in row.series)]

    page: Page = []
    if busy:
        page.append(Drawing(partial(_draw, busy), _as_table(rows)))
        page.append(note("Percentages are drawn from 0 to 100, other rows from 0 to their peak; a dot is zero."))
    negative = [row.new.ref.label for row in busy if row.new.unit == "%" and min(row.new.values) < 0]
    if negative:
        page.append(note(f"The report holds samples below 0% for {', '.join(negative)}, so treat those with care."))
    busy_names = {row.new.ref.name for row in busy}
    idle = [row.new.ref.label for row in rows if row.new.ref.name not in busy_names]
    if idle:
        page.append(note(f"Zero throughout: {', '.join(idle)}."))
    return page


def _as_table(rows: Sequence[_Row]) -> Grid:
    cells = [[new.group, new.ref.label, number(new.mean), number(new.peak), new.unit] for new, _ in rows]
    return Grid(("Group", "Metric", "Mean", "Peak", "Unit"), cells, "llrrl")


def _draw(rows: Sequence[_Row], width: int) -> list[Line]:
    frame = _frame(rows, width)
    lines: list[Line] = []
    groups = groupby(rows, key=lambda row: row.new.group)
    for colour, (group, members) in zip(cycle(_COLOURS), groups):
        title = Text.assemble((group, style.HEADING))
        lines.append(Line(Text()))
        lines += map(Line, _spread(title, style.muted(_FIGURE_HEADERS), width))
        for row in members:
            lines += _row_lines(row, colour, frame)
        if not frame.margin:
            lines += _time_axis(frame)
    if frame.margin:
        lines += _time_axis(frame)
    return lines


def _frame(rows: Sequence[_Row], width: int) -> _Frame:
    all_series = [series for row in rows for series in row.series]
    end = max(series.end for series in all_series)
    figures_width = max(len(_figures(series)) for series in all_series)
    longest_label = max(cell_len(row.new.ref.label) for row in rows)
    margin = max(longest_label + 4, len(_BASELINE_LABEL) + 2)
    length = width - margin - figures_width
    if length < _SHORTEST_BESIDE_LABEL:
        return _Frame(width, 0, width, end)
    return _Frame(width, margin, length, end)


def _row_lines(row: _Row, colour: str, frame: _Frame) -> list[Line]:
    top = 100 if row.new.unit == "%" else max(series.peak for series in row.series)
    texts = _series_lines(row.new, Text(row.new.ref.label), colour, top, frame)
    if row.old:
        texts += _series_lines(row.old, style.muted(_BASELINE_LABEL), style.MUTED, top, frame)
    target = ToMetric(row.new.ref.name, row.new.ref.description)
    return [Line(text, target) for text in texts]


def _series_lines(series: Series, label: Text, colour: str, top: float, frame: _Frame) -> list[Text]:
    sparkline = _sparkline(series, colour, top, frame)
    figures = style.muted(_figures(series))
    if not frame.margin:
        return [*_spread(label, figures, frame.width), joined(sparkline)]
    labelled = Text.assemble("  ", left_aligned(label, frame.margin - 2), sparkline)
    return _spread(labelled, figures, frame.width)


def _spread(left: Text, right: Text, width: int) -> list[Text]:
    """Return one text at each edge, on one line if they fit."""
    if left.cell_len + right.cell_len <= width:
        return [Text.assemble(left, right_aligned(right, width - left.cell_len))]
    return [*wrap(left, width), *wrap(right_aligned(right, width), width)]


def _sparkline(series: Series, colour: str, top: float, frame: _Frame) -> Text:
    marks = []
    for column in range(frame.length):
        start = frame.end * column / frame.length
        stop = frame.end * (column + 1) / frame.length
        marks.append(_mark(series.between(start, stop), top))
    sparkline = Text()
    for is_zero, run in groupby(marks, key=lambda mark: mark == _ZERO):
        sparkline.append("".join(run), style.MUTED if is_zero else colour)
    return sparkline


def _mark(value: float | None, top: float) -> str:
    if value is None:
        return " "
    if value == 0:
        return _ZERO
    level = round(clamped(ratio(value, top)) * (len(_LEVELS) - 1))
    return _LEVELS[level]


def _figures(series: Series) -> str:
    figures = [_figure(value, series.unit) for value in (series.mean, series.peak)]
    return "".join(f" {figure}".rjust(_FIGURE_WIDTH) for figure in figures)


def _figure(value: float, unit: str) -> str:
    if unit == "%":
        return percent(value)
    if 0 < abs(value) < 1:
        return f"{value:.2f}"
    return brief(value)


def _time_axis(frame: _Frame) -> list[Line]:
    times = round_steps(0, frame.end, frame.length // 10)
    ticks = {round(time / frame.end * (frame.length - 1)): _tick(time) for time in times}
    return [Line(text) for text in x_axis(ticks, frame.margin, frame.length)]


def _tick(nanoseconds: float) -> str:
    """Return a round time without needless zeros: `2.5 µs`."""
    if not nanoseconds:
        return "0"
    digits, _, unit = duration(nanoseconds).partition(" ")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return f"{digits} {unit}"
