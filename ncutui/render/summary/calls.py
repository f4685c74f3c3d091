"""The call tree: where the time went, by Proton scope or NVTX range."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.calls import Call, call_tree, has_calls, walk
from ...analysis.summary.summary import Summary
from ...model import Contents, Report
from .. import style
from ..column_widths import GAP
from ..labels import file_name
from ..numbers import bar, brief, duration, percent
from ..page import Drawing, Grid, Heading, Line, Page, Prose, ToLaunch
from ..text import shorten

_NO_RANGES = (
    "No launch here is inside an NVTX range. Mark the program's phases with nvtxRangePush or "
    "torch.cuda.nvtx.range, and pass --nvtx to ncu."
)
_CYCLES_NOTE = "Cycles are added up over every warp that was recorded, so they compare scopes but are not a time."
_NAME_WIDTH = 28
"""What names keep before a column of figures is let in."""
_BAR_WIDTH = 10
_DROPPED_FIRST = ("", "Self", "Count", "Share")

Node = tuple[Call, tuple[bool, ...]]


class _Column(NamedTuple):
    header: str
    cells: list[str]

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.header, *self.cells]))


def calls_page(summary: Summary) -> Page:
    if not has_calls(summary):
        has_tree = summary.has(Contents.CALL_TREE)
        title, reason = ("Call tree", "The profile is empty.") if has_tree else ("NVTX ranges", _NO_RANGES)
        return [Heading(title, 1), Prose(reason)]
    page: Page = []
    for report in summary.reports:
        title = "Call tree" if report.calls else "NVTX ranges"
        page.append(
            Heading(f"{title} of {file_name(report, summary.reports)}" if len(summary.reports) > 1 else title, 1)
        )
        root = call_tree(summary, report)
        if nodes := list(walk(root)):
            columns = _columns([call for call, _ in nodes], root.inclusive, report)
            page.append(Drawing(partial(_draw, nodes, columns), _as_grid(nodes, columns)))
        else:
            page.append(Prose("No launch matches."))
        if report.time_unit == "cycle":
            page += [Prose(""), Prose(Text(_CYCLES_NOTE, style.MUTED))]
    return page


def _columns(calls: Sequence[Call], whole: float | None, report: Report) -> list[_Column]:
    in_cycles = report.time_unit == "cycle"
    spell: Callable[[float | None], str] = brief if in_cycles else duration
    shares = [share(call.inclusive, whole) for call in calls]
    columns = [
        _Column("Cycles" if in_cycles else "Total", [spell(call.inclusive) for call in calls]),
        _Column("Self", ["" if call.exclusive is None else spell(call.exclusive) for call in calls]),
        _Column("Share", [*map(percent, shares)]),
        _Column("", [bar((part or 0) / 100, _BAR_WIDTH) for part in shares]),
        _Column("Count", [f"{call.calls:,}" if call.calls else "" for call in calls]),
    ]
    if not in_cycles:
        columns.append(_Column("FLOP/s", [_rate(call, call.flops, "FLOP/s") for call in calls]))
        columns.append(_Column("Bytes/s", [_rate(call, call.bytes, "byte/s") for call in calls]))
    return [column for column in columns if any(column.cells)]


def _rate(call: Call, amount: float | None, unit: str) -> str:
    rate = call.per_second(amount)
    return "" if rate is None else brief(rate, unit)


def _draw(nodes: Sequence[Node], columns: Sequence[_Column], width: int) -> list[Line]:
    longest = max(2 * len(lasts) - 2 + cell_len(call.name) for call, lasts in nodes)

    def room() -> int:
        return width - sum(column.width + GAP for column in columns)

    for header in _DROPPED_FIRST:
        # Rates are what a scope was declared for, so they stay for as long as a name can be told.
        if room() < min(longest, _NAME_WIDTH // 2 if header == "Share" else _NAME_WIDTH):
            columns = [column for column in columns if column.header != header]
    while room() < min(longest, _NAME_WIDTH // 3) and len(columns) > 1:
        columns = columns[:-1]
    name_width = max(1, min(max(longest, len("Name")), room()))
    widths = [column.width for column in columns]

    def line(name: Text, cells: Sequence[str]) -> Text:
        name.truncate(name_width, overflow="ellipsis", pad=True)
        for column, cell, cell_width in zip(columns, cells, widths, strict=True):
            name.append(cell.rjust(cell_width + GAP), None if column.header else style.ACCENT)
        name.truncate(width)
        name.rstrip()
        return name

    lines = [Line(line(Text("Name", style.MUTED), [column.header for column in columns]))]
    for index, (call, lasts) in enumerate(nodes):
        guides = _guides(lasts, name_width // 2)
        label = shorten(call.name, name_width - len(guides))
        name = Text.assemble((guides, style.MUTED), (label, "" if call.row else "bold"))
        lines.append(Line(line(name, [column.cells[index] for column in columns]), call.row and ToLaunch(call.row)))
    return lines


def _guides(lasts: tuple[bool, ...], limit: int) -> str:
    """The lines that lead to a node. Those of a deep one lose their start, so that its name still shows."""
    if len(lasts) == 1:
        return ""
    guides = "".join("  " if last else "│ " for last in lasts[1:-1]) + ("└ " if lasts[-1] else "├ ")
    return guides if len(guides) <= limit else "…" + guides[-max(limit - 1, 2) :]


def _as_grid(nodes: Sequence[Node], columns: Sequence[_Column]) -> Grid:
    columns = [column for column in columns if column.header]
    cells = [
        [str(len(lasts)), call.name, *(column.cells[index] for column in columns)]
        for index, (call, lasts) in enumerate(nodes)
    ]
    return Grid(("Depth", "Name", *(column.header for column in columns)), cells, "rl" + "r" * len(columns))
