"""The frame around a plot."""

import math
from collections.abc import Mapping

from rich.text import Text

from .. import style
from .canvas import Canvas


def framed(plot: Canvas, y_ticks: Mapping[int, str], x_ticks: Mapping[int, str], margin: int) -> list[Text]:
    """Ticks are keyed by row and column. The plot starts at column `margin`."""
    lines = [
        Text.assemble(((f"{y_ticks[row]} ┤" if row in y_ticks else "│").rjust(margin), style.MUTED), line)
        for row, line in enumerate(plot.lines())
    ]
    return lines + x_axis(x_ticks, margin, plot.width, corner="└")


def x_axis(ticks: Mapping[int, str], margin: int, length: int, corner: str = "") -> list[Text]:
    """A ruler and its labels, of which those that would touch are left out."""
    axis = Canvas(margin + length, 2)
    axis.write(margin - len(corner), 0, corner + "─" * length, style.MUTED)
    for column, label in ticks.items():
        start = max(0, min(margin + column - len(label) // 2, axis.width - len(label)))
        if 0 <= column < length and axis.is_free(max(0, start - 1), 1, len(label) + bool(start)):
            axis.write(margin + column, 0, "┬", style.MUTED)
            axis.write(start, 1, label, style.MUTED)
    return axis.lines()


def round_steps(low: float, high: float, most: int, binary: bool = False) -> list[float]:
    """At most about `most` round values from `low` to `high`: multiples of 1, 2 or 5, or of a power of two."""
    least = (high - low) / max(1, most)
    if not 0 < least < math.inf:
        return [low]
    decade = 10.0 ** math.floor(math.log10(least))
    steps = [2.0 ** math.ceil(math.log2(least))] if binary else [decade * factor for factor in (1, 2, 5, 10)]
    step = next((step for step in steps if step >= least), least)
    first = math.ceil(low / step)
    return [value for index in range(first, first + most + 2) if (value := index * step) <= high]
