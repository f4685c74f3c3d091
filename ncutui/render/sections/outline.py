"""A launch's sections as a tree."""

from collections.abc import Iterable
from typing import NamedTuple

from ...analysis.kernel.empty_sections import is_empty
from ...model import Launch, Section

_SHORT_TITLES = {
    "SpeedOfLight": "Speed of light",
    "SpeedOfLight_RooflineChart": "Roofline",
    "SpeedOfLight_HierarchicalDoubleRooflineChart": "Roofline FP64",
    "SpeedOfLight_HierarchicalSingleRooflineChart": "Roofline FP32",
    "SpeedOfLight_HierarchicalHalfRooflineChart": "Roofline FP16",
    "SpeedOfLight_HierarchicalTensorRooflineChart": "Roofline tensor",
    "PmSampling": "PM sampling",
    "PmSampling_WarpStates": "Sampled warp states",
    "ComputeWorkloadAnalysis": "Compute",
    "MemoryWorkloadAnalysis": "Memory",
    "MemoryWorkloadAnalysis_Chart": "Memory chart",
    "MemoryWorkloadAnalysis_Tables": "Memory tables",
    "SchedulerStats": "Scheduler",
    "WarpStateStats": "Warp states",
    "InstructionStats": "Instructions",
    "Nvlink": "NVLink",
    "Nvlink_Topology": "NVLink topology",
    "Nvlink_Tables": "NVLink tables",
    "NumaAffinity": "NUMA affinity",
    "LaunchStats": "Launch",
    "SourceCounters": "Source counters",
    "WorkloadDistribution": "Work distribution",
}
# Under its parent, an extension need not repeat the parent's name.
_NESTED_TITLES = {
    "PmSampling_WarpStates": "Warp states",
    "MemoryWorkloadAnalysis_Chart": "Chart",
    "MemoryWorkloadAnalysis_Tables": "Tables",
    "Nvlink_Topology": "Topology",
    "Nvlink_Tables": "Tables",
}


class Branch(NamedTuple):
    section: Section
    title: str
    """Short enough for a narrow tree."""
    children: tuple["Branch", ...] = ()


def outline(launch: Launch, baselines: Iterable[Launch] = ()) -> list[Branch]:
    """Return each section once, but for those that are empty here and in every baseline.

    An extension stands under its parent, unless that is itself an extension.
    """
    launches = [launch, *baselines]
    sections = [section for section in launch.sections if not all(is_empty(section, each) for each in launches)]
    collected = {section.id for section in sections if section.id}
    parents = {section.id: section for section in sections if section.id and section.extends not in collected}
    branches = []
    for section in sections:
        if section.extends in parents:
            continue
        if parents.get(section.id) is section:
            branches.append(Branch(section, _title(section), _extensions(section, sections)))
        else:
            branches.append(Branch(section, _title(section)))
    return branches


def _extensions(parent: Section, among: Iterable[Section]) -> tuple[Branch, ...]:
    extensions = [section for section in among if section.extends == parent.id]
    return tuple(Branch(section, _NESTED_TITLES.get(section.id) or _title(section)) for section in extensions)


def _title(section: Section) -> str:
    return _SHORT_TITLES.get(section.id, section.title)
