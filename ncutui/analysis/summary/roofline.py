"""Many kernels on one roofline, each against DRAM and the kind of arithmetic whose peak it comes nearest to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Launch
from ..kernel.arithmetic import ratio
from ..kernel.roofline import Point, Rates, dram_points


class Roof(NamedTuple):
    """Which ceiling a kernel is under."""

    device: str
    arithmetic: str


class PlacedKernel(NamedTuple):
    name: str
    roof: Roof
    point: Point


@dataclass
class KernelsRoofline:
    placed: list[PlacedKernel] = field(default_factory=list)
    ceilings: dict[Roof, Rates] = field(default_factory=dict)
    """The highest of each kind, as clocks vary between launches."""
    unplaced: list[str] = field(default_factory=list)
    """The kernels with no measured arithmetic or DRAM traffic."""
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
        else:
            roofline.unplaced.append(name)
    return roofline


def _place(roofline: KernelsRoofline, name: str, device: str, point: Point) -> None:
    assert point.ceiling
    roof = Roof(device, point.ceiling.name)
    roofline.placed.append(PlacedKernel(name, roof, point))
    highest = roofline.ceilings.get(roof, point.ceiling)
    roofline.ceilings[roof] = max(point.ceiling, highest, key=lambda ceiling: ceiling.work or 0)


def _part_of_peak(point: Point) -> float:
    assert point.ceiling
    return ratio(point.achieved.work, point.ceiling.work) or 0
