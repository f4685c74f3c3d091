"""The arithmetic of a roofline."""

import math
import re
from typing import NamedTuple

from ...model import Launch
from ...model.metric import as_number
from ...model.section import Rate, Roofline, RooflinePair
from .readings import ratio, total

_FILLER = re.compile(r" ?(Roofline|Achieved Value|Cache|/TEX|\(Global/Local\)|\(?Sparsity:off\)?)")
_PRECISIONS = {"Single Precision": "FP32", "Double Precision": "FP64", "Half Precision": "FP16"}
_MEMORIES = {"dram": "DRAM", "lts": "L2", "l1tex": "L1"}


class Rates(NamedTuple):
    """Operations and bytes per second. For a ceiling they are peaks, and `intensity` is its ridge."""

    name: str
    work: float | None
    traffic: float | None
    memory: str = ""
    """Whose traffic it is, if that is known."""

    @property
    def intensity(self) -> float | None:
        return ratio(self.work, self.traffic)

    @property
    def plottable(self) -> bool:
        return (self.work or 0) > 0 and (self.intensity or 0) > 0

    def limit(self, intensity: float) -> float:
        """The most work per second that this ceiling allows."""
        return min(self.work or 0, intensity * (self.traffic or 0))


class Chart(NamedTuple):
    operation: str
    """The kind of tensor operation, or empty."""
    ceilings: list[Rates]
    points: list[Rates]

    def ceiling_over(self, index: int) -> Rates | None:
        """Definitions list a point for each ceiling, in the same order."""
        paired = len(self.ceilings) == len(self.points)
        ceiling = self.ceilings[index] if paired else self.ceilings[0] if len(self.ceilings) == 1 else None
        return ceiling if ceiling and ceiling.plottable else None


def charts(item: Roofline, launch: Launch) -> list[Chart]:
    """One chart, or where ceilings depend on the kind of operation, one for each kind that the launch used."""
    if len(item.ceilings) != len(item.points) or not any(ceiling.only_if for ceiling in item.ceilings):
        ceilings = [_rates(pair, launch) for pair in item.ceilings if not pair.only_if or _rate(pair.only_if, launch)]
        return [Chart("", ceilings, [_rates(pair, launch) for pair in item.points])]
    found: dict[Rate | None, Chart] = {}
    for ceiling, point in zip(item.ceilings, item.points, strict=True):
        if not ceiling.only_if or _rate(ceiling.only_if, launch):
            chart = found.setdefault(ceiling.only_if, Chart(_operation(ceiling.label), [], []))
            chart.ceilings.append(_rates(ceiling, launch))
            chart.points.append(_rates(point, launch))
    # Operations are counted by instruction and again by data type. The first has the ceiling that applies.
    distinct: dict[float | None, Chart] = {}
    for chart in found.values():
        distinct.setdefault(chart.points[0].work, chart)
    return list(distinct.values())


def work_unit(item: Roofline) -> str:
    """`FLOP` for an axis labelled `Performance [FLOP/s]`."""
    named = re.search(r"\[(\w{1,8})/s\]", item.y_label)
    return named[1] if named else "op"


def precision(label: str) -> str:
    return next((short for name, short in _PRECISIONS.items() if name in label), "")


def _rates(pair: RooflinePair, launch: Launch) -> Rates:
    name = precision(pair.label) or _FILLER.sub("", re.sub(r" \((Op|Src):.*", "", pair.label)) or pair.label
    counter = "".join(pair.traffic.terms[:1]).removeprefix("derived__").partition("__")[0]
    return Rates(name, _rate(pair.work, launch), _rate(pair.traffic, launch), _MEMORIES.get(counter, ""))


def _rate(rate: Rate, launch: Launch) -> float | None:
    terms = total(map(launch.metrics.number, rate.terms)) if rate.terms else 1
    clock = launch.metrics.number(rate.clock) if rate.clock else 1
    return None if terms is None or clock is None else as_number(math.prod([rate.constant, terms, clock]))


def _operation(label: str) -> str:
    """`hgmma bf16→fp32` for `DRAM Roofline (Op:hgmma Src:bf16 Dst:fp32 Sparsity:off)`."""
    facts = dict(re.findall(r"(Op|Src|Dst|Sparsity):([^\s)]+)", label))
    types = "→".join(facts[key] for key in ("Src", "Dst") if key in facts)
    return " ".join(filter(None, [facts.get("Op"), types, "sparse" if facts.get("Sparsity") == "on" else ""]))
