"""Kernels that run only because Proton is recording. They are none of the program's work."""

METRIC_KERNEL = "<metric>"
"""It copies declared work out of a CUDA graph."""

_METADATA_SCOPE = "__proton_launch_metadata"


def is_metadata_scope(name: str) -> bool:
    """Return whether this is the scope around a `launch_metadata` function, which may name its kernel after a colon."""
    return name.partition(":")[0] == _METADATA_SCOPE


def overhead_warnings(launches: int) -> list[str]:
    if not launches:
        return []
    return [f"launches that only computed or copied metadata for Proton are left out: {launches:,}"]
