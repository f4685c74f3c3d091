"""The frame around a plot."""

import math
from collections.abc import Mapping

from rich.text import Text

from .. import style
from .canvas import Canvas


def framed(plot: Canvas, y_ticks: Mapping[int, str], x_ticks: Mapping[int, str], margin: int) -> list[Text]:
    """Return a plot with both axes, starting at column `margin`. Ticks are keyed by its rows and columns."""
    lines = []
    for row, line in enumerate(plot.lines()):
        axis = f"{y_ticks[row]} ┤" if row in y_ticks else "│"
        lines.append(Text.assemble((axis.rjust(margin), style.MUTED), line))
    return lines + x_axis(x_ticks, margin, plot.width, corner="└")


def x_axis(ticks: Mapping[int, str], margin: int, length: int, corner: str = "") -> list[Text]:
    """Return a ruler and its labels, of which those that would touch are left out."""
    axis = Canvas(margin + length, 2)
    axis.write(margin - len(corner), 0, corner + "─" * length, style.MUTED)
    for column, label in ticks.items():
        if not 0 <= column < length:
            continue
        centred = margin + column - len(label) // 2
        start = max(0, min(centred, axis.width - len(label)))
        space_before = 1 if start > 0 else 0
        if axis.is_free(start - space_before, 1, space_before + len(label)):
            axis.write(margin + column, 0, "┬", style.MUTED)
            axis.write(start, 1, label, style.MUTED)
    return axis.lines()


def round_steps(low: float, high: float, most: int, binary: bool = False) -> list[float]:
    """Return at most about `most` round values from `low` to `high`."""
    least_step = (high - low) / max(1, most)
    if not 0 < least_step < math.inf:
        return [low]
    step = _round_step(least_step, binary)
    first = math.ceil(low / step)
    values = [index * step for index in range(first, first + most + 2)]
    return [value for value in values if value <= high]


def _round_step(least: float, binary: bool) -> float:
    """Return the next step up that is 1, 2 or 5 times a power of ten, or if `binary`, a power of two."""
    if binary:
        steps = [2.0 ** math.ceil(math.log2(least))]
    else:
        decade = 10.0 ** math.floor(math.log10(least))
        steps = [decade * factor for factor in (1, 2, 5, 10)]
    return next((step for step in steps if step >= least), least)
