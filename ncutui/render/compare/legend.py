"""Which launch each baseline's letter stands for."""

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.compare.comparison import Comparison
from ...analysis.summary.rows import LaunchRow
from .. import style
from ..labels import file_name
from ..page import Cells, Grid, Heading, Page


def baselines_legend(comparison: Comparison, baselines: Baselines[LaunchRow]) -> Page:
    """Return a row for each baseline, or nothing where they need no letters."""
    if not baselines.are_lettered:
        return []
    rows: list[Cells] = [
        [Text(letter, style.ACCENT), _launch_name(comparison, row)] for letter, row in baselines.by_letter.items()
    ]
    return [Heading("Baselines"), Grid((), rows, "ll")]


def baseline_name(comparison: Comparison, letter: str, row: LaunchRow) -> str:
    """Return `B, gemm_tiled #3`."""
    if not comparison.has_steps:
        return _launch_name(comparison, row)
    return f"{letter}, {_launch_name(comparison, row)}"


def _launch_name(comparison: Comparison, row: LaunchRow) -> str:
    """Return `gemm #3`, with its report where the baselines are not all from one."""
    name = f"{comparison.kernel_name(row)} #{row.id}"
    reports = {report for run in comparison.runs for report in run.reports}
    reports.update(pinned.report for pinned in comparison.pinned)
    if len(reports) == 1:
        return name
    return f"{name} in {file_name(row.report, list(reports))}"
