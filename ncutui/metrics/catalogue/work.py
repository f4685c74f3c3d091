"""The arithmetic that a launch did in all, and the bytes that DRAM could have moved."""

from ..quantity import Quantity
from .device import ATTRIBUTE_PREFIX

DECLARED_FLOPS = Quantity("Declared FLOPs", "proton__flops.sum")
DECLARED_BYTES = Quantity("Declared bytes", "proton__bytes.sum")

MEMORY_BUS_WIDTH = Quantity("Memory bus width", f"{ATTRIBUTE_PREFIX}global_memory_bus_width")
SCHEDULER_CLOCK = Quantity("Scheduler clock", "smsp__cycles_elapsed.avg.per_second")


def _per_cycle(operation: str) -> Quantity:
    name = f"smsp__sass_thread_inst_executed_op_{operation}_pred_on.sum.per_cycle_elapsed"
    return Quantity(f"{operation.upper()} instructions a cycle", name)


FFMA_PER_CYCLE = _per_cycle("ffma")
FLOPS_PER_INSTRUCTION = {
    FFMA_PER_CYCLE: 2,
    _per_cycle("fadd"): 1,
    _per_cycle("fmul"): 1,
    _per_cycle("dfma"): 2,
    _per_cycle("dadd"): 1,
    _per_cycle("dmul"): 1,
    # These work on pairs.
    _per_cycle("hfma"): 4,
    _per_cycle("hadd"): 2,
    _per_cycle("hmul"): 2,
}


def _tensor_flops(*spellings: str) -> Quantity:
    return Quantity("Tensor operations", *(f"sm__ops_path_tensor_src_{spelling}.sum" for spelling in spellings))


TENSOR_FLOPS = (
    _tensor_flops("fp64"),
    _tensor_flops("tf32_dst_fp32", "tf32_dst_fp32_sparsity_off"),
    _tensor_flops("bf16_dst_fp32", "bf16_dst_fp32_sparsity_off"),
    _tensor_flops("fp16", "fp16_dst_fp32", "fp16_dst_fp32_sparsity_off"),
    _tensor_flops("fp8", "fp8_sparsity_off"),
)
"""By the type of their operands."""
