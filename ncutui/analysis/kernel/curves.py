"""The curves of a section, such as occupancy against registers, and where this launch stands on them."""

from bisect import bisect_left
from typing import NamedTuple

from ...metrics.catalogue.naming import is_occupancy
from ...model import Launch
from ...model.metric import as_number
from ...model.section import LineChart
from .readings import expand, read


class Curve(NamedTuple):
    name: str
    label: str
    xs: list[float]
    """In rising order."""
    ys: list[float]

    def at(self, x: float) -> float:
        """Return its height. Between two points the later one holds, as a GPU rounds each resource up."""
        index = bisect_left(self.xs, x)
        return self.ys[min(index, len(self.ys) - 1)]

    def covers(self, x: float) -> bool:
        """Return whether it has a true height here.

        ncu's occupancy curves can drop to zero at the default limit of shared memory, which a kernel may raise.
        """
        if not self.xs[0] <= x <= self.xs[-1]:
            return False
        return self.at(x) != 0 or not is_occupancy(self.name)


def chart_curves(chart: LineChart, launch: Launch) -> list[Curve]:
    """Return a curve for each of the chart's metrics that has points."""
    curves = []
    for ref in expand(launch, chart.metrics):
        heights = launch.metrics.instances(ref.name).numbers()
        xs = sorted(x for x in map(as_number, heights) if x is not None)
        if xs:
            curves.append(Curve(ref.name, ref.label, xs, [heights[x] for x in xs]))
    return curves


def current_x(chart: LineChart, launch: Launch) -> float | None:
    """Return where this launch stands on the chart's x axis, if the chart says."""
    readings = read(launch, chart.current)
    return readings[0].number if readings else None
