"""The answer to "what do I fix?": kernels by time, and the fixes that would save most."""

from collections.abc import Sequence
from functools import partial

from rich.cells import cell_len
from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.fixes import Fix, best_fixes
from ...analysis.summary.groups import range_rows
from ...analysis.summary.rows import KernelRow, LaunchRow
from ...analysis.summary.summary import Summary
from .. import style
from ..column_widths import GAP
from ..labels import headline, launch_label, launch_shape
from ..layout import lay_out
from ..numbers import UNKNOWN, duration, likely_gain, percent
from ..page import Cells, Drawing, Grid, Heading, Line, Page, Prose, ToLaunch, blank_line, note
from ..text import shorten
from .step import fixes_title, verdict_page

MORE_TO_COLLECT = Text("Some rules lacked metrics; with ncu --set full they may find more.", style.MUTED)
"""Without this note, a kernel with no fix would pass for a healthy one."""

# The header and alignment of each column.
_FIGURE_COLUMNS = {"Time": "r", "Share": "r", "Est.": "r", "Likely": "r", "Compute": "r", "Memory": "r", "Verdict": "l"}
_RATE_COLUMNS = {"GB/s": "r", "TFLOP/s": "r"}
_KERNEL_COLUMNS = {"Kernel": "l", "Operator": "l", "Launches": "r", **_FIGURE_COLUMNS, **_RATE_COLUMNS}
_LAUNCH_COLUMNS = {"ID": "r", "Kernel": "l", "Operator": "l", "Shape": "r", **_FIGURE_COLUMNS, **_RATE_COLUMNS}
_GROUP_COLUMNS = {"Launches": "r", "Time": "r", "Share": "r", "Likely": "r", **_RATE_COLUMNS}

_NO_OPERATORS = (
    "No launch here names its operator. Open a torch.profiler trace, or run the step inside "
    "torch.autograd.profiler.emit_nvtx(record_shapes=True) and pass --nvtx to ncu."
)

_FIX_FIGURES_WIDTH = len("saves 1.00 ms  100%")


def kernels_page(summary: Summary) -> Page:
    """Return the table of kernels, followed by the best fixes."""
    rows = [
        [kernel.kernel, _operator(kernel), f"{kernel.launches:,}", *_figures(summary, kernel)]
        for kernel in summary.kernels
    ]
    page: Page = [Heading(headline(summary), 1), *verdict_page(summary), _table(_KERNEL_COLUMNS, rows)]
    if fixes := best_fixes(summary.kernels):
        page += [Heading(fixes_title(summary)), fixes_grid(fixes)]
    if any(row.lacks_metrics for row in summary.rows):
        page += [blank_line(), Prose(MORE_TO_COLLECT)]
    return page


def launches_page(summary: Summary) -> Page:
    """Return the table of launches."""
    rows = []
    for row in summary.rows:
        kernel = summary.names[row.full_name]
        rows.append([launch_label(summary, row), kernel, _operator(row), launch_shape(row), *_figures(summary, row)])
    return [Heading(headline(summary), 1), _table(_LAUNCH_COLUMNS, rows)]


def operators_page(summary: Summary) -> Page:
    """Return the table of operators."""
    rows = [[group.kernel, group.owner, *_group_figures(summary, group)] for group in summary.operators]
    columns = {"Operator": "l", "Owner": "l", **_GROUP_COLUMNS}
    page: Page = [Heading(headline(summary), 1), *verdict_page(summary), _table(columns, rows, names="Operator")]
    if not summary.has_operators:
        page += [blank_line(), note(_NO_OPERATORS)]
    return page


def ranges_page(summary: Summary) -> Page:
    """Return the table of ranges."""
    rows = [[group.kernel, *_group_figures(summary, group)] for group in range_rows(summary.rows)]
    return [Heading(headline(summary), 1), _table({"Range": "l", **_GROUP_COLUMNS}, rows, names="Range")]


def rate(value: float | None) -> str:
    """Return a figure for a column of GB/s or TFLOP/s."""
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def fixes_grid(fixes: Sequence[Fix]) -> Grid:
    """Return a row for each fix, leading to the launch where it saves most."""
    rows: list[Cells] = []
    for fix in fixes:
        saving = Text(f"saves {duration(fix.saved_ns)}", style.GOOD)
        rows.append([saving, percent(fix.likely_gain_pct, 0), fix.kernel, fix.title])
    targets = [ToLaunch(fix.best) for fix in fixes]
    return Grid((), rows, "rrll", targets, names=2)


def fixes_in_brief(fixes: Sequence[Fix]) -> Drawing:
    """Return the fixes on one line each, whatever the width."""
    return Drawing(partial(_draw_shortened, fixes), fixes_grid(fixes))


def _draw_shortened(fixes: Sequence[Fix], width: int) -> list[Line]:
    room = width - _FIX_FIGURES_WIDTH - 2 * GAP
    longest_title = max(cell_len(fix.title) for fix in fixes)
    longest_kernel = max(cell_len(fix.kernel) for fix in fixes)
    title_width = min(longest_title, max(room * 2 // 3, room - longest_kernel))
    kernel_width = room - title_width
    shortened = [
        fix._replace(kernel=shorten(fix.kernel, kernel_width), title=shorten(fix.title, title_width)) for fix in fixes
    ]
    return lay_out([fixes_grid(shortened)], width)


def _operator(row: KernelRow | LaunchRow) -> str:
    """Return a row's operator, unless that only repeats its name, as Inductor's do."""
    return "" if row.operator == row.full_name else row.operator


def _figures(summary: Summary, row: KernelRow | LaunchRow) -> list[str]:
    return [
        duration(row.duration_ns),
        percent(share(row.duration_ns, summary.total_ns)),
        percent(row.speedup_pct),
        likely_gain(row.likely_gain_pct, row.likely_range_pct),
        percent(row.compute_pct, 0),
        percent(row.memory_pct, 0),
        row.verdict,
        # Where there are counters, their shares of the peak say more in less room.
        *(_rates(row) if row.memory_pct is None else ["", ""]),
    ]


def _group_figures(summary: Summary, group: KernelRow) -> list[str]:
    return [
        f"{group.launches:,}",
        duration(group.duration_ns),
        percent(share(group.duration_ns, summary.total_ns)),
        likely_gain(group.likely_gain_pct, group.likely_range_pct),
        *_rates(group),
    ]


def _rates(row: KernelRow | LaunchRow) -> list[str]:
    return [rate(row.gb_per_s), rate(row.tflop_per_s)]


def _table(columns: dict[str, str], rows: Sequence[Sequence[str]], names: str = "Kernel") -> Grid:
    """Return the table without the columns that say nothing, as most do for a Proton profile."""
    headers = list(columns)
    kept = [
        index for index in range(len(headers)) if not rows or headers[index] == names or _says_something(rows, index)
    ]
    return Grid(
        headers=[headers[index] for index in kept],
        rows=[[row[index] for index in kept] for row in rows],
        align="".join(columns[headers[index]] for index in kept),
        names=kept.index(headers.index(names)),
    )


def _says_something(rows: Sequence[Sequence[str]], column: int) -> bool:
    return any(row[column] not in ("", UNKNOWN) for row in rows)
