"""Looks up the metrics that a section names, with their labels, units and descriptions."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from ...metrics.catalogue.naming import counter_label, stall_reason, unit_label
from ...metrics.quantity import Quantity
from ...model import Instances, Launch, MetricRef, Value
from ...model.metric import as_number
from ...model.section import Ordering
from .stalls import Stall, explain_stall

# The parts of a regular expression that sections use, each with what it is in a glob.
_GLOB_PARTS = {r"\.": ".", ".*": "*", ".+": "*", ".": "?", "^": "", "$": ""}
_REGEX_PART = re.compile("|".join(map(re.escape, _GLOB_PARTS)))


class Reading(NamedTuple):
    """One metric of one launch, or a figure that follows from several."""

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
        """Its value, if that is a finite number."""
        return as_number(self.value)

    @property
    def identity(self) -> tuple[str, str]:
        """What finds the same reading in a baseline."""
        return self.name, self.label


BLANK = Reading("", "", "")
"""Stands for a figure that has no meaning in its row."""


def read(launch: Launch, refs: Iterable[MetricRef]) -> list[Reading]:
    """Return a reading for each metric, except the optional ones that were not collected."""
    return [reading(launch, ref) for ref in expand(launch, refs) if not ref.optional or ref.name in launch.metrics]


def reading(launch: Launch, ref: MetricRef) -> Reading:
    """Return the reading of one metric, whether or not it was collected."""
    if ref.name not in launch.metrics:
        return Reading(ref.label, ref.name, None, description=ref.description, collected=False)
    metric = launch.metrics[ref.name]
    parts = launch.metrics.instances(ref.name) if ref.show_instances else Instances()
    return Reading(ref.label, ref.name, metric.value, metric.unit or ref.unit, ref.description, parts)


def measured(launch: Launch, quantity: Quantity) -> Reading:
    """Return a quantity as it was collected. Unlike `launch.get`, this tells a failed counter from a missing one."""
    return reading(launch, MetricRef(quantity.name_in(launch.metrics), quantity.label))


def stall_of(name: str) -> Stall | None:
    """Return what a metric's stall reason means, if it counts one."""
    reason = stall_reason(name)
    return explain_stall(reason) if reason else None


def expand(launch: Launch, refs: Iterable[MetricRef]) -> Iterator[MetricRef]:
    """Yield the references, with each group, breakdown and pattern replaced by the metrics that it stands for."""
    for ref in refs:
        members = _members(launch, ref.name)
        if members is None:
            yield ref._replace(label=_label(ref.label, ref.name) or ref.name)
            continue
        for name in members:
            label = _label(ref.label, name) if _is_template(ref.label) else name
            yield ref._replace(name=name, label=label, optional=True)


def ordered(readings: list[Reading], ordering: Ordering | None) -> list[Reading]:
    """Return the readings in a section's order. What has no number comes last, whichever the direction."""
    if ordering is None:
        return readings
    if ordering.by == "label":
        return sorted(readings, key=lambda each: each.label, reverse=ordering.descending)
    known = [each for each in readings if each.number is not None]
    unknown = [each for each in readings if each.number is None]
    return sorted(known, key=lambda each: each.number or 0, reverse=ordering.descending) + unknown


def _members(launch: Launch, name: str) -> list[str] | None:
    """Return the metrics that a name stands for, or None if it is the name of one metric."""
    kind, _, rest = name.partition(":")
    if kind == "regex":
        pattern = _as_glob(rest)
        return sorted(member for member in launch.metrics if fnmatchcase(member, pattern))
    if kind in ("group", "breakdown"):
        # The report stores the members' names as the value of a metric named after the whole.
        short_name = f"{kind}:{rest.rpartition(':')[2]}"
        listed = launch.metrics.value(name) or launch.metrics.value(short_name)
        if isinstance(listed, str):
            return listed.split(",")
    return None


def _as_glob(pattern: str) -> str:
    """Return a section's regular expression as a glob, which cannot run for ever as one from a file could."""
    return _REGEX_PART.sub(lambda part: _GLOB_PARTS[part[0]], pattern)


def _is_template(label: str) -> bool:
    return "{" in label


def _label(template: str, name: str) -> str:
    """Return a metric's label: `{UNIT}: {COMPOUND_NAME}` gives `L2: T Sectors`."""
    if not _is_template(template):
        return template
    return template.replace("{UNIT}", unit_label(name)).replace("{COMPOUND_NAME}", counter_label(name))
