"""Every raw metric of a launch, narrowed as the user types."""

from ncutui.model import Launch
from ncutui.render.change import change_text
from ncutui.render.numbers import scaled
from ncutui.render.text import shorten

from ..widgets.table import Column, Table

_LISTS = ("breakdown:", "group:")


class MetricsTable(Table[str]):
    def __init__(self) -> None:
        super().__init__()
        self.placeholder = "No metric's name matches."
        self.words = ""
        self._names: list[str] = []

    def show_launch(self, launch: Launch, baseline: Launch | None) -> None:
        def figure(of: Launch, name: str) -> tuple[str, str]:
            return scaled(of.metrics.value(name), launch.metrics[name].unit)

        def value(name: str, width: int) -> str:
            text, number = figure(launch, name)[0], launch.metrics.number(name)
            return shorten(text, width) if number is None or len(text) <= width else f"{number:.6g}"

        columns = [
            Column("Metric (/ narrows)", 20, shorten, "l", widest=100),
            Column("Value", 15, value),
            Column("Unit", 9, lambda name, _: figure(launch, name)[1], "l", widest=15),
        ]
        if baseline:
            columns += [
                Column("Baseline", 18, lambda name, _: " ".join(figure(baseline, name)), dispensable=1),
                Column(
                    "Change",
                    11,
                    lambda name, _: change_text(name, baseline.metrics.value(name), launch.metrics.value(name)),
                ),
            ]
        self.columns = columns
        # Those such as `breakdown:…` only list other metrics, so they come last.
        self._names = sorted(launch.metrics, key=lambda name: (name.startswith(_LISTS), name.casefold()))
        self.narrow(self.words)

    def narrow(self, words: str) -> None:
        """To the names that hold every word. The cursor stays on its metric if that is among them."""
        self.words, current, wanted = words, self.current, words.casefold().split()
        names = [name for name in self._names if all(word in name.casefold() for word in wanted)]
        self.show(self.columns, names, names.index(current) if current in names else 0)
