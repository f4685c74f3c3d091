"""What the `metrics` command prints: all that a launch stores, or the metrics of some groups."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...analysis.summary.rows import LaunchRow
from ...analysis.summary.summary import Summary
from ...metrics.derived import with_derived
from ...metrics.groups import GROUPS, missing
from ...model import Metric
from .. import style
from ..documents import Record
from ..labels import launch_title
from ..numbers import scaled
from ..page import Block, Grid, Heading, Prose
from ..records import METRIC_KEYS, identity
from ..text import shorten

GROUP_KEYS = (*METRIC_KEYS, "group", "label")
_NAME_WIDTH = 84
_VALUE_WIDTH = 16
_LONGEST_TEXT = 200
"""The members of a metric group run to 12,000 characters. JSON and CSV have them whole."""


def metrics_text(summary: Summary, row: LaunchRow) -> str:
    """A line for each metric, never wrapped, to suit grep. There are thousands, so they bypass the layout."""
    cells = _stored_cells(row)
    width = min(_NAME_WIDTH, max([len(name) for name, _, _ in cells], default=0))
    lines = [f"{name:<{width}}  {value:>{_VALUE_WIDTH}}  {unit}".rstrip() for name, value, unit in cells]
    return "\n".join([launch_title(summary, row), *lines])


def metrics_page(summary: Summary) -> Iterator[Block]:
    for row in summary.rows:
        yield Heading(launch_title(summary, row), 1)
        yield Grid(("Metric", "Value", "Unit"), _stored_cells(row), "lrl")


def group_records(summary: Summary, groups: Sequence[str]) -> Iterator[Record]:
    for row in summary.rows:
        launch = identity(summary, row)
        for group, members in _grouped(row, groups):
            for label, metric, _ in members:
                yield launch | metric._asdict() | {"group": group, "label": label}


def groups_page(summary: Summary, groups: Sequence[str]) -> Iterator[Block]:
    any_missing = False
    for row in summary.rows:
        yield Heading(launch_title(summary, row), 1)
        for group, members in _grouped(row, groups):
            cells: list[list[str | Text]] = [
                [
                    label,
                    *(scaled(metric.value, metric.unit) if known else ("missing", "")),
                    Text(metric.name, style.MUTED),
                ]
                for label, metric, known in members
            ]
            any_missing |= not all(known for _, _, known in members)
            yield Heading(GROUPS[group].title, 2)
            yield Grid((), cells, "lrll")
    if any_missing:
        yield Heading("Missing metrics", 2)
        yield Prose("Name them to ncu with --metrics. Those that begin with ncutui__ then follow from the others.")


def _stored_cells(row: LaunchRow) -> list[tuple[str, str, str]]:
    metrics = row.launch().metrics
    return [
        (name, *scaled(shorten(value, _LONGEST_TEXT) if isinstance(value, str) else value, unit))
        for name, value, unit in sorted(metrics.values())
    ]


def _grouped(row: LaunchRow, groups: Sequence[str]) -> Iterator[tuple[str, list[tuple[str, Metric, bool]]]]:
    """Each group's labels and metrics, and whether each is known."""
    metrics = with_derived(row.launch().metrics)
    for group in dict.fromkeys(groups):
        refs = GROUPS[group].header
        yield group, [(ref.label, metrics.get(ref.name) or missing(ref), ref.name in metrics) for ref in refs]
