"""A launch's roofline: the work and traffic that it achieved, under the ceilings of its GPU.

The report's sections say which counters make up each rate.
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ...metrics.catalogue.fp16 import fp16_opcode_of
from ...metrics.catalogue.naming import memory_of
from ...model import Launch
from ...model.metric import as_number
from ...model.section import Rate, Roofline, RooflinePair
from .arithmetic import ratio, scale, share, total
from .fp16_work import fp16_mix
from .units import DRAM

NEAR_ROOF_PCT = 25
"""Further below, the roof is not what holds a kernel back."""

_PRECISIONS = {"Single Precision": "FP32", "Double Precision": "FP64", "Half Precision": "FP16"}
_OPERATION_FACTS = re.compile(r"(Op|Src|Dst|Sparsity):([^\s)]+)")
_OPERATION_IN_LABEL = re.compile(r" \((Op|Src):.*")
_FILLER = re.compile(r" ?(Roofline|Achieved Value|Cache|/TEX|\(Global/Local\)|\(?Sparsity:off\)?)")
_WORK_UNIT = re.compile(r"\[(\w{1,8})/s\]")


class Rates(NamedTuple):
    """Operations and bytes per second. For a ceiling they are peaks."""

    name: str
    work: float | None
    traffic: float | None
    memory: str = ""
    """Whose traffic it is, if that is known."""

    @property
    def intensity(self) -> float | None:
        """Operations per byte. For a ceiling it is the ridge, where the slope meets the peak."""
        return ratio(self.work, self.traffic)

    @property
    def is_plottable(self) -> bool:
        """Whether it has a place on logarithmic axes."""
        return (self.work or 0) > 0 and (self.intensity or 0) > 0


class Point(NamedTuple):
    """What a launch achieved, with the ceiling that applies to it."""

    achieved: Rates
    ceiling: Rates | None

    @property
    def roof(self) -> float | None:
        """The most work per second that the ceiling allows at its intensity."""
        intensity = self.achieved.intensity
        if self.ceiling is None or not self.achieved.is_plottable or intensity is None:
            return None
        peak = self.ceiling.work or 0
        bandwidth = self.ceiling.traffic or 0
        return min(peak, intensity * bandwidth)

    @property
    def of_roof_pct(self) -> float | None:
        return share(self.achieved.work, self.roof)

    @property
    def limit(self) -> Literal["compute", "memory", "neither"] | None:
        """The part of the roof that holds it back, or None if it is under no roof."""
        if self.ceiling is None or self.roof is None:
            return None
        if (self.of_roof_pct or 0) < NEAR_ROOF_PCT:
            return "neither"
        if self.roof == self.ceiling.work:
            return "compute"
        return "memory"


class Chart(NamedTuple):
    """Ceilings and points that belong on the same axes."""

    ceilings: list[Rates]
    points: list[Point]
    unit: str
    """What its work is counted in, such as `FLOP`."""
    precision: str
    """Such as `FP32`, if it is of one precision."""
    operation: str
    """Such as `hgmma bf16→fp32`, if it is of one kind of tensor operation."""


def launch_roofline(launch: Launch) -> list[Chart]:
    """Return a launch's points and ceilings: a chart for each roofline that its sections define."""
    definitions = [item for section in launch.sections for item in section.body if isinstance(item, Roofline)]
    return [chart for definition in definitions for chart in charts(definition, launch)]


def charts(definition: Roofline, launch: Launch) -> list[Chart]:
    """Return one chart, or where ceilings depend on the kind of operation, one for each kind that the launch used."""
    is_paired = len(definition.ceilings) == len(definition.points)
    if is_paired and any(ceiling.only_if for ceiling in definition.ceilings):
        return _charts_by_operation(definition, launch)
    ceilings = [ceiling for ceiling in definition.ceilings if _applies(ceiling, launch)]
    return [_chart(definition, launch, ceilings, definition.points)]


def was_counted(definition: Roofline, launch: Launch) -> bool:
    """Return whether any of a roofline's kinds of work was counted, if only as zero."""
    return any(launch.get(name) is not None for point in definition.points for name in point.work.terms)


def left_out_opcodes(definition: Roofline, launch: Launch) -> tuple[str, ...]:
    """Return the instructions that ran and are in a roofline's counters, but are left out as they do no arithmetic."""
    counts_fp16 = any(fp16_opcode_of(name) for point in definition.points for name in point.work.terms)
    if not counts_fp16:
        return ()
    return fp16_mix(launch).not_arithmetic


