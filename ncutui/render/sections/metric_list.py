"""Metrics as a list, one a row."""

from collections.abc import Sequence

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.readings import Reading
from .. import style
from ..numbers import number
from ..page import Cells, Grid, Page, blank_line
from ..replay_errors import scaled_metric
from .cells import baseline_columns, change, figure, is_shown_with_value, target

_MOST_INSTANCES = 12


def metric_list(readings: Sequence[Reading], baselines: Baselines[Sequence[Reading]]) -> Page:
    """Return each reading's value and unit, or with baselines, every value and the change."""
    if not readings:
        return []
    targets = [target(row) for row in readings]
    if not baselines:
        return [Grid((), [_plain_row(row) for row in readings], "lrl", targets), *_instances_table(readings)]
    before = baselines.map(lambda old_readings: {row.name: row for row in old_readings})
    columns: dict[str, Cells] = {
        "Metric": [_label_with_unit(row) for row in readings],
        "Value": [figure(row) for row in readings],
    }
    columns |= baseline_columns(
        before,
        values=lambda old: [figure(old.get(row.name)) for row in readings],
        changes=lambda old: [change(old.get(row.name), row) for row in readings],
    )
    rows = list(zip(*columns.values(), strict=True))
    return [Grid(list(columns), rows, "l".ljust(len(columns), "r"), targets), *_instances_table(readings)]


def _plain_row(row: Reading) -> Cells:
    digits, unit = scaled_metric(row.name, row.value, row.unit)
    if not row.collected:
        unit = "not collected"
    return [row.label, digits, style.muted(unit.replace("register/", "reg/"))]


def _label_with_unit(row: Reading) -> Text:
    label = Text(row.label)
    if not row.collected:
        label.append(" (not collected)", style.MUTED)
    elif row.unit.lower() not in row.label.lower() and not is_shown_with_value(row.unit):
        label.append(f" ({row.unit})", style.MUTED)
    return label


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
