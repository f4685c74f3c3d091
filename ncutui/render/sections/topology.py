"""Tables of the GPU's NVLinks, and of the CPUs and memory nearest to it."""

from ...analysis.compare.baselines import Baselines
from ...analysis.kernel.readings import read
from ...analysis.kernel.topology import NUMA_FACTS, NvLink, numa_rows, nvlinks
from ...metrics.catalogue.topology import NVLINK_COUNT, NVLINK_TRAFFIC
from ...model import Launch, Value
from ..numbers import UNKNOWN, brief, number
from ..page import Grid, Page, note
from .metric_list import metric_list


def numa_table(launch: Launch) -> Page:
    rows = [[_as_stored(value) for value in row] for row in numa_rows(launch)]
    if not rows:
        return []
    return [Grid([fact.label for fact in NUMA_FACTS], rows, "llll")]


def nvlink(kind: str, launch: Launch, baselines: Baselines[Launch]) -> Page:
    """Return the links' throughput, their topology or their properties, as the `kind` of item asks."""
    if launch.get(NVLINK_COUNT) == 0:
        return [note("This GPU has no NVLink connections.")]
    if kind == "nvlink_throughput":
        before = baselines.map(lambda baseline: read(baseline, NVLINK_TRAFFIC))
        return metric_list(read(launch, NVLINK_TRAFFIC), before)
    links = nvlinks(launch)
    if not links:
        return []
    if kind == "nvlink_topology":
        return [Grid(("Link", "Between", "Bandwidth"), [_topology(link) for link in links], "rlr")]
    rows = [_topology(link) + _properties(link) for link in links]
    return [Grid(("Link", "Between", "Bandwidth", "Ports", "Supports"), rows, "rlrll")]


def _topology(link: NvLink) -> list[str]:
    ends = " ─ ".join(f"{end.kind} {number(end.device)}" for end in link.ends)
    return [number(link.id), ends, brief(link.bandwidth, "byte/s")]


def _properties(link: NvLink) -> list[str]:
    ports = " → ".join(_as_stored(end.ports) for end in link.ends)
    return [ports, ", ".join(link.abilities)]


def _as_stored(value: Value) -> str:
    return UNKNOWN if value is None else str(value)
