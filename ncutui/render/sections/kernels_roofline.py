"""All of a report's kernels on one roofline."""

import string
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, cycle, repeat

from rich.text import Text

from ...analysis.kernel.roofline import Rates
from ...analysis.summary.roofline import DataMover, KernelsRoofline, kernels_roofline
from ...model import Launch
from ..labels import short_device_name
from ..numbers import brief, counted, percent
from ..page import Cells, Drawing, Grid, Heading, Page, blank_line, note
from ..text import shorten
from .roofline import ceiling_table, point_cells, point_headers
from .roofline_plot import COLOURS, Mark, draw_roofline

_UNIT = "FLOP"
_KEYS = string.digits[1:] + string.ascii_uppercase + string.ascii_lowercase
_LONGEST_LABEL = 20
_MOST_NAMED = 12


def report_roofline(launches: Iterable[tuple[str, Launch]]) -> Page:
    """Return the plot of these named launches with its tables, and then the launches that have no place on it."""
    roofline = kernels_roofline(launches)
    if not roofline.is_collected:
        return [note("No launch has the metrics for a roofline. Profile with ncu --set full or --set roofline.")]
    page: Page
    if roofline.placed:
        page = _plot_and_tables(roofline, _marks(roofline, _KEYS))
    else:
        page = [note("No kernel did floating-point or tensor work on data from DRAM, so there is nothing to plot.")]
    if roofline.data_movers:
        page += _data_movers(roofline.data_movers)
    if roofline.unplaced:
        page += _unplaced(roofline.unplaced)
    return page


def trail_roofline(steps: Mapping[str, tuple[str, Launch]]) -> Page:
    """Return the plot of one kernel's versions, if any has a place. Each is a name and a launch, by its letter."""
    roofline = kernels_roofline((letter, launch) for letter, (_, launch) in steps.items())
    if not roofline.placed:
        return []
    letters = [kernel.name for kernel in roofline.placed]
    roofline.placed = [kernel._replace(name=steps[kernel.name][0]) for kernel in roofline.placed]
    marks = _marks(roofline, letters)
    return _plot_and_tables(roofline, marks, trails=[marks])


def _plot_and_tables(roofline: KernelsRoofline, marks: Sequence[Mark], trails: Sequence[Sequence[Mark]] = ()) -> Page:
    ceilings = _named_ceilings(roofline)
    rows: list[Cells] = []
    for mark, kernel in zip(marks, roofline.placed, strict=True):
        name = Text.assemble((mark.glyph, mark.style), " ", kernel.name)
        rows.append([name, kernel.roof.arithmetic, *point_cells(kernel.point)])

    page: Page = [Drawing(partial(draw_roofline, ceilings, marks, _UNIT, trails=trails))]
    if len(marks) > _MOST_NAMED:
        page.append(note("Each kernel is drawn as its key in the table below, and a star is several in one place."))
    page.append(Grid(("Kernel", "Roof", *point_headers(_UNIT)), rows, "llrrrl", names=0))
    return page + ceiling_table(ceilings, _UNIT)


def _named_ceilings(roofline: KernelsRoofline) -> list[Rates]:
    """Return the ceilings, with their device in their names if there are several devices."""
    devices = {roof.device for roof in roofline.ceilings}
    if len(devices) == 1:
        return list(roofline.ceilings.values())
    return [
        ceiling._replace(name=f"{short_device_name(roof.device)} {roof.arithmetic}")
        for roof, ceiling in roofline.ceilings.items()
    ]


def _marks(roofline: KernelsRoofline, keys: Iterable[str]) -> list[Mark]:
    colours = {roof.arithmetic: colour for roof, colour in zip(roofline.ceilings, cycle(COLOURS))}
    has_room_for_names = len(roofline.placed) <= _MOST_NAMED
    marks = []
    for kernel, key in zip(roofline.placed, chain(keys, repeat("•")), strict=False):
        label = shorten(kernel.name, _LONGEST_LABEL) if has_room_for_names else ""
        marks.append(Mark(kernel.point.achieved, key, colours[kernel.roof.arithmetic], label))
    return marks


def _data_movers(movers: Sequence[DataMover]) -> Page:
    rows = [[mover.name, brief(mover.traffic, "byte/s"), percent(mover.of_roof_pct)] for mover in movers]
    return [
        Heading("Kernels that only move data"),
        note("They did no floating-point or tensor work, so their roof is DRAM's bandwidth."),
        Grid(("Kernel", "DRAM traffic", "Of roof"), rows, "lrr", names=0),
    ]


def _unplaced(kernels: Sequence[str]) -> Page:
    names = ", ".join(kernels[:_MOST_NAMED])
    if len(kernels) > _MOST_NAMED:
        names += ", …"
    return [
        blank_line(),
        note(f"{counted(len(kernels), 'kernel')} with no measured arithmetic or DRAM traffic: {names}"),
    ]
