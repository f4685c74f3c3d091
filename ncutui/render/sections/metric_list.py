"""Metrics as a list, one a row."""

from collections.abc import Sequence

from rich.text import Text

from ...analysis.kernel.readings import Reading
from .. import style
from ..numbers import number
from ..page import Cells, Grid, Page, blank_line
from ..replay_errors import scaled_metric
from .cells import change, figure, is_shown_with_value, target

_MOST_INSTANCES = 12


def metric_list(readings: Sequence[Reading], baseline: Sequence[Reading] | None = None) -> Page:
    """Return each reading's value and unit, or with a baseline, both values and the change."""
    if not readings:
        return []
    targets = [target(row) for row in readings]
    if baseline is None:
        grid = Grid((), [_plain_row(row) for row in readings], "lrl", targets)
    else:
        before = {row.name: row for row in baseline}
        rows = [_compared_row(row, before.get(row.name)) for row in readings]
        grid = Grid(("Metric", "Value", "Baseline", "Change"), rows, "lrrr", targets)
    return [grid, *_instances_table(readings)]


def _plain_row(row: Reading) -> Cells:
    digits, unit = scaled_metric(row.name, row.value, row.unit)
    if not row.collected:
        unit = "not collected"
    return [row.label, digits, style.muted(unit.replace("register/", "reg/"))]


def _compared_row(row: Reading, before: Reading | None) -> Cells:
    label = Text(row.label)
    if not row.collected:
        label.append(" (not collected)", style.MUTED)
    elif row.unit.lower() not in row.label.lower() and not is_shown_with_value(row.unit):
        label.append(f" ({row.unit})", style.MUTED)
    return [label, figure(row), style.muted(figure(before)), change(before, row)]


def _instances_table(readings: Sequence[Reading]) -> Page:
    """Return what each total is made of, such as each kernel of a range."""
    split = [row for row in readings if _has_telling_instances(row)]
    if not split:
        return []
    rows = [[row.label, _listed_instances(row)] for row in split]
    return [blank_line(), Grid(("Metric", "Instances"), rows, "ll", [target(row) for row in split])]


def _has_telling_instances(row: Reading) -> bool:
    if row.value is None:
        return bool(row.parts.values)
    return len(row.parts.values) > 1


def _listed_instances(row: Reading) -> str:
    values = row.parts.values
    listed = "; ".join(map(number, values[:_MOST_INSTANCES]))
    if len(values) > _MOST_INSTANCES:
        listed += f"; and {len(values) - _MOST_INSTANCES:,} more"
    return listed