def dram_points(launch: Launch) -> list[Point]:
    """Return the launch's points against DRAM. Each one's ceiling is named for its kind of arithmetic."""
    points = []
    for chart in launch_roofline(launch):
        for achieved, ceiling in chart.points:
            if ceiling and ceiling.memory == DRAM:
                arithmetic = chart.operation or chart.precision or ceiling.name
                points.append(Point(achieved, ceiling._replace(name=arithmetic)))
    return points


def _charts_by_operation(definition: Roofline, launch: Launch) -> list[Chart]:
    groups: dict[Rate | None, list[tuple[RooflinePair, RooflinePair]]] = {}
    for ceiling, point in zip(definition.ceilings, definition.points, strict=True):
        if _applies(ceiling, launch):
            groups.setdefault(ceiling.only_if, []).append((ceiling, point))

    # Operations are counted by instruction and again by data type. The first has the ceiling that applies.
    by_work: dict[float | None, Chart] = {}
    for group in groups.values():
        ceilings, points = zip(*group, strict=True)
        chart = _chart(definition, launch, ceilings, points, _operation(ceilings[0].label))
        by_work.setdefault(chart.points[0].achieved.work, chart)
    return list(by_work.values())


def _chart(
    definition: Roofline,
    launch: Launch,
    ceiling_pairs: Sequence[RooflinePair],
    point_pairs: Sequence[RooflinePair],
    operation: str = "",
) -> Chart:
    ceilings = [_rates(pair, launch, _rate(pair.work, launch)) for pair in ceiling_pairs]
    points = []
    for index, pair in enumerate(point_pairs):
        achieved = _rates(pair, launch, _achieved_work(pair.work, launch))
        points.append(Point(achieved, _ceiling_over(index, len(point_pairs), ceilings)))
    return Chart(ceilings, points, _work_unit(definition.y_label), _precision(definition.label), operation)


def _ceiling_over(point: int, points: int, ceilings: Sequence[Rates]) -> Rates | None:
    """Return the ceiling of the nth point. Definitions list a point for each ceiling, or one ceiling for all."""
    if len(ceilings) == points:
        ceiling = ceilings[point]
    elif len(ceilings) == 1:
        ceiling = ceilings[0]
    else:
        return None
    return ceiling if ceiling.is_plottable else None


def _applies(ceiling: RooflinePair, launch: Launch) -> bool:
    return ceiling.only_if is None or bool(_rate(ceiling.only_if, launch))


def _rates(pair: RooflinePair, launch: Launch, work: float | None) -> Rates:
    memory = memory_of(pair.traffic.terms[0]) if pair.traffic.terms else ""
    return Rates(_short_name(pair.label), work, _rate(pair.traffic, launch), memory)


def _rate(rate: Rate, launch: Launch) -> float | None:
    return _per_second(rate, [launch.get(name) for name in rate.terms], launch)


def _achieved_work(rate: Rate, launch: Launch) -> float | None:
    """Return a rate of work without the FP16 instructions that only move or convert."""
    terms = []
    for name in rate.terms:
        count = launch.get(name)
        if opcode := fp16_opcode_of(name):
            count = scale(count, fp16_mix(launch).arithmetic_fraction(opcode))
        terms.append(count)
    return _per_second(rate, terms, launch)


def _per_second(rate: Rate, terms: Sequence[float | None], launch: Launch) -> float | None:
    per_cycle = total(terms) if terms else 1
    clock = launch.get(rate.clock) if rate.clock else 1
    if per_cycle is None or clock is None:
        return None
    return as_number(rate.constant * per_cycle * clock)


def _short_name(label: str) -> str:
    """Return `FP32` for `Single Precision Roofline`, and `L2` for `L2 Cache Achieved Value`."""
    without_operation = _OPERATION_IN_LABEL.sub("", label)
    return _precision(label) or _FILLER.sub("", without_operation) or label


def _precision(label: str) -> str:
    for words, precision in _PRECISIONS.items():
        if words in label:
            return precision
    return ""


def _operation(label: str) -> str:
    """Return `hgmma bf16→fp32` for `DRAM Roofline (Op:hgmma Src:bf16 Dst:fp32 Sparsity:off)`."""
    facts = dict(_OPERATION_FACTS.findall(label))
    types = "→".join(facts[key] for key in ("Src", "Dst") if key in facts)
    words = [facts.get("Op"), types]
    if facts.get("Sparsity") == "on":
        words.append("sparse")
    return " ".join(word for word in words if word)


def _work_unit(axis_label: str) -> str:
    """Return `FLOP` for an axis labelled `Performance [FLOP/s]`."""
    named = _WORK_UNIT.search(axis_label)
    return named[1] if named else "op"
