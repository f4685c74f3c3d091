"""Which way a metric should move, all else being equal, told from its name."""

import re
from enum import IntEnum
from functools import lru_cache


class Direction(IntEnum):
    LOWER = -1
    NEITHER = 0
    HIGHER = 1


LOWER, NEITHER, HIGHER = Direction

# The first pattern found in the name decides.
_DIRECTIONS = (
    (r"^(device|profiler|nvlink|numa)__|\.(peak_sustained|max_rate)", NEITHER),
    # A warp that is selected, or waits only for its turn, is not held up.
    (r"stalled_(not_)?selected", NEITHER),
    (r"stalled_|_warp_latency|issue_inst0|warps_active_per_inst|pcsamp_sample_count", LOWER),
    (r"conflict|excessive|spill|divergent|_unexecuted", LOWER),
    (r"hit_rate|bytes_per_sector|threads_uniform|thread_inst_executed\w*_per_inst|avg_thread_executed", HIGHER),
    (r"__warps_(active|eligible)\.\w+\.p|__maximum_warps|__issue_active\.\w+\.p", HIGHER),
    (r"__inst_(executed|issued)\.\w+\.p|^dram__bytes\w*\.\w+\.per_second", HIGHER),
    # A busy unit may be doing useful work or wasted work, and a clock is neither good nor bad.
    (r"\.(pct|per_|peak)|_pct$", NEITHER),
    (r"^gpu__time_|^proton__cycles|^(gpc|sm)__cycles_elapsed|sectors_per_request", LOWER),
    (r"^\w+__inst_(executed|issued)(\.|$)|^inst_executed$|_(mem|op)_local", LOWER),
    (r"^(dram|lts|l1tex)__\w*(bytes|sectors|wavefronts)(?!\w*_hit)\w*\.sum$", LOWER),
    (r"^memory_l[12]_(?!\w*ideal)", LOWER),
)


@lru_cache(maxsize=8192)
def better_direction(name: str) -> Direction:
    """Return the better direction for any metric, or NEITHER where it depends on the kernel."""
    for pattern, direction in _DIRECTIONS:
        if re.search(pattern, name):
            return direction
    return NEITHER
