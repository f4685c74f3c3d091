"""The answer to "what do I fix?": kernels by time, and the fixes that would save most."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from ...analysis.summary.fixes import Fix, best_fixes
from ...analysis.summary.rows import KernelRow, LaunchRow
from ...analysis.summary.summary import Summary
from .. import style
from ..labels import headline, launch_label, launch_shape
from ..layout import GAP, lay_out, shorten
from ..numbers import UNKNOWN, duration, percent, share
from ..page import Drawing, Grid, Heading, Line, Page, Prose, ToLaunch

# Or a kernel with no fix would pass for a healthy one.
MORE_TO_COLLECT = Text("Some rules lacked metrics; with ncu --set full they may find more.", style.MUTED)
_FIGURE_HEADERS = ("Time", "Share", "Est.", "Likely", "Compute", "Memory", "Verdict")


def kernels_page(summary: Summary) -> Page:
    kernels, total = summary.kernels, summary.total_ns
    cells = [[kernel.kernel, f"{kernel.launches:,}", *_figures(kernel, total)] for kernel in kernels]
    page: Page = [Heading(headline(summary), 1), _table(("Kernel", "Launches"), "lr", cells)]
    if fixes := best_fixes(kernels):
        page += [Heading("Fixes that save most time"), fixes_grid(fixes)]
    return [*page, Prose(""), Prose(MORE_TO_COLLECT)] if any(row.lacks_metrics for row in summary.rows) else page


def launches_page(summary: Summary) -> Page:
    total = summary.total_ns
    cells = [
        [launch_label(summary, row), summary.names[row.full_name], launch_shape(row), *_figures(row, total)]
        for row in summary.rows
    ]
    return [Heading(headline(summary), 1), _table(("ID", "Kernel", "Shape"), "rlr", cells)]


def fixes_grid(fixes: Sequence[Fix]) -> Grid:
    cells: list[list[str | Text]] = [
        [Text(f"saves {duration(fix.saved_ns)}", style.GOOD), percent(fix.likely_gain_pct, 0), fix.kernel, fix.title]
        for fix in fixes
    ]
    return Grid((), cells, "rrll", [ToLaunch(fix.best) for fix in fixes], names=2)


def fixes_in_brief(fixes: Sequence[Fix]) -> Drawing:
    """A line each, whatever the width."""

    def draw(width: int) -> list[Line]:
        room = width - len("saves 1.00 ms  100%") - 2 * GAP
        title_width = min(max(cell_len(fix.title) for fix in fixes), room * 2 // 3)
        cut = [
            fix._replace(kernel=shorten(fix.kernel, room - title_width), title=shorten(fix.title, title_width))
            for fix in fixes
        ]
        return lay_out([fixes_grid(cut)], width)

    return Drawing(draw, fixes_grid(fixes))


def _table(first_headers: Sequence[str], first_align: str, cells: Sequence[Sequence[str]]) -> Grid:
    """Without the columns that say nothing, as most do for a Proton profile."""
    headers, align = (*first_headers, *_FIGURE_HEADERS), first_align + "rrrrrrl"
    kept = [at for at in range(len(headers)) if not cells or any(row[at] not in ("", UNKNOWN) for row in cells)]
    return Grid(
        [headers[at] for at in kept],
        [[row[at] for at in kept] for row in cells],
        "".join(align[at] for at in kept),
        names=headers.index("Kernel"),
    )


def _figures(row: KernelRow | LaunchRow, total: float | None) -> list[str]:
    return [
        duration(row.duration_ns),
        percent(share(row.duration_ns, total)),
        percent(row.speedup_pct),
        percent(row.likely_gain_pct, 0),
        percent(row.compute_pct, 0),
        percent(row.memory_pct, 0),
        row.verdict,
    ]
