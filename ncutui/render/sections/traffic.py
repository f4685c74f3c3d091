"""The figures of the memory chart: what moved along each link, and how each unit fared."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Launch
from .readings import first_collected, ratio, total

SECTOR_BYTES = 32
OF_PEAK = ".pct_of_peak_sustained_elapsed"
KERNEL, L1, SHARED, L2, DRAM, SYSTEM, PEER = "Kernel", "L1/TEX", "Shared", "L2", "DRAM", "System", "Peer"

_REQUESTS = "l1tex__t_requests_pipe_"
_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared"
_INTO_SM, _OUT_OF_SM = "l1tex__m_xbar2l1tex_read_bytes", "l1tex__m_l1tex2xbar_write_bytes"
_ASYNC_BYPASS = "sm__sass_l1tex_m_xbar2l1tex_read_bytes_mem_global_op_ldgsts_cache_bypass"
# Name, whether data moves towards the kernel, and the kinds of request.
_L1_REQUESTS = (
    ("Global load", True, ["lsu_mem_global_op_ld"]),
    ("Global store", False, ["lsu_mem_global_op_st"]),
    ("Atomic", False, ["lsu_mem_global_op_atom", "lsu_mem_global_op_red"]),
    ("Local load", True, ["lsu_mem_local_op_ld"]),
    ("Local store", False, ["lsu_mem_local_op_st"]),
    ("Texture", True, ["tex_mem_texture"]),
    ("Surface load", True, ["tex_mem_surface_op_ld"]),
    ("Surface store", False, ["tex_mem_surface_op_st", "tex_mem_surface_op_atom", "tex_mem_surface_op_red"]),
)


class Link(NamedTuple):
    """`near` is the end on the kernel's side, and `inward` says that data moves towards it."""

    near: str
    far: str
    name: str
    inward: bool
    amount: float | None
    unit: str
    of_peak: float | None = None
    per_second: float | None = None
    essential: bool = False
    """Drawn even when nothing moved."""

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.near, self.far, self.name

    @property
    def route(self) -> str:
        return f"{self.far} → {self.near}" if self.inward else f"{self.near} → {self.far}"


class Unit(NamedTuple):
    """Percentages."""

    hit_rate: float | None = None
    busy: float | None = None


def units(launch: Launch) -> dict[str, Unit]:
    number = launch.metrics.number
    dram = first_collected(launch, f"gpu__dram_throughput.avg{OF_PEAK}", f"dram__throughput.avg{OF_PEAK}")
    l1 = first_collected(
        launch, f"l1tex__throughput.avg{OF_PEAK}", "l1tex__throughput.avg.pct_of_peak_sustained_active"
    )
    return {
        L1: Unit(number("l1tex__t_sector_hit_rate.pct"), l1.number),
        SHARED: Unit(busy=number(f"{_WAVEFRONTS}.sum{OF_PEAK}")),
        L2: Unit(number("lts__t_sector_hit_rate.pct"), number(f"lts__throughput.avg{OF_PEAK}")),
        DRAM: Unit(busy=dram.number),
    }


def links(launch: Launch) -> list[Link]:
    return [*_kernel_links(launch), *_l2_links(launch), *_memory_links(launch)]


def shared_instructions(launch: Launch, direction: str) -> str:
    """The name of the metric that counts shared loads (`ld`) or stores (`st`)."""
    old = {"ld": "sass__inst_executed_shared_loads", "st": "sass__inst_executed_shared_stores"}[direction]
    return first_collected(launch, f"smsp__sass_inst_executed_op_shared_{direction}.sum", old).name


def shared_wavefronts(launch: Launch, operation: str) -> str:
    """The name of the metric, which for some operations is counted in software."""
    software = f"smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_{operation}.sum"
    return first_collected(launch, f"{_WAVEFRONTS}_op_{operation}.sum", software).name


def _sum(launch: Launch, names: list[str], suffix: str = "") -> float | None:
    """Of those that this GPU has."""
    return total(launch.metrics.number(name + suffix) for name in names if name + suffix in launch.metrics)


def _kernel_links(launch: Launch) -> Iterator[Link]:
    for name, inward, kinds in _L1_REQUESTS:
        requests = [f"{_REQUESTS}{kind}.sum" for kind in kinds]
        amount, of_peak = _sum(launch, requests), _sum(launch, requests, OF_PEAK)
        yield Link(KERNEL, L1, name, inward, amount, "req", of_peak, essential=name.startswith("Global"))
    for name, operation, instructions in (
        ("Load", "ld", [shared_instructions(launch, "ld"), "smsp__inst_executed_op_ldsm.sum"]),
        ("Store", "st", [shared_instructions(launch, "st"), "smsp__inst_executed_op_shared_stsm.sum"]),
        ("Atomic", "atom", ["smsp__inst_executed_op_shared_atom.sum"]),
    ):
        amount, of_peak = _sum(launch, instructions), _sum(launch, [shared_wavefronts(launch, operation)], OF_PEAK)
        yield Link(KERNEL, SHARED, name, operation == "ld", amount, "inst", of_peak, essential=operation != "atom")


def _l2_links(launch: Launch) -> Iterator[Link]:
    """The SM's port counts all its traffic. What went straight to or from shared memory gets its own link."""
    for name, inward, port, direct in (
        ("Read", True, _INTO_SM, [f"{_INTO_SM}_mem_global_op_tma_ld", _ASYNC_BYPASS]),
        ("Write", False, _OUT_OF_SM, [f"{_OUT_OF_SM}_mem_global_op_tma_st", f"{_OUT_OF_SM}_mem_global_op_tma_red"]),
    ):
        whole = _bytes(launch, Link(L1, L2, name, inward, None, "byte", essential=True), [f"{port}.sum"])
        bypassing = min(_sum(launch, direct, ".sum") or 0, whole.amount or 0)
        if bypassing > 0:
            yield _part(whole, (whole.amount or 0) - bypassing)
            yield _part(whole, bypassing)._replace(near=SHARED, name=f"Async {name.lower()}", essential=False)
        else:
            yield whole


def _memory_links(launch: Launch) -> Iterator[Link]:
    for name, inward in (("Read", True), ("Write", False)):
        link = Link(L2, DRAM, name, inward, None, "byte", essential=True)
        yield _bytes(launch, link, [f"dram__bytes_{name.lower()}.sum"])
    for far, aperture in ((SYSTEM, "sysmem"), (PEER, "peer")):
        for name, operations in (("Read", ["read"]), ("Write", ["write", "red", "atom"])):
            stems = [f"lts__t_sectors_srcunit_tex_aperture_{aperture}_op_{operation}" for operation in operations]
            sectors = [first_collected(launch, f"{stem}.sum", f"{stem}_lookup_miss.sum").name for stem in stems]
            yield _bytes(launch, Link(L2, far, name, name == "Read", None, "byte"), sectors, SECTOR_BYTES)


def _bytes(launch: Launch, link: Link, names: list[str], size: int = 1) -> Link:
    amount, rate = (ratio(_sum(launch, names, suffix), 1, size) for suffix in ("", ".per_second"))
    rate = ratio(amount, launch.duration_ns, 1e9) if rate is None else rate
    return link._replace(amount=amount, of_peak=_sum(launch, names, OF_PEAK), per_second=rate)


def _part(whole: Link, amount: float) -> Link:
    of_peak, rate = (ratio(figure, whole.amount, amount) for figure in (whole.of_peak, whole.per_second))
    return whole._replace(amount=amount, of_peak=of_peak, per_second=rate)
