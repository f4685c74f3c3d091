"""PM sampling: a sparkline for each metric, on one time axis."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, groupby
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...model import Launch, MetricRef
from ...model.section import Timeline
from .. import style
from ..numbers import brief, number, percent
from ..page import Drawing, Grid, Line, Page, ToMetric
from ..text import wrap
from .axes import round_steps, x_axis
from .readings import expand, ratio
from .tables import muted, note

_LEVELS = "▁▂▃▄▅▆▇"  # Without the full block, rows never touch.
_COLOURS = (style.ACCENT, style.GOOD, "blue", style.ATTENTION)
_FIGURE = 7
_SHORTEST_BESIDE_LABEL = 30


class Series(NamedTuple):
    """Each sample lasts from its time until the next. Times count from the start of the launch."""

    group: str
    ref: MetricRef
    unit: str
    times: list[int]
    values: list[float]
    end: float

    @property
    def mean(self) -> float:
        return sum(self.values) / len(self.values)

    def between(self, start: float, stop: float) -> float | None:
        """The mean of the samples that overlap this span."""
        values = self.values[max(0, bisect_right(self.times, start) - 1) : bisect_left(self.times, stop)]
        return sum(values) / len(values) if values and start < self.end else None


Pair = tuple[Series, Series | None]


def timeline(item: Timeline, launch: Launch, baseline: Launch | None) -> Page:
    before = {series.ref.name: series for series in _all_series(item, baseline)} if baseline else {}
    pairs = [(series, before.get(series.ref.name)) for series in _all_series(item, launch)]
    busy = [(series, old) for series, old in pairs if any(series.values) or (old and any(old.values))]
    names = {series.ref.name for series, _ in busy}
    idle = [series.ref.label for series, _ in pairs if series.ref.name not in names]
    rows = [
        [series.group, series.ref.label, number(series.mean), number(max(series.values)), series.unit]
        for series, _ in pairs
    ]
    page: Page = []
    if busy:
        page.append(Drawing(partial(_draw, busy), Grid(("Group", "Metric", "Mean", "Peak", "Unit"), rows, "llrrl")))
        page.append(note("Percentages are drawn from 0 to 100, other rows from 0 to their peak; a dot is zero."))
    if negative := [series.ref.label for series, _ in busy if series.unit == "%" and min(series.values) < 0]:
        page.append(note(f"The report holds samples below 0% for {', '.join(negative)}, so treat those with care."))
    return [*page, note(f"Zero throughout: {', '.join(idle)}.")] if idle else page


def _all_series(item: Timeline, launch: Launch) -> Iterator[Series]:
    groups = launch.metrics.instances("profiler__pmsampler_pass_groups")
    replays = {_bare(name): key for key, names in zip(*groups, strict=True) for name in str(names).split(",")}
    for row in item.rows:
        for ref in expand(launch, row.metrics):
            name = ref.name if ref.name in launch.metrics else _bare(ref.name)
            samples = launch.metrics.instances(name).numbers()
            times = sorted([time for time in samples if isinstance(time, int)])
            if len(times) > 2 and times[1] - times[0] > times[-1] - times[1] and not times[0]:
                del times[0]  # The first sample may have no timestamp.
            if times:
                start, end = _launch_span(launch, replays.get(_bare(name), 0), times)
                times = times[max(0, bisect_right(times, start) - 1) : bisect_right(times, end)]
                values = [samples[time] * ref.multiplier for time in times]
                since = [time - start for time in times]
                yield Series(row.group, ref, launch.metrics[name].unit, since, values, end - start)


def _bare(name: str) -> str:
    return name.removeprefix("pmsampling:")


def _launch_span(launch: Launch, replay: object, times: Sequence[int]) -> tuple[int, int]:
    """Sampling starts early and stops late, and each replay has its own clock. Old reports do not say by how much."""
    starts, ends = (
        launch.metrics.instances(f"profiler__timestamp_workload_{at}_{replay}").keys for at in ("start", "end")
    )
    start, end = (starts or [None])[0], (ends or [None])[-1]
    if isinstance(start, int) and isinstance(end, int) and start < end and start <= times[-1] and times[0] <= end:
        return start, end
    return times[0], times[-1] + max(1, (times[-1] - times[0]) // max(1, len(times) - 1))


def _draw(pairs: Sequence[Pair], width: int) -> list[Line]:
    end = max(series.end for pair in pairs for series in pair if series)
    figures = max(2 * _FIGURE, *(len(_figures(series)) for pair in pairs for series in pair if series))
    labels = max(12, *(cell_len(series.ref.label) + 4 for series, _ in pairs))
    margin = labels if width - labels - figures >= _SHORTEST_BESIDE_LABEL else 0
    length = width - margin - figures if margin else width
    ticks = {round(time / end * (length - 1)): _time(time) for time in round_steps(0, end, length // 10)}
    heads = "mean".rjust(_FIGURE) + "peak".rjust(_FIGURE)
    lines: list[Line] = []
    for colour, (group, members) in zip(cycle(_COLOURS), groupby(pairs, key=lambda pair: pair[0].group)):
        lines.append(Line(Text()))
        lines += map(Line, _spread(Text.assemble((group, style.HEADING)), muted(heads), width))
        for series, old in members:
            top = 100 if series.unit == "%" else max(max(each.values) for each in (series, old) if each)
            shown = [(series, Text(series.ref.label), colour), (old, muted("  baseline"), style.MUTED)]
            for each, label, ink in shown:
                if each:
                    spark, totals = _sparkline(each, top, end, length, ink), muted(_figures(each))
                    if margin:
                        row = Text.assemble("  ", label, " " * (margin - 2 - label.cell_len), spark)
                        drawn = _spread(row, totals, width)
                    else:
                        spark.rstrip()
                        drawn = [*_spread(label, totals, width), spark]
                    lines += [Line(text, ToMetric(series.ref.name, series.ref.description)) for text in drawn]
        if not margin:
            lines += map(Line, x_axis(ticks, 0, length))
    return lines + list(map(Line, x_axis(ticks, margin, length))) if margin else lines


def _spread(left: Text, right: Text, width: int) -> list[Text]:
    """On one line if they fit."""
    gap = width - left.cell_len - right.cell_len
    if gap >= 0:
        return [Text.assemble(left, " " * gap, right)]
    return [*wrap(left, width), *wrap(Text.assemble(" " * (width - right.cell_len), right), width)]


def _sparkline(series: Series, top: float, end: float, length: int, colour: str) -> Text:
    marks = []
    for column in range(length):
        value = series.between(end * column / length, end * (column + 1) / length)
        level = round(max(0.0, min(1.0, ratio(value, top) or 0)) * (len(_LEVELS) - 1))
        marks.append(" " if value is None else _LEVELS[level] if value else "·")
    spark = Text()
    for zero, run in groupby(marks, key=lambda mark: mark == "·"):
        spark.append("".join(run), style.MUTED if zero else colour)
    return spark


def _figures(series: Series) -> str:
    shown = percent if series.unit == "%" else _count
    return "".join(f" {shown(value)}".rjust(_FIGURE) for value in (series.mean, max(series.values)))


def _count(value: float) -> str:
    return f"{value:.2f}" if 0 < abs(value) < 1 else brief(value)


def _time(nanoseconds: float) -> str:
    digits, _, unit = brief(nanoseconds, "ns").partition(" ")
    return f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits} {unit}" if nanoseconds else "0"
