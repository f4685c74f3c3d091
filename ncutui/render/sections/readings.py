"""Looks up the metrics that a section names."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...analysis.kernel.stalls import Stall, explain_stall
from ...model import Instances, Launch, MetricRef, Value
from ...model.metric import as_number
from ...model.section import Ordering
from ..page import ToMetric

_STALL_REASON = re.compile(r"_issue_stalled_(\w+?)(_per_|_not_issued|\.|$)")
_UNIT_NAMES = {"lts": "L2", "l1tex": "L1", "fbpa": "DRAM", "dramc": "DRAM", "smsp": "SM"}


class Reading(NamedTuple):
    label: str
    name: str
    value: Value
    unit: str = ""
    description: str = ""
    parts: Instances = Instances()
    """Its instances, where the section asks for them."""
    collected: bool = True

    @property
    def number(self) -> float | None:
        return as_number(self.value)

    @property
    def identity(self) -> tuple[str, str]:
        """The same in the baseline."""
        return self.name, self.label

    @property
    def target(self) -> ToMetric:
        return ToMetric(self.name, self.description)


def read(launch: Launch, refs: Iterable[MetricRef]) -> list[Reading]:
    """One for each metric, except the optional ones that were not collected."""
    return [reading(launch, ref) for ref in expand(launch, refs) if not ref.optional or ref.name in launch.metrics]


def reading(launch: Launch, ref: MetricRef) -> Reading:
    if ref.name not in launch.metrics:
        return Reading(ref.label, ref.name, None, description=ref.description, collected=False)
    metric = launch.metrics[ref.name]
    parts = launch.metrics.instances(ref.name) if ref.show_instances else Instances()
    return Reading(ref.label, ref.name, metric.value, metric.unit or ref.unit, ref.description, parts)


def first_collected(launch: Launch, *names: str) -> Reading:
    """Of metrics that count the same thing on different GPUs, or in different versions of ncu."""
    return reading(launch, MetricRef(next((name for name in names if name in launch.metrics), names[0])))


def stall_of(name: str) -> Stall | None:
    """What a metric's stall reason means, if it counts one."""
    reason = _STALL_REASON.search(name)
    return explain_stall(reason[1]) if reason else None


def total(numbers: Iterable[float | None]) -> float | None:
    """Unknown if any of them is."""
    known = list(numbers)
    return None if not known or None in known else as_number(sum(filter(None, known)))


def ratio(part: float | None, whole: float | None, times: float = 1) -> float | None:
    return as_number(times * part / whole) if part is not None and whole else None


def expand(launch: Launch, refs: Iterable[MetricRef]) -> Iterator[MetricRef]:
    """With each group, breakdown and pattern replaced by the metrics that it stands for."""
    for ref in refs:
        names = _members(launch, ref.name)
        if names is None:
            yield ref._replace(label=_label(ref.label, ref.name) or ref.name)
        else:
            templated = "{" in ref.label
            for name in names:
                yield ref._replace(name=name, label=_label(ref.label, name) if templated else name, optional=True)


def ordered(readings: list[Reading], ordering: Ordering | None) -> list[Reading]:
    """What has no number comes last, whichever the direction."""
    if ordering is None:
        return readings
    if ordering.by == "label":
        return sorted(readings, key=lambda reading: reading.label, reverse=ordering.descending)
    sign = -1 if ordering.descending else 1
    return sorted(readings, key=lambda reading: (reading.number is None, sign * (reading.number or 0)))


def _members(launch: Launch, name: str) -> list[str] | None:
    kind, _, rest = name.partition(":")
    if kind == "regex":
        pattern = _as_glob(rest)
        return sorted(member for member in launch.metrics if fnmatchcase(member, pattern))
    if kind in ("group", "breakdown"):
        # The report stores the members' names as the value of a metric named after the whole.
        listed = launch.metrics.value(name) or launch.metrics.value(f"{kind}:{rest.rpartition(':')[2]}")
        return listed.split(",") if isinstance(listed, str) else None
    return None


def _as_glob(pattern: str) -> str:
    """A regular expression from a file could run for ever. Sections use little more than `.*`, which a glob can do."""
    return re.sub(
        r"\\\.|\.[*+]|\.|[$^]", lambda part: {r"\.": ".", ".": "?", "^": "", "$": ""}.get(part[0], "*"), pattern
    )


def _label(template: str, name: str) -> str:
    """`{UNIT}: {COMPOUND_NAME}` is `L2: T Sectors` for `lts__t_sectors.avg.pct`."""
    if "{" not in template:
        return template
    unit, _, quantity = name.partition(".")[0].partition("__")
    words = " ".join(word.capitalize() for word in quantity.split("_"))
    return template.replace("{UNIT}", _UNIT_NAMES.get(unit, unit.upper())).replace("{COMPOUND_NAME}", words)
