"""Metrics that have a value for each instruction."""

import re
from functools import cache

from ...model import Excess
from ..quantity import Quantity

SAMPLES = Quantity("PC samples", "smsp__pcsamp_sample_count")
EXECUTED = Quantity("Warp instructions executed", "inst_executed")
THREADS_EXECUTED = Quantity("Threads that were predicated on", "thread_inst_executed_true")
THREADS_REACHED = Quantity("Threads, predicated on or off", "thread_inst_executed")
DIVERGENT_BRANCHES = Quantity("Divergent branches", "smsp__branch_targets_threads_divergent")
ADDRESS_SPACE = Quantity("Address space", "memory_type")
ACCESS_SIZE = Quantity("Access size", "memory_access_size_type")
ACCESS_TYPE = Quantity("Access type", "memory_access_type")
READ, WRITE, READ_AND_WRITE = 2, 4, 6
"""The values of `ACCESS_TYPE`, for all but atomics."""

GLOBAL_LINES = Quantity("L1 lines that global accesses touch", "memory_l1_tag_requests_global")
GLOBAL_SECTORS = Quantity("Sectors that global accesses ask for", "memory_l2_theoretical_sectors_global")
IDEAL_GLOBAL_SECTORS = Quantity("Sectors that global accesses need", "memory_l2_theoretical_sectors_global_ideal")
EXCESSIVE_GLOBAL_SECTORS = Quantity("Excessive L2 sectors", "derived__memory_l2_theoretical_sectors_global_excessive")
LOCAL_SECTORS = Quantity("Local memory sectors", "memory_l2_theoretical_sectors_local")
SHARED_WAVEFRONTS = Quantity("Wavefronts that shared accesses take", "memory_l1_wavefronts_shared")
IDEAL_SHARED_WAVEFRONTS = Quantity("Wavefronts that shared accesses need", "memory_l1_wavefronts_shared_ideal")

GLOBAL_EXCESS = Excess(GLOBAL_SECTORS.name, IDEAL_GLOBAL_SECTORS.name, "global accesses")
SHARED_EXCESS = Excess(SHARED_WAVEFRONTS.name, IDEAL_SHARED_WAVEFRONTS.name, "shared wavefronts")

CAUSED_STALLS = "caused stalls"
"""Ours: the samples of waits for memory, moved to the load that each waits for."""

STALL_SAMPLES_PREFIX = "smsp__pcsamp_warps_issue_stalled_"
# Being selected, or waiting only for a turn, is no stall.
TRUE_STALL_SAMPLES = re.compile(rf"{STALL_SAMPLES_PREFIX}(?!(not_)?selected)\w+(?<!_not_issued)")

_PREFIXES = ("smsp__pcsamp", "derived__", "memory_", "smsp__branch", "smsp__sass", "sass__", "smsp__inst")


@cache
def stall_samples(reason: str) -> Quantity:
    """Return the samples in which a warp was stalled for a reason such as `long_scoreboard`."""
    return Quantity(f"Stall samples: {reason}", STALL_SAMPLES_PREFIX + reason)


def may_be_by_instruction(name: str) -> bool:
    """Return whether a metric is of a family that has a value for each instruction."""
    return name.startswith(_PREFIXES) or "__" not in name
