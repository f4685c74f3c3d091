"""The SM's pipes, and the instructions that they execute."""

from ..quantity import OF_PEAK, OF_PEAK_WHILE_ACTIVE, Quantity

COMPUTE_THROUGHPUT = Quantity("Compute throughput", f"sm__throughput{OF_PEAK}")
ISSUE_THROUGHPUT = Quantity("Issue throughput", f"sm__issue_active{OF_PEAK}")
FP32_THROUGHPUT = Quantity("FP32 pipe throughput", f"sm__pipe_fma_cycles_active{OF_PEAK}")
FP64_THROUGHPUT = Quantity("FP64 pipe throughput", f"sm__pipe_fp64_cycles_active{OF_PEAK}")
ALU_THROUGHPUT = Quantity("ALU throughput", f"sm__pipe_alu_cycles_active{OF_PEAK}")
SFU_THROUGHPUT = Quantity("SFU throughput", f"sm__inst_executed_pipe_xu{OF_PEAK}")
LSU_THROUGHPUT = Quantity("LSU throughput", f"sm__inst_executed_pipe_lsu{OF_PEAK}")
TENSOR_THROUGHPUT = Quantity("Tensor pipe throughput", f"sm__pipe_tensor_cycles_active{OF_PEAK}")
FP64_BUSY_WHILE_ACTIVE = Quantity("FP64 pipe busy", f"sm__pipe_fp64_cycles_active{OF_PEAK_WHILE_ACTIVE}")
TENSOR_BUSY_WHILE_ACTIVE = Quantity("Tensor pipe busy", f"sm__pipe_tensor_cycles_active{OF_PEAK_WHILE_ACTIVE}")
PEAK_INTEGER_INSTRUCTIONS = Quantity(
    "Peak integer instructions", "sm__sass_thread_inst_executed_op_integer_pred_on.sum.peak_sustained"
)

INSTRUCTIONS = Quantity("Warp instructions executed", "smsp__inst_executed.sum")
INSTRUCTIONS_ISSUED = Quantity("Warp instructions issued", "smsp__inst_issued.sum")
INSTRUCTIONS_PER_SCHEDULER = Quantity("Executed per scheduler", "smsp__inst_executed.avg")
ISSUED_PER_SCHEDULER = Quantity("Issued per scheduler", "smsp__inst_issued.avg")
INSTRUCTIONS_BY_OPCODE = Quantity("Warp instructions by opcode", "sass__inst_executed_per_opcode")
SPILL_INSTRUCTIONS = Quantity("Spill instructions", "sass__inst_executed_register_spilling")

ACTIVE_THREADS = Quantity("Active threads per warp", "smsp__thread_inst_executed_per_inst_executed.ratio")
PREDICATED_ON_THREADS = Quantity(
    "Threads per warp that are predicated on", "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"
)
BRANCHES = Quantity("Branch instructions", "smsp__inst_executed_op_branch.sum")
UNIFORM_BRANCHES = Quantity("Branches that did not diverge", "smsp__sass_average_branch_targets_threads_uniform.pct")
