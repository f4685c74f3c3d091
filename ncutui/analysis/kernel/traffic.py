"""The figures of the memory chart: what moved along each link, and how each unit fared."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...metrics.catalogue import l1_accesses, memory, paths
from ...metrics.catalogue.l1_accesses import L1Access, SharedAccess
from ...metrics.catalogue.naming import of_peak, per_second
from ...metrics.quantity import Quantity
from ...model import Launch
from .arithmetic import ratio, scale, total
from .readings import Reading, measured

KERNEL = "Kernel"
L1 = "L1/TEX"
SHARED = "Shared"
L2 = "L2"
DRAM = "DRAM"
SYSTEM = "System"
PEER = "Peer"


class Route(NamedTuple):
    """One way that data takes between two units. `near` is the unit on the kernel's side."""

    near: str
    far: str
    name: str
    is_inward: bool
    """Whether data moves towards the kernel."""

    @property
    def ends(self) -> str:
        """Its units in the order of the data, as in `DRAM → L2`."""
        if self.is_inward:
            return f"{self.far} → {self.near}"
        return f"{self.near} → {self.far}"


class Link(NamedTuple):
    """What a launch moved along one route."""

    route: Route
    amount: float | None
    unit: str
    """`req`, `inst` or `byte`."""
    of_peak: float | None = None
    """A percentage."""
    per_second: float | None = None


class UnitActivity(NamedTuple):
    """Percentages."""

    hit_rate: float | None = None
    busy: float | None = None


GLOBAL_LOAD = Route(KERNEL, L1, "Global load", is_inward=True)
GLOBAL_STORE = Route(KERNEL, L1, "Global store", is_inward=False)
SHARED_LOAD = Route(KERNEL, SHARED, "Load", is_inward=True)
SHARED_STORE = Route(KERNEL, SHARED, "Store", is_inward=False)
L2_READ = Route(L1, L2, "Read", is_inward=True)
L2_WRITE = Route(L1, L2, "Write", is_inward=False)
DRAM_READ = Route(L2, DRAM, "Read", is_inward=True)
DRAM_WRITE = Route(L2, DRAM, "Write", is_inward=False)

MAIN_ROUTES = (GLOBAL_LOAD, GLOBAL_STORE, SHARED_LOAD, SHARED_STORE, L2_READ, L2_WRITE, DRAM_READ, DRAM_WRITE)
"""It is news when nothing moves along one of these."""

_L1_ROUTES = {
    GLOBAL_LOAD: [l1_accesses.GLOBAL_LOAD],
    GLOBAL_STORE: [l1_accesses.GLOBAL_STORE],
    Route(KERNEL, L1, "Atomic", is_inward=False): [l1_accesses.GLOBAL_ATOMIC, l1_accesses.GLOBAL_REDUCTION],
    Route(KERNEL, L1, "Local load", is_inward=True): [l1_accesses.LOCAL_LOAD],
    Route(KERNEL, L1, "Local store", is_inward=False): [l1_accesses.LOCAL_STORE],
    Route(KERNEL, L1, "Texture", is_inward=True): [l1_accesses.TEXTURE],
    Route(KERNEL, L1, "Surface load", is_inward=True): [l1_accesses.SURFACE_LOAD],
    Route(KERNEL, L1, "Surface store", is_inward=False): [
        l1_accesses.SURFACE_STORE,
        l1_accesses.SURFACE_ATOMIC,
        l1_accesses.SURFACE_REDUCTION,
    ],
}
_SHARED_ROUTES = {
    SHARED_LOAD: [l1_accesses.SHARED_LOAD, l1_accesses.SHARED_MATRIX_LOAD],
    SHARED_STORE: [l1_accesses.SHARED_STORE, l1_accesses.SHARED_MATRIX_STORE],
    Route(KERNEL, SHARED, "Atomic", is_inward=False): [l1_accesses.SHARED_ATOMIC],
}
_OFF_GPU_ROUTES = {
    Route(L2, SYSTEM, "Read", is_inward=True): paths.SYSTEM_SECTORS_READ,
    Route(L2, SYSTEM, "Write", is_inward=False): paths.SYSTEM_SECTORS_WRITTEN,
    Route(L2, PEER, "Read", is_inward=True): paths.PEER_SECTORS_READ,
    Route(L2, PEER, "Write", is_inward=False): paths.PEER_SECTORS_WRITTEN,
}


