"""A product in FP32 leaves the tensor cores idle, and one in TF32 gets half of their rate."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch
from ncutui.analysis.sequence.products import Arithmetic, arithmetic_of, open_products, saved_by
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.metrics.chips import Chip

REACHED = 0.75
"""The power of the peaks' ratio that a product gains: the faster the pipe, the harder it is to keep fed."""

USE_TF32 = (
    "This runs in FP32, without the tensor cores. If 10 bits of mantissa will do, allow TF32: in cuBLAS with "
    'CUBLAS_TF32_TENSOR_OP_MATH, in PyTorch with torch.set_float32_matmul_precision("high") and '
    "torch.backends.cudnn.allow_tf32. {half} is faster still."
)
USE_HALF = (
    "This runs in {now}. If the results bear it, give it operands in {half}: in cuBLAS with cublasGemmEx, "
    "in PyTorch under torch.autocast."
)


@sequence_rule("precision", Kind.PRECISION, after=["alignment"])
def precision(program: Program) -> Iterator[Proposal]:
    for launch in open_products(program):
        arithmetic = arithmetic_of(launch.full_name)
        chip = program.gpu(launch).chip
        if chip and arithmetic is not Arithmetic.OTHER:
            yield _proposal(program, launch, arithmetic, chip)


def _proposal(program: Program, launch: Dispatch, arithmetic: Arithmetic, chip: Chip) -> Proposal:
    half = "BF16" if chip.capability >= (8, 0) else "FP16"
    wanted = half
    message = USE_HALF.format(now=arithmetic.name, half=half)
    ratio = chip.half_tensor_speedup
    if arithmetic is Arithmetic.TF32:
        ratio /= chip.tf32_tensor_speedup
    elif chip.tf32_tensor_speedup > 1:
        wanted = "TF32"
        message = USE_TF32.format(half=half)
        ratio = chip.tf32_tensor_speedup
    saving = Saving(*[saved_by(program, launch, ratio**power) for power in (REACHED, REACHED / 2, 1)])
    reason = f"{wanted} has {ratio:g} times the peak rate on this GPU"
    return Proposal(f"Use {wanted} in place of {arithmetic.name}", message, [launch], saving, reason)
