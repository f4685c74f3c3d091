"""Many kernels on one roofline, each against DRAM and the kind of arithmetic whose peak it comes nearest to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Launch
from ..kernel.arithmetic import ratio, share
from ..kernel.roofline import Point, Rates, dram_points


class Roof(NamedTuple):
    """Which ceiling a kernel is under."""

    device: str
    arithmetic: str


class PlacedKernel(NamedTuple):
    name: str
    roof: Roof
    point: Point


class DataMover(NamedTuple):
    """A kernel that did no floating-point or tensor work, so that only bandwidth bounds it."""

    name: str
    traffic: float
    """In bytes per second."""
    of_roof_pct: float | None


@dataclass
class KernelsRoofline:
    placed: list[PlacedKernel] = field(default_factory=list)
    ceilings: dict[Roof, Rates] = field(default_factory=dict)
    """The highest of each kind, as clocks vary between launches."""
    data_movers: list[DataMover] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    """The kernels with no DRAM traffic, or whose traffic or arithmetic is unknown."""
    is_collected: bool = False
    """Whether any launch has the metrics for a roofline."""


def kernels_roofline(launches: Iterable[tuple[str, Launch]]) -> KernelsRoofline:
    """Return where each of these named launches stands. It keeps none of them in memory."""
    roofline = KernelsRoofline()
    for name, launch in launches:
        points = dram_points(launch)
        if points:
            roofline.is_collected = True
        plottable = [point for point in points if point.achieved.is_plottable]
        if plottable:
            _place(roofline, name, launch.device, max(plottable, key=_part_of_peak))
        elif mover := _as_data_mover(name, points):
            roofline.data_movers.append(mover)
        else:
            roofline.unplaced.append(name)
    return roofline


def _place(roofline: KernelsRoofline, name: str, device: str, point: Point) -> None:
    assert point.ceiling
    roof = Roof(device, point.ceiling.name)
    roofline.placed.append(PlacedKernel(name, roof, point))
    highest = roofline.ceilings.get(roof, point.ceiling)
    roofline.ceilings[roof] = max(point.ceiling, highest, key=lambda ceiling: ceiling.work or 0)


def _as_data_mover(name: str, points: Sequence[Point]) -> DataMover | None:
    if any(point.achieved.work != 0 for point in points):
        return None
    for achieved, ceiling in points:
        if ceiling and achieved.traffic and achieved.traffic > 0:
            return DataMover(name, achieved.traffic, share(achieved.traffic, ceiling.traffic))
    return None


def _part_of_peak(point: Point) -> float:
    assert point.ceiling
    return ratio(point.achieved.work, point.ceiling.work) or 0
