"""Every raw metric of a launch, narrowed as the user types."""

from functools import partial

from rich.text import Text

from ncutui.analysis.compare.baselines import Baselines
from ncutui.model import Launch
from ncutui.render.change import change_text
from ncutui.render.numbers import UNKNOWN, scaled
from ncutui.render.text import shorten

from ..widgets.columns import Column
from ..widgets.table import Table

_LISTS = ("breakdown:", "group:")
"""Metrics with these prefixes only list other metrics, so they come last."""


class MetricsTable(Table[str]):
    """A table whose rows are metrics' names."""

    def __init__(self) -> None:
        super().__init__()
        self.placeholder = "No metric's name matches."
        self.words = ""
        self._names: list[str] = []

    def show_launch(self, launch: Launch, baselines: Baselines[Launch]) -> None:
        self.columns = _columns(launch) + _baseline_columns(launch, baselines)
        self._names = sorted(launch.metrics, key=lambda name: (name.startswith(_LISTS), name.casefold()))
        self.narrow(self.words)

    def narrow(self, words: str) -> None:
        """Show only the names that hold every word. The cursor stays on its metric if that is among them."""
        self.words = words
        wanted = words.casefold().split()
        names = [name for name in self._names if all(word in name.casefold() for word in wanted)]
        cursor = names.index(self.current) if self.current in names else 0
        self.show(self.columns, names, cursor)


def _columns(launch: Launch) -> list[Column]:
    return [
        Column("Metric (/ narrows)", 36, shorten, "l", widest=100, narrowest=30, is_fixed=True),
        Column("Value", 15, partial(_value, launch)),
        Column("Unit", 9, partial(_unit, launch), "l", widest=15),
    ]


def _baseline_columns(launch: Launch, baselines: Baselines[Launch]) -> list[Column]:
    def value(baseline: Launch, name: str, width: int) -> str:
        text, unit = scaled(baseline.metrics.value(name), launch.metrics[name].unit)
        if name not in baseline.metrics or unit == _unit(launch, name, width):  # The row has it already.
            return _value(baseline, name, width)
        return f"{text} {unit}"

    def change(baseline: Launch, name: str, _width: int) -> Text:
        return change_text(name, baseline.metrics.value(name), launch.metrics.value(name))

    columns = []
    if baselines.previous:
        columns.append(Column(baselines.change_title, 12, partial(change, baselines.previous)))
    for letter, baseline in baselines.by_letter.items():
        columns.append(Column(baselines.title(letter), 15, partial(value, baseline)))
    return columns


def _unit(launch: Launch, name: str, _width: int) -> str:
    _, unit = scaled(launch.metrics.value(name), launch.metrics[name].unit)
    return unit


def _value(launch: Launch, name: str, width: int) -> str:
    """Return a metric's value without its unit. A number that is too long loses precision, and never digits."""
    if name not in launch.metrics:
        return UNKNOWN
    text, _ = scaled(launch.metrics.value(name), launch.metrics[name].unit)
    number = launch.metrics.number(name)
    if number is not None and len(text) > width:
        return f"{number:.6g}"
    return shorten(text, width)
