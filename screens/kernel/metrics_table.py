"""Every raw metric of a launch, narrowed as the user types."""

from rich.text import Text

from ncutui.model import Launch
from ncutui.render.change import change_text
from ncutui.render.numbers import scaled
from ncutui.render.text import shorten

from ..widgets.table import Column, Table

_LISTS = ("breakdown:", "group:")
"""Metrics with these prefixes only list other metrics, so they come last."""


class MetricsTable(Table[str]):
    """A table whose rows are metrics' names."""

    def __init__(self) -> None:
        super().__init__()
        self.placeholder = "No metric's name matches."
        self.words = ""
        self._names: list[str] = []

    def show_launch(self, launch: Launch, baseline: Launch | None) -> None:
        columns = _columns(launch)
        if baseline:
            columns += _baseline_columns(launch, baseline)
        self.columns = columns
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
    metrics = launch.metrics

    def value(name: str, width: int) -> str:
        text, _ = scaled(metrics.value(name), metrics[name].unit)
        number = metrics.number(name)
        if number is not None and len(text) > width:
            return f"{number:.6g}"
        return shorten(text, width)

    def unit(name: str, _width: int) -> str:
        _, scaled_unit = scaled(metrics.value(name), metrics[name].unit)
        return scaled_unit

    return [
        Column("Metric (/ narrows)", 20, shorten, "l", widest=100),
        Column("Value", 15, value),
        Column("Unit", 9, unit, "l", widest=15),
    ]


def _baseline_columns(launch: Launch, baseline: Launch) -> list[Column]:
    def value(name: str, _width: int) -> str:
        text, unit = scaled(baseline.metrics.value(name), launch.metrics[name].unit)
        return f"{text} {unit}"

    def change(name: str, _width: int) -> Text:
        return change_text(name, baseline.metrics.value(name), launch.metrics.value(name))

    return [Column("Baseline", 18, value, dispensable=1), Column("Change", 12, change)]
