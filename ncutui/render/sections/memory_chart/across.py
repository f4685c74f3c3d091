"""Draws the memory chart from left to right. Units stand in four columns, and links in up to three bands."""

from typing import NamedTuple

from rich.text import Text

from ....analysis.kernel.traffic import DRAM, KERNEL, L1, L2, PEER, SHARED, SYSTEM, Link
from ... import style
from ..canvas import Canvas
from .chart import Chart, Hop, Strokes, share_of_peak

_COLUMNS = {KERNEL: 0, L1: 1, SHARED: 1, L2: 2, DRAM: 3, SYSTEM: 3, PEER: 3}
_BANDS = (
    [(KERNEL, L1), (L1, L2), (L2, DRAM)],
    [(KERNEL, SHARED), (SHARED, L2), (L2, SYSTEM)],
    [(L2, PEER)],
)
_STROKES = Strokes(busiest="━", used="─", idle="┄")
_LONGEST_ARROW = 26
_NARROWEST_KERNEL_BOX = 8


class _Column(NamedTuple):
    left: int
    width: int

    @property
    def right(self) -> int:
        return self.left + self.width


class _Band(NamedTuple):
    hops: list[Hop]
    top: int
    height: int
    rows_per_link: int

    @property
    def bottom(self) -> int:
        return self.top + self.height


def draw_across(chart: Chart, width: int) -> list[Text]:
    box_width = 11 if width < 100 else 13
    arrow_length = min(_LONGEST_ARROW, (width - 3 * box_width - _NARROWEST_KERNEL_BOX) // 3)
    columns = _columns(width, box_width, arrow_length)
    bands = _bands(chart, arrow_length)
    canvas = Canvas(columns[-1].right, bands[-1].bottom)

    for unit, column in _COLUMNS.items():
        spanned = [band for band in bands if any(unit in hop for hop in band.hops)]
        if spanned:
            _draw_box(canvas, chart, unit, columns[column], spanned[0].top, spanned[-1].bottom)

    for band in bands:
        for near, far in band.hops:
            gap = _Column(columns[_COLUMNS[far]].left - arrow_length, arrow_length)
            between = chart.between((near, far))
            spare_rows = band.height - 1 - band.rows_per_link * len(between)
            first_row = band.top + 1 + spare_rows // 2
            for index, link in enumerate(between):
                _draw_arrow(canvas, chart, link, gap, first_row + index * band.rows_per_link)
    return canvas.lines()


def _columns(width: int, box_width: int, arrow_length: int) -> list[_Column]:
    """Return where the boxes stand. The kernel's has only a name in it, so it takes what width is left."""
    columns = [_Column(0, min(box_width, width - 3 * (box_width + arrow_length)))]
    for _ in range(3):
        columns.append(_Column(columns[-1].right + arrow_length, box_width))
    return columns


def _bands(chart: Chart, arrow_length: int) -> list[_Band]:
    """Return the bands that have links, each high enough for its links and for the captions of its units."""
    bands = []
    top = 0
    for all_hops in _BANDS:
        hops = [hop for hop in all_hops if chart.between(hop)]
        if not hops:
            continue
        links = [link for hop in hops for link in chart.between(hop)]
        rows_per_link = 2 + max(len(chart.link_captions(link, arrow_length - 2)) for link in links)
        for_links = rows_per_link * max(len(chart.between(hop)) for hop in hops)
        for_units = max(len(chart.unit_captions(unit)) for hop in hops for unit in hop)
        bands.append(_Band(hops, top, max(for_links, for_units) + 1, rows_per_link))
        top = bands[-1].bottom
    return bands


def _draw_box(canvas: Canvas, chart: Chart, unit: str, column: _Column, top: int, bottom: int) -> None:
    height = bottom - top
    canvas.box(column.left, top, column.width, height, style.MUTED)
    captions = chart.unit_captions(unit)
    first_row = top + max(1, (height - len(captions)) // 2)
    for row, caption in enumerate(captions, first_row):
        canvas.centre(column.left, column.width, row, *caption)


def _draw_arrow(canvas: Canvas, chart: Chart, link: Link, gap: _Column, top: int) -> None:
    """Draw a link's name, beneath it its arrow, and beneath that its figures."""
    name, *figures = chart.link_captions(link, gap.width - 2)
    canvas.centre(gap.left, gap.width, top, *name)

    share = share_of_peak(link)
    label = f" {share} " if share else ""
    shaft = label.center(gap.width - 1, chart.stroke(link, _STROKES))
    arrow = f"◀{shaft}" if link.route.is_inward else f"{shaft}▶"
    canvas.write(gap.left, top + 1, arrow, chart.arrow_style(link))

    for row, caption in enumerate(figures, top + 2):
        canvas.centre(gap.left, gap.width, row, *caption)
