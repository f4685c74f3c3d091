"""How the GPU is connected: its NVLinks, and the CPUs and memory nearest to it."""

from typing import Literal, NamedTuple

from ...metrics.catalogue import topology
from ...metrics.quantity import Quantity
from ...model import Launch, Value

NUMA_FACTS = (topology.NUMA_DEVICES, topology.NUMA_CPUS, topology.NUMA_NODE_BY_CPU, topology.NUMA_NODE_BY_MEMORY)


class LinkEnd(NamedTuple):
    kind: Literal["CPU", "GPU"]
    device: Value
    ports: Value


class NvLink(NamedTuple):
    id: Value
    ends: tuple[LinkEnd, LinkEnd]
    bandwidth: float
    """In bytes per second."""
    abilities: list[str]


def numa_rows(launch: Launch) -> list[list[Value]]:
    """Return the `NUMA_FACTS` of each device."""
    devices = topology.NUMA_DEVICES.instances(launch.metrics).keys
    return [[_instance(launch, fact, device) for fact in NUMA_FACTS] for device in devices]


def nvlinks(launch: Launch) -> list[NvLink]:
    links = []
    for link, bandwidth in topology.NVLINK_BANDWIDTH.instances(launch.metrics).numbers().items():
        ends = (_end(launch, link, 0), _end(launch, link, 1))
        abilities = [ability.label for ability in topology.NVLINK_ABILITIES if _instance(launch, ability, link)]
        links.append(NvLink(link, ends, bandwidth, abilities))
    return links


def _end(launch: Launch, link: Value, end: int) -> LinkEnd:
    is_cpu = _instance(launch, topology.NVLINK_DEVICE_TYPES[end], link) == topology.CPU_DEVICE_TYPE
    return LinkEnd(
        kind="CPU" if is_cpu else "GPU",
        device=_instance(launch, topology.NVLINK_DEVICE_IDS[end], link),
        ports=_instance(launch, topology.NVLINK_PORTS[end], link),
    )


def _instance(launch: Launch, quantity: Quantity, key: Value) -> Value:
    keys, values = quantity.instances(launch.metrics)
    return dict(zip(keys, values, strict=True)).get(key)
