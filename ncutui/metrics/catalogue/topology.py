"""How the GPU is connected. These have an instance for each NVLink, or for each device."""

from ...model import MetricRef
from ..quantity import Quantity

NUMA_DEVICES = Quantity("Device", "numa__dev_display_name_all")
NUMA_CPUS = Quantity("CPUs", "numa__cpu_affinity")
NUMA_NODE_BY_CPU = Quantity("Node by CPU", "numa__id_cpu")
NUMA_NODE_BY_MEMORY = Quantity("Node by memory", "numa__id_memory")

NVLINK_COUNT = Quantity("NVLinks", "nvlink__count_logical")
NVLINK_BANDWIDTH = Quantity("NVLink bandwidth", "nvlink__bandwidth")

# These have a quantity for each end of a link.
NVLINK_DEVICE_IDS = (Quantity("First device", "nvlink__dev0Id"), Quantity("Second device", "nvlink__dev1Id"))
NVLINK_DEVICE_TYPES = (Quantity("First type", "nvlink__dev0type"), Quantity("Second type", "nvlink__dev1type"))
NVLINK_PORTS = (
    Quantity("Source ports", "nvlink__source_ports"),
    Quantity("Destination ports", "nvlink__destination_ports"),
)
CPU_DEVICE_TYPE = 2

NVLINK_ABILITIES = (
    Quantity("direct", "nvlink__is_direct_link"),
    Quantity("peer access", "nvlink__peer_access"),
    Quantity("peer atomics", "nvlink__peer_atomic"),
    Quantity("system access", "nvlink__system_access"),
    Quantity("system atomics", "nvlink__system_atomic"),
)
NVLINK_TRAFFIC = (MetricRef("regex:nvlrx__.*"), MetricRef("regex:nvltx__.*"))
"""All that was counted of what the links received and sent."""
