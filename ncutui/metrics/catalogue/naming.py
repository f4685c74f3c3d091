"""What the name of a metric says about it, for metrics that a report's sections name and the catalogue may not."""

import re

from ..quantity import Quantity

_STALL_REASON = re.compile(r"_issue_stalled_(\w{1,64}?)(_per_|_not_issued|\.|$)")
_UNIT_LABELS = {"lts": "L2", "l1tex": "L1", "fbpa": "DRAM", "dramc": "DRAM", "smsp": "SM"}
_MEMORIES = {"dram": "DRAM", "lts": "L2", "l1tex": "L1"}


def of_peak(count: Quantity) -> Quantity:
    """Return a count as a percentage of the most that the launch's time allows."""
    names = [f"{name}.pct_of_peak_sustained_elapsed" for name in count.names]
    return Quantity(f"{count.label}, of peak", *names)


def per_second(count: Quantity) -> Quantity:
    """Return a count as a rate."""
    names = [f"{name}.per_second" for name in count.names]
    return Quantity(f"{count.label} per second", *names)


def hit_rate_name(hits: str) -> str:
    """Return a name for the hit rate that follows from the count of hits with this name."""
    return hits.replace("_lookup_hit.sum", "_hit_rate.pct")


def stall_reason(name: str) -> str | None:
    """Return the stall reason that a metric counts, such as `long_scoreboard`, if it counts one."""
    found = _STALL_REASON.search(name)
    return found[1] if found else None


def unit_label(name: str) -> str:
    """Return the part of the GPU that a metric is of: `L2` for `lts__t_sectors.sum`."""
    unit, _ = _unit_and_counter(name)
    return _UNIT_LABELS.get(unit, unit.upper())


def counter_label(name: str) -> str:
    """Return what a metric counts: `T Sectors` for `lts__t_sectors.sum`."""
    _, counter = _unit_and_counter(name)
    return " ".join(word.capitalize() for word in counter.split("_"))


def memory_of(name: str) -> str:
    """Return `DRAM`, `L2` or `L1` for a metric of that memory's traffic, and for any other an empty string."""
    unit, _ = _unit_and_counter(name.removeprefix("derived__"))
    return _MEMORIES.get(unit, "")


def is_percentage(name: str) -> bool:
    return ".pct" in name


def is_per_second(name: str) -> bool:
    return name.endswith(".per_second")


def is_peak(name: str) -> bool:
    """Return whether a metric says what the GPU could do, and not what the launch did."""
    return ".peak_" in name


def is_occupancy(name: str) -> bool:
    return "occupancy" in name


def counts_samples(name: str) -> bool:
    """Return whether a metric counts samples of the program counter."""
    return "pcsamp" in name


def _unit_and_counter(name: str) -> tuple[str, str]:
    unit, _, counter = name.partition(".")[0].partition("__")
    return unit, counter
