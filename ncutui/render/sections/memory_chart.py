"""The memory chart: units as boxes and links as arrows, left to right or, in a narrow pane, top to bottom."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from rich.text import Text

from ...model import Launch, MetricRef
from .. import style
from ..layout import lay_out
from ..numbers import brief, number
from ..page import Drawing, Grid, Heading, Line, Page, Prose
from .canvas import Canvas
from .readings import read
from .tables import metric_list, note
from .traffic import DRAM, KERNEL, L1, L2, PEER, SHARED, SYSTEM, Link, Unit, links, units

Hop = tuple[str, str]
Caption = tuple[str, str]
"""Text and its style."""

_COLUMNS = {KERNEL: 0, L1: 1, SHARED: 1, L2: 2, DRAM: 3, SYSTEM: 3, PEER: 3}
_BANDS = ([(KERNEL, L1), (L1, L2), (L2, DRAM)], [(KERNEL, SHARED), (SHARED, L2), (L2, SYSTEM)], [(L2, PEER)])
_DOWNWARDS = [(SHARED, KERNEL), (KERNEL, L1), (L1, L2), (L2, DRAM), (SHARED, L2), (L2, SYSTEM), (L2, PEER)]
_BUSIEST = f"bold {style.ATTENTION}"
_ACROSS_FROM, _DOWN_FROM = 78, 36
_OTHER_PATHS = [
    MetricRef(name, label, optional=True)
    for label, name in (
        ("L1 to shared, async copies", "l1tex__t_bytes_pipe_lsu_mem_global_op_ldgsts_cache_access.sum"),
        (
            "L1 to shared, async copies",
            "sm__sass_l1tex_data_bytes_write_pipe_lsu_mem_shared_op_ldgsts_cache_access.sum",
        ),
        ("Read from other SMs' shared", "l1tex__m_xbar2l1tex_read_bytes_mem_dshared.sum"),
        ("Written to other SMs' shared", "l1tex__m_l1tex2xbar_write_bytes_mem_dshared.sum"),
        ("Between L2 partitions", "lts__t_sectors_srcunit_ltcfabric.sum"),
        ("Into L2 compression", "lts__gcomp_input_sectors.sum"),
        ("Into L2 compression", "lrc__ilc_input_sectors.sum"),
        ("Indexed constant loads", "idc__requests.sum"),
        ("Constant fetches", "gcc__cache_requests_type_constant.sum"),
        ("Instruction fetches", "gcc__cache_requests_type_instruction.sum"),
    )
]


def memory_chart(launch: Launch, baseline: Launch | None) -> Page:
    before = {link.identity: link for link in links(baseline)} if baseline else {}
    now = links(launch)
    if all(link.amount is None for link in now):
        return []
    present = {link.identity for link in now}
    now += [link._replace(amount=0, of_peak=0, per_second=0) for key, link in before.items() if key not in present]
    shown = [link for link in now if link.essential or link.amount or before.get(link.identity, link).amount]
    busiest = max((link for link in shown if (link.of_peak or 0) > 0), key=lambda link: link.of_peak or 0, default=None)
    chart = _Chart(shown, before, units(launch), units(baseline) if baseline else {}, busiest)
    page: Page = [Drawing(chart.draw, chart.table())]
    if busiest:
        verdict = f"{busiest.route} ({busiest.name.lower()}), at {_percent(busiest.of_peak)} of its peak."
        page.append(Prose(Text.assemble(("Busiest link: ", _BUSIEST), verdict)))
    page.append(note("Arrows follow the data. A percentage on one is its share of that link's peak."))
    old_paths = read(baseline, _OTHER_PATHS) if baseline else None
    used = {path.name for path in old_paths or () if path.value}
    if paths := [path for path in read(launch, _OTHER_PATHS) if path.value or path.name in used]:
        page += [Heading("Other paths"), *metric_list(paths, old_paths)]
    return page


class _Chart(NamedTuple):
    links: Sequence[Link]
    old_links: Mapping[tuple[str, str, str], Link]
    units: Mapping[str, Unit]
    old_units: Mapping[str, Unit]
    busiest: Link | None

    def table(self) -> Grid:
        rows = [
            [f"{link.route}: {link.name}", number(link.amount), link.unit, number(link.of_peak)]
            + [number(self.old_links.get(link.identity, link._replace(amount=0)).amount)] * bool(self.old_links)
            for link in self.links
        ]
        headers = ["Link", "Amount", "Unit", "% of peak"] + ["Baseline"] * bool(self.old_links)
        return Grid(headers, rows, "lrlrr"[: len(headers)])

    def draw(self, width: int) -> list[Line]:
        captions = [text for link in self.links for text, _ in self._captions(link)]
        facts = [text for name in _COLUMNS for text, _ in self._facts(name)]
        if width < _DOWN_FROM or max(map(len, captions)) > 13 or max(map(len, facts)) > 9:
            return lay_out([self.table()], width)
        canvases = [self._across(width)] if width >= _ACROSS_FROM else self._down(min(width, 56))
        return [Line(line) for canvas in canvases for line in canvas.lines()]

    def _across(self, width: int) -> Canvas:
        box = 11 if width < 100 else 13
        gap = min(26, (width - 3 * box - 8) // 3)
        widths = [min(box, width - 3 * box - 3 * gap), box, box, box]
        lefts = list(accumulate([size + gap for size in widths], initial=0))
        bands = [hops for band in _BANDS if (hops := [hop for hop in band if self._between(hop)])]
        pitches = [
            2 + max(len(self._captions(link, gap - 2)) for hop in band for link in self._between(hop)) for band in bands
        ]
        heights = [
            max(max(pitch * len(self._between(hop)), *(len(self._facts(name)) for name in hop)) for hop in band) + 1
            for band, pitch in zip(bands, pitches, strict=True)
        ]
        tops = list(accumulate(heights, initial=0))
        canvas = Canvas(lefts[4] - gap, tops[-1])
        for name, column in _COLUMNS.items():
            if spanned := [index for index, band in enumerate(bands) if any(name in hop for hop in band)]:
                top, height = tops[spanned[0]], tops[spanned[-1] + 1] - tops[spanned[0]]
                canvas.box(lefts[column], top, widths[column], height, style.MUTED)
                facts = self._facts(name)
                for row, fact in enumerate(facts, top + max(1, (height - len(facts)) // 2)):
                    canvas.centre(lefts[column], widths[column], row, *fact)
        for band, top, height, pitch in zip(bands, tops, heights, pitches, strict=False):
            for hop in band:
                between = self._between(hop)
                first = top + 1 + (height - 1 - pitch * len(between)) // 2
                for index, link in enumerate(between):
                    self._arrow_across(canvas, link, lefts[_COLUMNS[hop[1]]] - gap, first + index * pitch, gap)
        return canvas

    def _arrow_across(self, canvas: Canvas, link: Link, left: int, top: int, length: int) -> None:
        name, *figures = self._captions(link, length - 2)
        stroke, ink = "━" if link is self.busiest else "─" if link.amount else "┄", self._ink(link)
        share = f" {_percent(link.of_peak)} " if link.amount and link.of_peak is not None else ""
        shaft = share.center(length - 1, stroke)
        canvas.centre(left, length, top, *name)
        canvas.write(left, top + 1, f"◀{shaft}" if link.inward else f"{shaft}▶", ink)
        for row, caption in enumerate(figures, top + 2):
            canvas.centre(left, length, row, *caption)

    def _down(self, width: int) -> list[Canvas]:
        canvases, last = [], ""
        for upper, lower in _DOWNWARDS:
            between = self._between((upper, lower)) or self._between((lower, upper))
            if not between:
                continue
            if upper != last:  # A side path starts a chain of its own.
                canvases += [Canvas(width, bool(last)), self._wide_box(upper, width)]
            inward, outward = ([link for link in between if link.inward == side] for side in (True, False))
            for pair in zip_longest(inward, outward):
                canvases.append(self._arrows_down(pair, upper, width))
            canvases.append(self._wide_box(lower, width))
            last = lower
        return canvases

    def _wide_box(self, name: str, width: int) -> Canvas:
        title, *facts = self._facts(name)
        rows = [facts] if sum(len(text) + 2 for text, _ in facts) + 12 < width else [facts[:2], facts[2:]]
        canvas = Canvas(width, len(rows) + 2)
        canvas.box(0, 0, width, canvas.height, style.MUTED)
        canvas.write(2, 1, *title)
        for row, captions in enumerate(rows, 1):
            column = width - sum(len(text) + 2 for text, _ in captions)
            for text, ink in captions:
                canvas.write(column, row, text, ink)
                column += len(text) + 2
        return canvas

    def _arrows_down(self, pair: Sequence[Link | None], upper: str, width: int) -> Canvas:
        room = width // 2 - 4
        texts = {link: self._captions(link, room, with_share=True) for link in pair if link}
        canvas = Canvas(width, max(map(len, texts.values())))
        for link, left in zip(pair, (2, width // 2 + 1), strict=True):
            if link:
                shaft = ("┃" if link is self.busiest else "│" if link.amount else "┆") * (canvas.height - 1)
                rises = link.inward == (link.near == upper)
                for row, stroke in enumerate(f"▲{shaft}" if rises else f"{shaft}▼"):
                    canvas.write(left, row, stroke, self._ink(link))
                for row, caption in enumerate(texts[link]):
                    canvas.write(left + 2, row, *caption)
        return canvas

    def _between(self, hop: Hop) -> list[Link]:
        return [link for link in self.links if (link.near, link.far) == hop]

    def _ink(self, link: Link) -> str:
        return _BUSIEST if link is self.busiest else style.ACCENT if link.amount else style.MUTED

    def _captions(self, link: Link, room: int = 0, with_share: bool = False) -> list[Caption]:
        """Its name, then its figures, sharing a line where `room` allows."""
        ink = _BUSIEST if link is self.busiest else "" if link.amount else style.MUTED
        share = _percent(link.of_peak) if with_share and link.amount and link.of_peak is not None else ""
        rate = brief(link.per_second, "byte/s") if link.per_second else ""
        texts = [*_joined(link.name, share, room), *_joined(_amount(link), rate, room)]
        captions = [(text, ink) for text in texts]
        if self.old_links:
            captions.append((f"was {_amount(self.old_links.get(link.identity, link._replace(amount=0)))}", style.MUTED))
        return captions

    def _facts(self, name: str) -> list[Caption]:
        facts = [(name, style.HEADING)]
        now, old = self.units.get(name, Unit()), self.old_units.get(name, Unit())
        for label, value, before in zip(("hit", "busy"), now, old, strict=True):
            if value is not None:
                facts.append((f"{label} {_percent(value)}", ""))
                facts += [(f"was {_percent(before)}", style.MUTED)] * (before is not None)
        return facts


def _joined(first: str, second: str, room: int) -> list[str]:
    both = f"{first} · {second}"
    return [first] if not second else [both] if len(both) <= room else [first, second]


def _amount(link: Link) -> str:
    if link.unit == "byte":
        return brief(link.amount, "byte") if link.amount is None or abs(link.amount) >= 100 else f"{link.amount:.0f} B"
    return f"{brief(link.amount)} {link.unit}"


def _percent(value: float | None) -> str:
    return "<1%" if value and 0 < value < 0.5 else f"{value or 0:.0f}%"
