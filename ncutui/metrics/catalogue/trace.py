"""What a trace records of a launch that ncu has no metric for."""

from ..quantity import Quantity

BYTES_WRITTEN = Quantity("Bytes copied or set", "trace__bytes.sum")
SHARED_MEMORY = Quantity("Shared memory per block", "launch__shared_mem_per_block")
