"""What can be told of any metric from its name alone."""

import re

RAW_NAME = r"[\w.:]*(?:__|inst_executed|memory_l[12]_)[\w.]*"
"""A pattern that tells a metric's name from a kernel's."""

_SAYS_NOTHING_OF_SPEED = re.compile(
    r"^(device|profiler|nvlink|numa)__|__cycles_elapsed|_(id|launch_count)$|^launch__(function_pcs|\w+_dim_)"
)


def is_total(name: str) -> bool:
    """Return whether a metric adds up over launches, as a count does and a rate does not."""
    return name.endswith(".sum") or name.startswith("smsp__pcsamp")


def is_bookkeeping(name: str) -> bool:
    """Return whether a metric describes the machine or the capture, and so explains no change in a kernel."""
    return bool(_SAYS_NOTHING_OF_SPEED.search(name))


def is_counter(name: str) -> bool:
    """Return whether a metric had to be counted. Every launch has its attributes and its theoretical occupancy."""
    return not name.startswith("launch__") and "maximum_warps" not in name
