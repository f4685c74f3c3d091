"""A kernel with next to no work still costs a launch."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch, by_call, time_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule

FEWEST_CALLS = 10
"""The many kernels of one operator count once, as the caller cannot part or join them."""

ADVICE = (
    "Do their work in one launch: for a loop over tensors use a torch._foreach_ operator, or an optimiser with "
    "fused=True, and for your own kernel a larger grid. A CUDA graph removes only the gaps between them."
)


@sequence_rule("tiny-launches", Kind.LAUNCH_OVERHEAD, after=["copies", "waves"])
def tiny_launches(program: Program) -> Iterator[Proposal]:
    def is_tiny(launch: Dispatch) -> bool:
        return launch.kind in ("kernel", "memset") and (launch.duration_ns or 0) < 2 * program.fixed_ns

    for stretch in program.stretches(is_tiny):
        if len(by_call(stretch)) < FEWEST_CALLS:
            continue
        fixed_parts = program.fixed_parts(stretch)
        saved = sum(fixed_parts) - max(fixed_parts)
        mean_us = time_of(stretch) / len(stretch) / 1000
        yield Proposal(
            "Batch the tiny launches",
            f"These take {mean_us:.1f} µs each, which is mostly the fixed cost of a launch. {ADVICE}",
            stretch,
            Saving(saved, saved / 3, saved),
            "the fixed cost is paid once",
        )
