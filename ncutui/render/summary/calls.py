"""The call tree: where the time went, by Proton scope or NVTX range."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from ...analysis.kernel.arithmetic import ratio, share
from ...analysis.summary.calls import Call, call_tree, children_that_fit, folded, has_calls, walk
from ...analysis.summary.summary import Summary
from ...model import Contents, Report
from .. import style
from ..column_widths import GAP
from ..labels import report_title
from ..numbers import bar, brief, duration, percent
from ..page import Block, Drawing, Grid, Heading, Line, Page, Prose, ToLaunch, blank_line, note
from ..text import shorten

_NO_RANGES_IN_A_TRACE = "No launch here is inside a range. Mark phases with torch.profiler.record_function."
_NO_RANGES = (
    "No launch here is inside an NVTX range. Mark the program's phases with nvtxRangePush or "
    "torch.cuda.nvtx.range, and pass --nvtx to ncu."
)
_CYCLES_NOTE = "Cycles are added up over every warp that was recorded, so they compare scopes but are not a time."
_BAR_WIDTH = 10
_BAR_HEADER = ""

# The columns that give way first, each with the width that names keep before it is let in.
# Rates are what a scope was declared for, so they stay for as long as a name can be told.
_DROPPED_FIRST = {_BAR_HEADER: 28, "Self": 28, "Count": 28, "Share": 14}
_NARROWEST_NAME = 9


class _Node(NamedTuple):
    call: Call
    lasts: tuple[bool, ...]
    """Whether each of its ancestors, and it itself, is the last of its siblings."""

    @property
    def depth(self) -> int:
        return len(self.lasts)

    @property
    def name_width(self) -> int:
        """The width of its name with the guides before it."""
        return 2 * (self.depth - 1) + cell_len(self.call.name)


class _Column(NamedTuple):
    header: str
    cells: list[str]
    width: int


def calls_page(summary: Summary, *, most_children: int | None = None, most_rows: int | None = None) -> Page:
    """Return each report's tree, or why there is none. To keep to a limit, the shortest siblings share a row."""
    if not has_calls(summary):
        if summary.has(Contents.CALL_TREE):
            return [Heading("Call tree", 1), Prose("The profile is empty.")]
        if summary.steps:
            return [Heading("Ranges", 1), Prose(_NO_RANGES_IN_A_TRACE)]
        return [Heading("NVTX ranges", 1), Prose(_NO_RANGES)]
    page: Page = []
    for report in summary.reports:
        page.append(Heading(report_title(_title(report), report, summary), 1))
        root = call_tree(summary, report)
        if most_rows is not None:
            root = folded(root, children_that_fit(root, most_rows))
        if most_children is not None:
            root = folded(root, most_children)
        page.append(_tree(root, report))
        if report.time_unit == "cycle":
            page += [blank_line(), note(_CYCLES_NOTE)]
    return page


def _title(report: Report) -> str:
    if report.calls:
        return "Call tree"
    return "Ranges" if Contents.TIMELINE in report.contents else "NVTX ranges"


def _tree(root: Call, report: Report) -> Block:
    nodes = [_Node(call, lasts) for call, lasts in walk(root)]
    if not nodes:
        return Prose("No launch matches.")
    rows = [_figures(node.call, root, report) for node in nodes]
    columns = [_column(header, [row[header] for row in rows]) for header in rows[0]]
    columns = [column for column in columns if any(column.cells)]
    return Drawing(partial(_draw, nodes, columns), _as_grid(nodes, columns))


def _figures(call: Call, root: Call, report: Report) -> dict[str, str]:
    """Return a node's cells, by header."""
    if report.time_unit == "cycle":
        figures = {"Cycles": brief(call.inclusive), "Self": brief(call.exclusive)}
    else:
        figures = {"Total": duration(call.inclusive), "Self": duration(call.exclusive)}
    if call.exclusive is None:
        figures["Self"] = ""
    share_pct = share(call.inclusive, root.inclusive)
    figures["Share"] = percent(share_pct)
    figures[_BAR_HEADER] = bar(ratio(share_pct, 100), _BAR_WIDTH)
    figures["Count"] = f"{call.calls:,}" if call.calls else ""
    if report.time_unit != "cycle":
        figures["FLOP/s"] = _rate(call.per_second(call.flops), "FLOP/s")
        figures["Bytes/s"] = _rate(call.per_second(call.bytes), "byte/s")
    return figures


def _rate(rate: float | None, unit: str) -> str:
    return "" if rate is None else brief(rate, unit)


def _column(header: str, cells: list[str]) -> _Column:
    return _Column(header, cells, max(map(cell_len, [header, *cells])))


def _draw(nodes: Sequence[_Node], columns: Sequence[_Column], width: int) -> list[Line]:
    longest_name = max(node.name_width for node in nodes)
    columns = _columns_that_fit(columns, longest_name, width)
    wanted = max(longest_name, len("Name"))
    name_width = max(1, min(wanted, _room_for_names(columns, width)))

    def row(name: Text, cells: Sequence[str]) -> Text:
        name.truncate(name_width, overflow="ellipsis", pad=True)
        for column, cell in zip(columns, cells, strict=True):
            colour = style.ACCENT if column.header == _BAR_HEADER else None
            name.append(cell.rjust(column.width + GAP), colour)
        name.truncate(width)
        name.rstrip()
        return name

    lines = [Line(row(Text("Name", style.MUTED), [column.header for column in columns]))]
    for index, node in enumerate(nodes):
        text = row(_name(node, name_width), [column.cells[index] for column in columns])
        target = ToLaunch(node.call.row) if node.call.row else None
        lines.append(Line(text, target))
    return lines


def _columns_that_fit(columns: Sequence[_Column], longest_name: int, width: int) -> Sequence[_Column]:
    for header, name_width in _DROPPED_FIRST.items():
        if _room_for_names(columns, width) < min(longest_name, name_width):
            columns = [column for column in columns if column.header != header]
    while len(columns) > 1 and _room_for_names(columns, width) < min(longest_name, _NARROWEST_NAME):
        columns = columns[:-1]
    return columns


def _room_for_names(columns: Sequence[_Column], width: int) -> int:
    return width - sum(column.width + GAP for column in columns)


def _name(node: _Node, width: int) -> Text:
    guides = _guides(node, width // 2)
    label = shorten(node.call.name, width - len(guides))
    is_kernel = node.call.row is not None
    return Text.assemble((guides, style.MUTED), (label, "" if is_kernel else "bold"))


def _guides(node: _Node, limit: int) -> str:
    """Return the lines that lead to a node. Those of a deep one lose their start, so that its name still shows."""
    if node.depth == 1:
        return ""
    _, *ancestors_last, is_last = node.lasts
    guides = "".join("  " if last else "│ " for last in ancestors_last)
    guides += "└ " if is_last else "├ "
    if len(guides) <= limit:
        return guides
    kept = max(limit - 1, 2)
    return "…" + guides[-kept:]


def _as_grid(nodes: Sequence[_Node], columns: Sequence[_Column]) -> Grid:
    columns = [column for column in columns if column.header != _BAR_HEADER]
    rows = []
    for index, node in enumerate(nodes):
        rows.append([str(node.depth), node.call.name, *(column.cells[index] for column in columns)])
    headers = ["Depth", "Name", *(column.header for column in columns)]
    return Grid(headers, rows, "rl" + "r" * len(columns))
