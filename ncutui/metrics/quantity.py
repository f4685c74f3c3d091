"""A thing that is measured, whatever a chip or a version of ncu calls it."""

from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from ..model import Instances, Metrics
from ..model.units import unit_of
from .chips import spellings
from .direction import Direction, better_direction

# The endings of a throughput: as a share of the launch's time, or of the time in which the unit was active.
OF_PEAK = ".avg.pct_of_peak_sustained_elapsed"
OF_PEAK_WHILE_ACTIVE = ".avg.pct_of_peak_sustained_active"


class Formula(NamedTuple):
    """A way to work a quantity out from others."""

    function: Callable[..., float]
    inputs: tuple["Quantity", ...]


class Quantity:
    """An entry of the catalogue. `launch.get(quantity)` gives its value."""

    __slots__ = ("_unit", "formulas", "label", "name", "names")

    def __init__(self, label: str, *names: str, unit: str = "", formulas: Sequence[Formula] = ()) -> None:
        """The first of the `names` is the usual one. The `formulas` are tried in turn where a launch has none."""
        self.label = label
        self.name = names[0]
        self.names = tuple(spelling for name in names for spelling in spellings(name))
        self.formulas = tuple(formulas)
        self._unit = unit

    def __repr__(self) -> str:
        return f"Quantity({self.name!r})"

    @property
    def unit(self) -> str:
        return self._unit or unit_of(self.name)

    @property
    def better(self) -> Direction:
        return better_direction(self.name)

    def read(self, metrics: Metrics) -> float | None:
        """Return its value as it was stored or can be derived, or None."""
        for name in self.names:
            number = metrics.number(name)
            if number is not None:
                return number
        formula = self.formula_for(metrics) if self.formulas else None
        if formula is None:
            return None
        try:
            return formula.function(*(quantity.read(metrics) for quantity in formula.inputs))
        except ZeroDivisionError:  # No such access was made, so it has no ratio.
            return None

    def can_be_read_from(self, names: Container[str]) -> bool:
        """Return whether metrics with these names hold it, or all that one of its formulas needs."""
        if any(name in names for name in self.names):
            return True
        return any(all(each.can_be_read_from(names) for each in formula.inputs) for formula in self.formulas)

    def formula_for(self, metrics: Metrics) -> Formula | None:
        """Return the first formula whose inputs are all known."""
        for formula in self.formulas:
            if all(quantity.read(metrics) is not None for quantity in formula.inputs):
                return formula
        return None

    def name_in(self, metrics: Metrics) -> str:
        """Return the name that this launch has it under, or the usual one if it was not collected."""
        if len(self.names) == 1:
            return self.name
        return next((name for name in self.names if name in metrics), self.name)

    def is_in(self, metrics: Metrics) -> bool:
        """Return whether it was collected, even if its counter failed."""
        return any(name in metrics for name in self.names)

    def instances(self, metrics: Metrics) -> Instances:
        return metrics.instances(self.name_in(metrics))
