"""Draws the memory chart from top to bottom, for a narrow pane. Each box is as wide as the chart."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from ....analysis.kernel.traffic import DRAM, KERNEL, L1, L2, PEER, SHARED, SYSTEM, Link
from ... import style
from ..canvas import Canvas
from .chart import Caption, Chart, Strokes

# Each unit, and the one beneath it.
_STEPS = [(SHARED, KERNEL), (KERNEL, L1), (L1, L2), (L2, DRAM), (SHARED, L2), (L2, SYSTEM), (L2, PEER)]
_STROKES = Strokes(busiest="┃", used="│", idle="┆")
_NAME_WIDTH = 12
_SPACING = 2


def draw_down(chart: Chart, width: int) -> list[Text]:
    lines: list[Text] = []
    last_unit = ""
    for upper, lower in _STEPS:
        between = chart.between((upper, lower)) or chart.between((lower, upper))
        if not between:
            continue
        if upper != last_unit:  # A side path starts a chain of its own.
            if lines:
                lines.append(Text())
            lines += _box(chart, upper, width)
        inward = [link for link in between if link.route.is_inward]
        outward = [link for link in between if not link.route.is_inward]
        for left, right in zip_longest(inward, outward):
            lines += _arrows(chart, left, right, upper, width)
        lines += _box(chart, lower, width)
        last_unit = lower
    return lines


def _box(chart: Chart, unit: str, width: int) -> list[Text]:
    """Return a box with the unit's name on the left, and its figures on the right in one row or two."""
    name, *figures = chart.unit_captions(unit)
    rows = [figures]
    if _NAME_WIDTH + _width_of(figures) >= width:
        rows = [figures[:2], figures[2:]]
    canvas = Canvas(width, len(rows) + 2)
    canvas.box(0, 0, width, canvas.height, style.MUTED)
    canvas.write(2, 1, *name)
    for row, captions in enumerate(rows, 1):
        column = width - _width_of(captions)
        for caption in captions:
            canvas.write(column, row, *caption)
            column += len(caption.text) + _SPACING
    return canvas.lines()


def _width_of(captions: Sequence[Caption]) -> int:
    return sum(len(caption.text) + _SPACING for caption in captions)


def _arrows(chart: Chart, left: Link | None, right: Link | None, upper: str, width: int) -> list[Text]:
    """Return two arrows side by side, each with its captions on its right."""
    room = width // 2 - 4
    columns = {link: column for link, column in ((left, 2), (right, width // 2 + 1)) if link}
    captions = {link: chart.link_captions(link, room, with_share=True) for link in columns}
    canvas = Canvas(width, max(map(len, captions.values())))
    for link, column in columns.items():
        shaft = chart.stroke(link, _STROKES) * (canvas.height - 1)
        destination = link.route.near if link.route.is_inward else link.route.far
        arrow = f"▲{shaft}" if destination == upper else f"{shaft}▼"
        for row, stroke in enumerate(arrow):
            canvas.write(column, row, stroke, chart.arrow_style(link))
        for row, caption in enumerate(captions[link]):
            canvas.write(column + 2, row, *caption)
    return canvas.lines()
