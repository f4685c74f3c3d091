"""Draws readings as labelled bars, each with the baselines' beneath it."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.arithmetic import ratio
from ...analysis.kernel.readings import Reading, stall_of
from ...model.section import Axis
from .. import numbers, style
from ..column_widths import GAP
from ..layout import lay_out
from ..page import Grid, Line
from ..text import joined, left_aligned, right_aligned, wrap
from .cells import change, figure, target

_SHORTEST_BAR = 8
_LONGEST_BAR = 48
_LEAST_ROOM = 4
"""With less room for bars than this, the figures are shown as a table."""
_NARROWEST_LABEL = 8
_WIDEST_LABEL = 44
_BASELINE_FILL = "▒"


class Bar(NamedTuple):
    new: Reading
    baselines: Baselines[Reading | None]

    @property
    def old_readings(self) -> list[Reading]:
        return [old for old in self.baselines.by_letter.values() if old]

    @property
    def is_zero(self) -> bool:
        """Whether it is zero, and was nothing in any baseline."""
        return self.new.value == 0 and not any(old.value for old in self.old_readings)

    @property
    def readings(self) -> list[Reading]:
        return [self.new, *self.old_readings]

    @property
    def phrase(self) -> str:
        """What its stall reason means. Other metrics have none."""
        stall = stall_of(self.new.name)
        return stall.phrase if stall else ""


class BarPlot(NamedTuple):
    bars: Sequence[Bar]
    axis: Axis
    is_compared: bool


class _Frame(NamedTuple):
    """The widths of a line's parts."""

    label: int
    figure: int
    bar: int
    """The length of a full bar."""
    top: float
    """The value of a full bar."""
    phrases_at: int | None
    """How far from the start of the bars phrases stand: 0 for just after each bar, and None if they do not fit."""

    @property
    def bars_at(self) -> int:
        return self.label + GAP + self.figure + GAP


def draw_bars(plot: BarPlot, width: int) -> list[Line]:
    """Return the bars and their scale, or a table where they have no room."""
    if not plot.bars:
        return []
    frame = _frame(plot, width)
    if frame is None:
        return lay_out([_as_table(plot)], width)
    highest = max(bar.new.number or 0 for bar in plot.bars)
    lines = []
    for bar in plot.bars:
        is_main_stall = bool(bar.phrase) and bar.new.number == highest
        texts = _bar_lines(bar, style.ATTENTION if is_main_stall else style.ACCENT, plot.axis, frame)
        if plot.is_compared:
            texts += [_baseline_line(bar, letter, frame) for letter in bar.baselines.by_letter]
        lines += [Line(text, target(bar.new)) for text in texts]
    return lines + [Line(text) for text in _scale(plot, frame, width)]


def _frame(plot: BarPlot, width: int) -> _Frame | None:
    readings = [reading for bar in plot.bars for reading in bar.readings]
    top = max(plot.axis.high or 0, *(reading.number or 0 for reading in readings))
    figure_width = max(cell_len(figure(reading)) for reading in readings)
    for_label_and_bar = width - figure_width - 2 * GAP
    label_width = _label_width(plot, for_label_and_bar - max(_SHORTEST_BAR, width // 4))
    room = for_label_and_bar - label_width
    if room < _LEAST_ROOM:
        return None
    length, phrases_at = _share_room(plot.bars, top, room)
    return _Frame(label_width, figure_width, length, top, phrases_at)


def _label_width(plot: BarPlot, room: int) -> int:
    for_changes = 0
    if plot.is_compared:  # A change stands in the label's column, on the baseline's line.
        for_changes = 2 + max(
            _baseline_label(bar, each).cell_len for bar in plot.bars for each in bar.baselines.by_letter
        )
    longest_label = max(cell_len(bar.new.label) for bar in plot.bars)
    wanted = max(longest_label, for_changes, 1)
    allowed = max(room, for_changes, _NARROWEST_LABEL)
    return min(wanted, allowed, _WIDEST_LABEL)


def _share_room(bars: Sequence[Bar], top: float, room: int) -> tuple[int, int | None]:
    """Return the length of a full bar, and where phrases stand: in a column, just after each bar, or nowhere."""
    longest = min(_LONGEST_BAR, room)
    aligned = longest
    ragged: float = longest
    for bar in bars:
        if bar.phrase:
            beside_phrase = room - cell_len(bar.phrase) - GAP
            fraction = max(ratio(bar.new.number, top) or 0, 0.001)
            aligned = min(aligned, beside_phrase)
            ragged = min(ragged, (beside_phrase - 1) / fraction)
    if aligned >= 2 * _SHORTEST_BAR:
        return aligned, aligned
    if ragged >= 2 * _SHORTEST_BAR:
        return int(ragged), 0
    return longest, None


def _bar_lines(bar: Bar, colour: str, axis: Axis, frame: _Frame) -> list[Text]:
    """Return a bar on the last line of its label."""
    *above, label = wrap(bar.new.label, frame.label)
    value = figure(bar.new).rjust(GAP + frame.figure)
    drawn = numbers.bar(ratio(bar.new.number, frame.top), frame.bar).rstrip()
    if bar.phrase and frame.phrases_at is not None:
        after = " " * (frame.phrases_at - len(drawn)) + " " * GAP + bar.phrase
    elif axis.high:
        after = "·" * (frame.bar - len(drawn))
    else:
        after = ""
    return [*above, joined(left_aligned(label, frame.label), value, " " * GAP, (drawn, colour), (after, style.MUTED))]


def _baseline_line(bar: Bar, letter: str, frame: _Frame) -> Text:
    old = bar.baselines.by_letter[letter]
    fraction = ratio(old.number, frame.top) if old else None
    drawn = _BASELINE_FILL * round(frame.bar * numbers.clamped(fraction))
    before = figure(old).rjust(GAP + frame.figure) + " " * GAP + drawn
    return Text.assemble(right_aligned(_baseline_label(bar, letter), frame.label), (before.rstrip(), style.MUTED))


def _baseline_label(bar: Bar, letter: str) -> Text:
    """Return the change, for the step before, and the baseline's letter where there are several."""
    label = Text()
    if letter == bar.baselines.previous_letter:
        label.append(change(bar.baselines.previous, bar.new))
    if bar.baselines.are_lettered:
        label.append(f" {letter}", style.MUTED)
    return label


def _scale(plot: BarPlot, frame: _Frame, width: int) -> list[Text]:
    """Return the ends of a fixed scale, and the caption."""
    lines = []
    top = numbers.brief(frame.top)
    if plot.axis.high and len(top) + 1 < frame.bar:
        lines.append(style.muted(" " * frame.bars_at + "0" + top.rjust(frame.bar - 1)))

    parts = []
    if plot.axis.label and not plot.axis.label.endswith("[%]"):
        parts.append(plot.axis.label)
    if plot.is_compared:
        parts.append(f"{_BASELINE_FILL} baseline")
    if parts:
        caption = "  ".join(parts)
        indent = min(frame.bars_at, width - cell_len(caption))
        lines += wrap(style.muted(" " * indent + caption), width)
    return lines


def _as_table(plot: BarPlot) -> Grid:
    targets = [target(bar.new) for bar in plot.bars]
    rows = [[bar.new.label, figure(bar.new)] for bar in plot.bars]
    if plot.is_compared:
        for row, bar in zip(rows, plot.bars, strict=True):
            row += map(figure, bar.baselines.by_letter.values())
    return Grid((), rows, "l".ljust(len(rows[0]), "r"), targets)
