"""Tensor cores multiply matrices many times faster than the ordinary pipes, and with far fewer instructions."""

from collections.abc import Iterator

from ncutui.analysis.kernel import instructions as opcodes
from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import remaining
from ncutui.analysis.kernel.units import ALU, FP32, L1, LSU
from ncutui.analysis.rule import Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute

REACHED_SHARE = 0.45
"""Of the tensor cores' peak. The rest takes warpgroup instructions and a deep pipeline, or a library."""
FMAS_PER_WAVEFRONT = 40
"""The warp-wide FMAs that one read of 16-bit fragments feeds, with a tile of 32 × 64 results a warp."""
TILED_TRIPS = 0.25

BYTE_ADVICE = "Use nvcuda::wmma, mma.sync or CUTLASS on the 8-bit operands, in place of dp4a, or call cuBLAS."
HALF_ADVICE = "Use nvcuda::wmma, mma.sync or CUTLASS on the 16-bit operands, or call cuBLAS."
FLOAT_ADVICE = (
    "If 10 bits of mantissa are enough for the operands, use TF32 through nvcuda::wmma or CUTLASS, or call cuBLAS."
)
TRITON_ADVICE = 'Write the product as tl.dot, on 16-bit operands or with input_precision="tf32".'


@rule(
    "tensor-cores",
    requires=[compute.INSTRUCTIONS_BY_VARIANT],
    kind=Kind.TENSOR_CORES,
    section="ComputeWorkloadAnalysis",
    ncu_option="--set full",
    kernels_only=True,
)
def tensor_cores(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    speedup = kernel.tensor_speedup
    if speedup <= 1:
        return
    mix = kernel.mix
    products = kernel.multiply_adds
    advice = subject.advice(_advice(kernel), TRITON_ADVICE)
    if not _is_staged(kernel):
        advice += " The gain is that of the whole rewrite, which also loads the operands in coalesced tiles."
    yield subject.finding(
        "Matrix work on the ordinary pipes",
        f"{products / mix.total:.0%} of all instructions multiply and add operands that are used many times, as in a "
        f"matrix product. This GPU's tensor cores do that up to {speedup:.0f} times as fast. {advice}",
        gain=subject.gain(_relief(kernel)),
        hot_spots=code.EXECUTED.name,
        opcodes=opcodes.MULTIPLY_ADDS,
    )


def _advice(kernel: KernelFacts) -> str:
    if kernel.has_byte_operands:
        return BYTE_ADVICE
    if kernel.has_half_operands:
        return HALF_ADVICE
    busy = kernel.utilisation.get(FP32, 0)
    return f"{FLOAT_ADVICE} If not, the limit is the FP32 pipe, which is {busy:.0%} busy."


def _is_staged(kernel: KernelFacts) -> bool:
    """Return whether the operands come from shared memory."""
    return kernel.mix.count(*opcodes.SHARED_LOADS) > kernel.mix.count(*opcodes.GLOBAL_LOADS)


def _relief(kernel: KernelFacts) -> Relief:
    mix = kernel.mix
    products = kernel.multiply_adds
    fragment_reads = products / FMAS_PER_WAVEFRONT * (1 if kernel.has_half_operands else 2)
    is_staged = _is_staged(kernel)
    operand_loads = mix.count(*opcodes.SHARED_LOADS) if is_staged else mix.count(*opcodes.GLOBAL_LOADS)
    spared_loads = max(0, operand_loads - fragment_reads / 4)
    unpacking = mix.count("HADD2", "PRMT")
    left = remaining(mix.total, products * (1 - 1 / kernel.tensor_speedup) + unpacking + spared_loads)
    work = {
        # The tensor pipe takes the FP32 pipe's place as the unit that does the arithmetic.
        FP32: min(1, 1 / (kernel.tensor_speedup * REACHED_SHARE)),
        ALU: left,
        L1: min(1, 1.5 * fragment_reads / max(1, kernel.l1_cycles)),  # Filling the tiles takes half as much again.
        LSU: remaining(mix.count(*opcodes.LOAD_STORE), spared_loads),
    }
    return Relief(work, instructions=left, loads=0.5 if is_staged else min(TILED_TRIPS, work[LSU]))
