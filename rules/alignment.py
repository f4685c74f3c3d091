"""The fastest tensor-core kernels load 16 bytes at a time, so each row of a matrix must start on such a boundary."""

import re
from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch
from ncutui.analysis.sequence.products import Arithmetic, arithmetic_of, dimensions, open_products, saved_by
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.analysis.sequence.tensors import item_size
from ncutui.model.call import Argument

ALIGNMENT_BYTES = 16
ASSUMED_SPEEDUP = 2
"""Where the report has no aligned product to go by."""

_NAMED_ALIGNMENT = re.compile(r"(tensorop|wmma).*_align(\d)(?!\d)")
_HALF = re.compile(r"f16|_h\d+gemm")


@sequence_rule("alignment", Kind.SHAPE)
def alignment(program: Program) -> Iterator[Proposal]:
    faults = [(launch, _fault(launch)) for launch in open_products(program)]
    if not any(fault for _, fault in faults):
        return
    best_rates: dict[tuple[str, float], float] = {}
    """Of aligned products, by their type and their work."""
    for launch, fault in faults:
        if not fault and launch.flops:
            key = _dtype(launch), launch.flops
            best_rates[key] = max(_rate(launch), best_rates.get(key, 0))

    for launch, fault in faults:
        if not fault:
            continue
        # A larger product fills the GPU better, so it is no fair measure.
        most_flops = 2 * (launch.flops or 0)
        rates = [rate for (dtype, flops), rate in best_rates.items() if dtype == _dtype(launch) and flops <= most_flops]
        speedup = max(rates) / _rate(launch) if rates else 0
        reason = f"aligned products here run {speedup:.1f} times as fast"
        if speedup <= 1:
            speedup = ASSUMED_SPEEDUP
            reason = "a guess, with no aligned product to compare it with"
        yield Proposal(
            "Pad to the tensor cores' alignment",
            f"{fault}, so the library cannot use its fastest kernels. Pad that dimension, such as a vocabulary, a "
            "head or a count of features, to a multiple of 8, or better of 64.",
            [launch],
            Saving(*[saved_by(program, launch, speedup**power) for power in (1, 0.3, 1.3)]),
            reason,
        )


def _fault(launch: Dispatch) -> str:
    """Return what is misaligned, or an empty string."""
    if arithmetic_of(launch.full_name) is Arithmetic.FP32:  # The ordinary pipes are too slow for it to matter.
        return ""
    product = dimensions(launch)
    if product and (size := item_size(product.left.dtype)):
        rows = (_row_length(product.left), _row_length(product.right), product.n)
        odd = [length for length in rows if length > 1 and length * size % ALIGNMENT_BYTES]
        if odd:
            return f"A row of {odd[0]:,} {product.left.dtype} values is not a multiple of {ALIGNMENT_BYTES} bytes"
    if named := _NAMED_ALIGNMENT.search(launch.full_name):
        size = 2 if _HALF.search(launch.full_name) else 4
        if int(named[2]) * size < ALIGNMENT_BYTES and "_d884" not in launch.full_name:
            return f"The rows of a matrix are aligned to only {int(named[2]) * size} bytes"
    return ""


def _row_length(matrix: Argument) -> int:
    """Return the distance between its rows as memory holds them, which for a transposed view are its columns."""
    return max(matrix.strides[-2:], default=matrix.shape[-1])


def _dtype(launch: Dispatch) -> str:
    product = dimensions(launch)
    return product.left.dtype if product else ""


def _rate(launch: Dispatch) -> float:
    return (launch.flops or 0) / (launch.duration_ns or 1)
