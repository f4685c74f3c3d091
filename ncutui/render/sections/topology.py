"""How the GPU is connected: its NVLinks, and the CPUs and memory nearest to it."""

from ...model import Launch, MetricRef, Value
from ..numbers import UNKNOWN, brief, number
from ..page import Grid, Page
from .readings import read
from .tables import metric_list, note

_NUMA_COLUMNS = {
    "Device": "numa__dev_display_name_all",
    "CPUs": "numa__cpu_affinity",
    "Node by CPU": "numa__id_cpu",
    "Node by memory": "numa__id_memory",
}
_ABILITIES = {
    "nvlink__is_direct_link": "direct",
    "nvlink__peer_access": "peer access",
    "nvlink__peer_atomic": "peer atomics",
    "nvlink__system_access": "system access",
    "nvlink__system_atomic": "system atomics",
}
_NVLINK_TRAFFIC = (MetricRef("regex:nvlrx__.*"), MetricRef("regex:nvltx__.*"))
_CPU = 2


def numa_table(launch: Launch) -> Page:
    columns = [_by_key(launch, name) for name in _NUMA_COLUMNS.values()]
    rows = [[str(column.get(device, UNKNOWN)) for column in columns] for device in columns[0]]
    return [Grid(list(_NUMA_COLUMNS), rows, "llll")] if rows else []


def nvlink(kind: str, launch: Launch, baseline: Launch | None) -> Page:
    if launch.metrics.number("nvlink__count_logical") == 0:
        return [note("This GPU has no NVLink connections.")]
    if kind == "nvlink_throughput":
        return metric_list(read(launch, _NVLINK_TRAFFIC), read(baseline, _NVLINK_TRAFFIC) if baseline else None)
    links = launch.metrics.instances("nvlink__bandwidth").numbers()
    rows = [
        [number(link), f"{_end(launch, link, 0)} ─ {_end(launch, link, 1)}", brief(bandwidth, "byte/s")]
        for link, bandwidth in links.items()
    ]
    if kind == "nvlink_topology":
        return [Grid(("Link", "Between", "Bandwidth"), rows, "rlr")] if rows else []
    for row, link in zip(rows, links, strict=True):
        ports = (_by_key(launch, f"nvlink__{end}_ports").get(link, UNKNOWN) for end in ("source", "destination"))
        row.append(" → ".join(map(str, ports)))
        row.append(", ".join(ability for name, ability in _ABILITIES.items() if _by_key(launch, name).get(link)))
    return [Grid(("Link", "Between", "Bandwidth", "Ports", "Supports"), rows, "rlrll")] if rows else []


def _end(launch: Launch, link: Value, side: int) -> str:
    kind, device = (_by_key(launch, f"nvlink__dev{side}{fact}").get(link) for fact in ("type", "Id"))
    return f"{'CPU' if kind == _CPU else 'GPU'} {number(device)}"


def _by_key(launch: Launch, name: str) -> dict[Value, Value]:
    return dict(zip(*launch.metrics.instances(name), strict=True))
