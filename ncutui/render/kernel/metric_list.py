"""What the `metrics` command prints: all that a launch stores, or the metrics of some groups."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...analysis.summary.rows import LaunchRow
from ...analysis.summary.summary import Summary
from ...metrics.derived import OUR_PREFIX, with_derived
from ...metrics.groups import GROUPS, missing
from ...model import MetricRef, Metrics
from .. import style
from ..documents import Record
from ..labels import launch_title
from ..page import Block, Cells, Grid, Heading, Prose
from ..records import METRIC_KEYS, identity
from ..replay_errors import scaled_metric
from ..text import shorten

GROUP_KEYS = (*METRIC_KEYS, "group", "label")
_NAME_WIDTH = 84
_VALUE_WIDTH = 16
_LONGEST_TEXT = 200
"""The members of a metric group run to 12,000 characters. JSON and CSV have them whole."""


def metrics_text(summary: Summary, row: LaunchRow) -> str:
    """Return a line for each metric, never wrapped, to suit grep. There are thousands, so they bypass the layout."""
    cells = _stored_cells(row)
    longest_name = max([len(name) for name, _, _ in cells], default=0)
    name_width = min(_NAME_WIDTH, longest_name)
    lines = [f"{name:<{name_width}}  {value:>{_VALUE_WIDTH}}  {unit}".rstrip() for name, value, unit in cells]
    return "\n".join([launch_title(summary, row), *lines])


def metrics_page(summary: Summary) -> Iterator[Block]:
    """Yield a table of each launch's metrics."""
    for row in summary.rows:
        yield Heading(launch_title(summary, row), 1)
        yield Grid(("Metric", "Value", "Unit"), _stored_cells(row), "lrl")


def group_records(summary: Summary, groups: Sequence[str]) -> Iterator[Record]:
    """Yield a record for each metric of these groups in each launch. One that is missing has no value."""
    for row in summary.rows:
        launch = identity(summary, row)
        metrics = with_derived(row.launch().metrics)
        for group in dict.fromkeys(groups):
            for ref in GROUPS[group].header:
                metric = metrics.get(ref.name) or missing(ref)
                yield {**launch, **metric._asdict(), "group": group, "label": ref.label}


def groups_page(summary: Summary, groups: Sequence[str]) -> Iterator[Block]:
    """Yield a table for each of these groups in each launch, and at the end how to collect what is missing."""
    is_any_missing = False
    for row in summary.rows:
        yield Heading(launch_title(summary, row), 1)
        metrics = with_derived(row.launch().metrics)
        for group in dict.fromkeys(groups):
            refs = GROUPS[group].header
            yield Heading(GROUPS[group].title, 2)
            yield Grid((), [_member_cells(ref, metrics) for ref in refs], "lrll")
            if any(ref.name not in metrics for ref in refs):
                is_any_missing = True
    if is_any_missing:
        yield Heading("Missing metrics", 2)
        yield Prose(f"Name them to ncu with --metrics. Those that begin with {OUR_PREFIX} then follow from the others.")


def _stored_cells(row: LaunchRow) -> list[tuple[str, str, str]]:
    """Return the name, value and unit of each of a launch's metrics."""
    cells = []
    for name, value, unit in sorted(row.launch().metrics.values()):
        if isinstance(value, str):
            value = shorten(value, _LONGEST_TEXT)
        cells.append((name, *scaled_metric(name, value, unit)))
    return cells


def _member_cells(ref: MetricRef, metrics: Metrics) -> Cells:
    metric = metrics.get(ref.name)
    if metric is None:
        return [ref.label, "missing", "", Text(ref.name, style.MUTED)]
    return [ref.label, *scaled_metric(*metric), Text(metric.name, style.MUTED)]
