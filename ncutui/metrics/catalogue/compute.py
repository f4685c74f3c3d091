"""The SM's pipes, and the instructions that they execute."""

from ..quantity import OF_PEAK, OF_PEAK_WHILE_ACTIVE, Formula, Quantity


def _pipe(label: str, *counters: str) -> Quantity:
    """Return a pipe's throughput. Some sections have it only over active cycles, which errs on the busy side."""
    names = [counter + ending for ending in (OF_PEAK, OF_PEAK_WHILE_ACTIVE) for counter in counters]
    return Quantity(f"{label} throughput", *names)


COMPUTE_THROUGHPUT = Quantity("Compute throughput", f"sm__throughput{OF_PEAK}")
MEMORY_PIPES_THROUGHPUT = Quantity("Memory pipes busy", f"sm__memory_throughput{OF_PEAK}")
BUSIEST_PIPE_THROUGHPUT = Quantity(
    "Throughput of the SM's busiest part",
    COMPUTE_THROUGHPUT.name,
    formulas=[Formula(max, (_pipe("Instruction", "sm__instruction_throughput"), MEMORY_PIPES_THROUGHPUT))],
)
ISSUE_THROUGHPUT = _pipe("Issue", "sm__issue_active", "sm__inst_issued")
FP32_THROUGHPUT = _pipe("FP32 pipe", "sm__pipe_fma_cycles_active")
FP64_THROUGHPUT = _pipe("FP64 pipe", "sm__pipe_fp64_cycles_active")
ALU_THROUGHPUT = _pipe("ALU", "sm__pipe_alu_cycles_active")
SFU_THROUGHPUT = _pipe("SFU", "sm__inst_executed_pipe_xu")
LSU_THROUGHPUT = _pipe("LSU", "sm__inst_executed_pipe_lsu")
TENSOR_THROUGHPUT = _pipe("Tensor pipe", "sm__pipe_tensor_cycles_active", "sm__pipe_tensor_cycles_active_v2")
TMA_THROUGHPUT = Quantity("Bulk copy throughput", f"sm__pipe_tma_cycles_active{OF_PEAK}")
FP64_BUSY_WHILE_ACTIVE = Quantity("FP64 pipe busy", f"sm__pipe_fp64_cycles_active{OF_PEAK_WHILE_ACTIVE}")
TENSOR_BUSY_WHILE_ACTIVE = Quantity("Tensor pipe busy", f"sm__pipe_tensor_cycles_active{OF_PEAK_WHILE_ACTIVE}")
PEAK_FP32_FMAS = Quantity("Peak FP32 FMAs a cycle", "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained")
PEAK_FP64_FMAS = Quantity("Peak FP64 FMAs a cycle", "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained")
PEAK_INTEGER_INSTRUCTIONS = Quantity(
    "Peak integer instructions", "sm__sass_thread_inst_executed_op_integer_pred_on.sum.peak_sustained"
)

INSTRUCTIONS = Quantity("Warp instructions executed", "smsp__inst_executed.sum")
INSTRUCTIONS_ISSUED = Quantity("Warp instructions issued", "smsp__inst_issued.sum")
INSTRUCTIONS_PER_SCHEDULER = Quantity("Executed per scheduler", "smsp__inst_executed.avg")
ISSUED_PER_SCHEDULER = Quantity("Issued per scheduler", "smsp__inst_issued.avg")
INSTRUCTIONS_BY_OPCODE = Quantity("Warp instructions by opcode", "sass__inst_executed_per_opcode")
INSTRUCTIONS_BY_VARIANT = Quantity(
    "Warp instructions by opcode and modifiers", "sass__inst_executed_per_opcode_with_modifier_all"
)
THREADS_BY_OPCODE = Quantity("Thread instructions by opcode", "sass__thread_inst_executed_true_per_opcode")
SPILL_INSTRUCTIONS = Quantity("Spill instructions", "sass__inst_executed_register_spilling")

ACTIVE_THREADS = Quantity("Active threads per warp", "smsp__thread_inst_executed_per_inst_executed.ratio")
PREDICATED_ON_THREADS = Quantity(
    "Threads per warp that are predicated on", "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"
)
BRANCHES = Quantity("Branch instructions", "smsp__inst_executed_op_branch.sum")
UNIFORM_BRANCHES = Quantity("Branches that did not diverge", "smsp__sass_average_branch_targets_threads_uniform.pct")