def links(launch: Launch) -> list[Link]:
    """Return what moved along each route, from the kernel outwards. The asynchronous ones are there only if used."""
    found = [_l1_link(launch, route, accesses) for route, accesses in _L1_ROUTES.items()]
    found += [_shared_link(launch, route, accesses) for route, accesses in _SHARED_ROUTES.items()]
    found += _l2_links(launch, L2_READ, paths.BYTES_INTO_SM, paths.ASYNC_BYTES_INTO_SM)
    found += _l2_links(launch, L2_WRITE, paths.BYTES_OUT_OF_SM, paths.ASYNC_BYTES_OUT_OF_SM)
    found.append(_byte_link(launch, DRAM_READ, [memory.DRAM_BYTES_READ]))
    found.append(_byte_link(launch, DRAM_WRITE, [memory.DRAM_BYTES_WRITTEN]))
    found += [_byte_link(launch, route, sectors, memory.SECTOR_BYTES) for route, sectors in _OFF_GPU_ROUTES.items()]
    return found


def busiest_link(candidates: Iterable[Link]) -> Link | None:
    """Return the link that is nearest to its peak, if any was used."""
    used = [link for link in candidates if link.of_peak is not None and link.of_peak > 0]
    return max(used, key=lambda link: link.of_peak or 0, default=None)


def unit_activity(launch: Launch) -> dict[str, UnitActivity]:
    """Return the hit rate of each cache, and how busy each unit was."""
    l1_throughput = memory.L1_THROUGHPUT
    if not l1_throughput.is_in(launch.metrics):
        l1_throughput = memory.L1_THROUGHPUT_WHILE_ACTIVE
    return {
        L1: UnitActivity(launch.get(memory.L1_HIT_RATE), launch.get(l1_throughput)),
        SHARED: UnitActivity(busy=launch.get(of_peak(memory.ALL_SHARED_WAVEFRONTS))),
        L2: UnitActivity(launch.get(memory.L2_HIT_RATE), launch.get(memory.L2_THROUGHPUT)),
        DRAM: UnitActivity(busy=measured(launch, memory.DRAM_THROUGHPUT).number),
    }


def other_paths(launch: Launch) -> list[Reading]:
    """Return the traffic on the paths that have no link in the chart, as far as it was collected."""
    return [measured(launch, path) for path in paths.OTHER_PATHS if path.is_in(launch.metrics)]


def _l1_link(launch: Launch, route: Route, accesses: Sequence[L1Access]) -> Link:
    requests = [access.requests for access in accesses if access.requests]
    return Link(route, _sum(launch, requests), "req", _sum(launch, map(of_peak, requests)))


def _shared_link(launch: Launch, route: Route, accesses: Sequence[SharedAccess]) -> Link:
    instructions = _sum(launch, [access.instructions for access in accesses])
    main_access = accesses[0]
    return Link(route, instructions, "inst", _sum(launch, [of_peak(main_access.wavefronts)]))


def _l2_links(launch: Launch, route: Route, port: Quantity, asynchronous: Sequence[Quantity]) -> list[Link]:
    """Return the traffic through the SM's port, with a link of its own for what went to or from shared memory."""
    whole = _byte_link(launch, route, [port])
    all_bytes = whole.amount or 0
    async_bytes = min(_sum(launch, asynchronous) or 0, all_bytes)
    if async_bytes <= 0:
        return [whole]
    async_route = route._replace(near=SHARED, name=f"Async {route.name.lower()}")
    return [_part(whole, route, all_bytes - async_bytes), _part(whole, async_route, async_bytes)]


def _part(whole: Link, route: Route, amount: float) -> Link:
    """Return some of a link's bytes, with their part of its rate and of its percentage."""
    part_of_peak = ratio(whole.of_peak, whole.amount, amount)
    rate = ratio(whole.per_second, whole.amount, amount)
    return Link(route, amount, whole.unit, part_of_peak, rate)


def _byte_link(launch: Launch, route: Route, counts: Sequence[Quantity], bytes_each: int = 1) -> Link:
    amount = scale(_sum(launch, counts), bytes_each)
    rate = scale(_sum(launch, map(per_second, counts)), bytes_each)
    if rate is None:
        rate = ratio(amount, launch.duration_ns, 1e9)
    return Link(route, amount, "byte", _sum(launch, map(of_peak, counts)), rate)


def _sum(launch: Launch, quantities: Iterable[Quantity]) -> float | None:
    """Return the sum of those quantities that this GPU has."""
    readings = [measured(launch, quantity) for quantity in quantities]
    return total(each.number for each in readings if each.collected)
