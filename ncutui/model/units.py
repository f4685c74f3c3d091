"""A metric's base unit, told from its name. Reports do not store units.

A name reads `unit__quantity_qualifiers.rollup.submetric`. The quantity gives the unit, and the submetric
turns it into a rate or a percentage.
"""

import re
from functools import lru_cache

# The first pattern found in the part before the rollup gives the unit.
_QUANTITIES = [
    (re.compile(pattern), unit)
    for pattern, unit in (
        (r"^(device|nvlink|numa|c2clink)__|^group:|^derived_temp", ""),
        (r"^smsp__inst_executed_memdesc|^memory_l2_sectors", "byte"),  # Old names, to which ncu gives this unit.
        (r"^derived__pct_occupancy_per_register", "%/register"),
        (r"^derived__pct_occupancy_per_shared", "%/byte"),
        (r"^derived__pct_occupancy_per_block|_pct$", "%"),
        (r"^launch__(block_dim_|occupancy_limit_|cluster_max_potential)|ctas_launched", "block"),
        (r"^launch__cluster_max_active", "cluster"),
        (r"^launch__registers_per_thread", "register/thread"),
        (r"^launch__shared_mem_per_block", "byte/block"),
        (r"^launch__(shared_mem_config|persisting_l2_cache)_size", "byte"),
        (r"^launch__sm_count", "SM"),
        (r"^launch__thread_count|^derived__.*avg_thread", "thread"),
        (r"_average_warp(_latency|s_active)_per_|__(icc|imc)_requests|_writeback_active", "cycle"),
        (r"^launch__|_per_opcode|_per_inst_executed$|_evict_type$|^derived__l1tex", ""),
        (r"^gpu__time_|_interval_time$", "ns"),
        (r"^memory_l[12]_(tag_requests|wavefronts|theoretical)", "sectors"),
        (r"^memory_|^(lrc|lts)__average_|^gcc__xbar2gcc", ""),
        (r"pcsamp_warps_issue_stalled_branch|_branch_targets", "branches"),
        (r"_average_warps_issue_stalled", "inst"),
        (r"_bytes_per_sector", "byte/sector"),
        (r"_bytes", "byte"),
        (r"_sectors", "sector"),
        (r"^(lts|gcc|idc)__.*requests", "request"),
        (r"_cycles", "cycle"),
        (r"(^|_)inst_(executed|issued)", "inst"),
        (r"_warps_", "warp"),
        (r"_passes", "pass"),
        (r"_merged_samples", "sample"),
    )
]
_SAMPLER_PREFIX = re.compile(r"^(pmsampling:)?(\w+\.Triage\w*\.)?")


@lru_cache(maxsize=8192)
def unit_of(name: str) -> str:
    """The unit in ncu's spelling (`ns`, `byte/s`, `%`), or an empty string for a plain count or text."""
    quantity, *suffixes = _SAMPLER_PREFIX.sub("", name, count=1).split(".")
    submetric = suffixes[-1] if suffixes else ""
    if submetric.startswith("pct"):
        return "%"
    unit = next((unit for pattern, unit in _QUANTITIES if pattern.search(quantity)), "")
    if not unit or quantity.startswith("derived__"):
        return unit
    if submetric == "per_second":
        return "hz" if unit == "cycle" else f"{unit}/s"
    if submetric.startswith(("per_cycle", "peak_sustained")):
        # Warps are counted once a cycle, so their count per cycle is again a number of warps.
        return {"cycle": "", "warp": "warp"}.get(unit, f"{unit}/cycle")
    return unit
