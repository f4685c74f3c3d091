"""What the GPU has."""

from ..quantity import Quantity

ATTRIBUTE_PREFIX = "device__attribute_"


def _attribute(label: str, name: str) -> Quantity:
    return Quantity(label, ATTRIBUTE_PREFIX + name)


WARP_SLOTS = _attribute("Warp slots per SM", "max_warps_per_multiprocessor")
SHARED_MEMORY_PER_SM = _attribute("Shared memory per SM", "max_shared_memory_per_multiprocessor")
FP64_SLOWDOWN = _attribute("FP32's rate over FP64's", "single_to_double_precision_perf_ratio")

# A launch may use fewer than the GPU has, under MPS or in a green context.
SM_COUNT = Quantity("SMs", "launch__sm_count", f"{ATTRIBUTE_PREFIX}multiprocessor_count")
