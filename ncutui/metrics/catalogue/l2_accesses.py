"""The counters of each kind of access to L2, by its client and by its eviction policy."""

from typing import NamedTuple

from ..quantity import OF_PEAK, Quantity


class L2Access(NamedTuple):
    label: str
    requests: Quantity
    sectors: Quantity
    of_peak: Quantity
    hits: Quantity
    misses: Quantity
    misses_to_dram: Quantity
    misses_to_system: Quantity
    misses_to_peer: Quantity


class Lookups(NamedTuple):
    hits: Quantity
    misses: Quantity


def _access(label: str, client: str, operation: str = "") -> L2Access:
    sectors = f"lts__t_sectors{client}{operation}"

    def misses_to(memory: str, aperture: str) -> Quantity:
        name = f"lts__t_sectors{client}_aperture_{aperture}{operation}_lookup_miss.sum"
        return Quantity(f"{label}: L2 misses to {memory}", name)

    return L2Access(
        label,
        requests=Quantity(f"{label}: L2 requests", f"lts__t_requests{client}{operation}.sum"),
        sectors=Quantity(f"{label}: L2 sectors", f"{sectors}.sum"),
        of_peak=Quantity(f"{label}: L2 sectors, of peak", sectors + OF_PEAK),
        hits=Quantity(f"{label}: L2 sectors that hit", f"{sectors}_lookup_hit.sum"),
        misses=Quantity(f"{label}: L2 sectors that missed", f"{sectors}_lookup_miss.sum"),
        misses_to_dram=misses_to("DRAM", "device"),
        misses_to_system=misses_to("system memory", "sysmem"),
        misses_to_peer=misses_to("peer memory", "peer"),
    )


def _by_policy(client: str) -> dict[str, Lookups]:
    lookups = {}
    for label, policy in EVICTION_POLICIES.items():
        sectors = f"lts__t_sectors{client}_evict_{policy}"
        lookups[label] = Lookups(
            hits=Quantity(f"L2 hits, evict {policy}", f"{sectors}_lookup_hit.sum"),
            misses=Quantity(f"L2 misses, evict {policy}", f"{sectors}_lookup_miss.sum"),
        )
    return lookups


L2_ACCESSES = (
    _access("L1 load", "_srcunit_tex", "_op_read"),
    _access("L1 store", "_srcunit_tex", "_op_write"),
    _access("L1 atomic", "_srcunit_tex", "_op_atom_dot_alu"),
    _access("L1 atomic CAS", "_srcunit_tex", "_op_atom_dot_cas"),
    _access("L1 reduction", "_srcunit_tex", "_op_red"),
    _access("L1 total", "_srcunit_tex"),
    _access("Constants, code", "_srcunit_gcc"),
    _access("ECC", "_data_ecc"),
    _access("L2 fabric", "_srcunit_ltcfabric"),
    _access("GPU total", ""),
)

EVICTION_POLICIES = {"First": "first", "Normal": "normal", "Demote": "normal_demote", "Last": "last"}

LOOKUPS_BY_POLICY = {
    "L1 load": _by_policy("_srcunit_tex_op_read"),
    "L1 store": _by_policy("_srcunit_tex_op_write"),
    "L1 atomic": _by_policy("_srcunit_tex_op_atom"),
    "L1 total": _by_policy("_srcunit_tex"),
    "L2 fabric": _by_policy("_srcunit_ltcfabric"),
    "GPU total": _by_policy(""),
}
"""By client, then by policy."""
