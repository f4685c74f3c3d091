"""One reading as it appears in a table or beside a bar."""

from collections.abc import Callable
from typing import TypeVar

from rich.text import Text

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.readings import BLANK, Reading
from ...metrics.catalogue.naming import is_per_second
from .. import style
from ..change import change_text
from ..numbers import UNKNOWN, scaled
from ..page import Cells, ToMetric

Item = TypeVar("Item")


def figure(cell: Reading | None) -> str:
    """Return the value, with its unit if that tells something: `80.17%`, `296.22 µs`, `524,288`."""
    if cell is None:
        return UNKNOWN
    base_unit = cell.unit
    if not base_unit and is_per_second(cell.name):
        base_unit = "/s"
    digits, unit = scaled(cell.value, base_unit)
    if cell.number is None or not is_shown_with_value(base_unit):
        return digits
    if unit == "%":
        return f"{digits}%"
    return f"{digits} {unit}"


def is_shown_with_value(unit: str) -> bool:
    """Return whether a unit is a percentage, or one that changes with the size of the value."""
    _, of_one = scaled(1, unit)
    _, of_thousand = scaled(1000, unit)
    return unit == "%" or of_one != of_thousand


def change(before: Reading | None, after: Reading) -> Text:
    """Return how a reading changed, or nothing where there is none to compare with."""
    if before is None or after.value == BLANK.value:
        return Text()
    return change_text(after.name, before.value, after.value)


def baseline_columns(
    baselines: Baselines[Item], values: Callable[[Item], list[str]], changes: Callable[[Item], Cells]
) -> dict[str, Cells]:
    """Return a column for each baseline and one of the changes, by their headers."""
    of_values: dict[str, Cells] = {
        baselines.title(letter): [style.muted(value) for value in values(baseline)]
        for letter, baseline in baselines.by_letter.items()
    }
    if baselines.previous is None:
        return of_values
    of_changes = {baselines.change_title: changes(baselines.previous)}
    if baselines.are_lettered:  # The table may have to split, and the change must stay beside the value.
        return of_changes | of_values
    return of_values | of_changes


def target(cell: Reading) -> ToMetric:
    return ToMetric(cell.name, cell.description)
