"""The counters of FP16 instructions outside the tensor cores."""

from functools import lru_cache

from ..quantity import Quantity
from .capture import OPCODES_WITH_MODIFIERS

THREADS_BY_OPCODE = Quantity(
    "Thread instructions by opcode and modifiers",
    "sass__thread_inst_executed_true_per_opcode_with_modifier_all",
    OPCODES_WITH_MODIFIERS.name,  # Older reports count only warps, which gives nearly the same proportions.
)

_COUNTERS = {
    "HADD2": "thread_inst_executed_op_hadd_",
    "HMUL2": "thread_inst_executed_op_hmul_",
    "HFMA2": "thread_inst_executed_op_hfma_",
}
FP16_OPCODES = tuple(_COUNTERS)


@lru_cache(maxsize=256)
def fp16_opcode_of(name: str) -> str | None:
    """Return the FP16 opcode that a metric counts, if it counts one."""
    for opcode, counter in _COUNTERS.items():
        if counter in name:
            return opcode
    return None
