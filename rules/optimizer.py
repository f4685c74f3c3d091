"""Unfused, Adam makes a pass over all parameters for each step of its formula."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ncutui.analysis.kernel.nvtx_calls import range_labels
from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch, time_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.roles import Role
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule

SEPARATE_PASSES = 18
"""The tensors that lerp_, mul_, addcmul_, sqrt, div_, add_ and addcdiv_ read and write."""
FUSED_PASSES = 7
"""It reads the gradient, and reads and writes the parameter and both moments."""

STEP_RANGE = "Optimizer.step#"
ADAM_STEPS = {f"{STEP_RANGE}Adam.step", f"{STEP_RANGE}AdamW.step"}
ADAM_OPERATIONS = {"lerp", "sqrt"}
"""What tells Adam where no range names the optimiser."""
_ADAM_OPERATION = re.compile("|".join(sorted(ADAM_OPERATIONS)), re.IGNORECASE)


@sequence_rule("optimizer", Kind.FUSION)
def optimizer(program: Program) -> Iterator[Proposal]:
    if not program.roles & {Role.MULTI_TENSOR, Role.POINTWISE}:
        return
    for stretch in program.stretches(_is_update):
        if _is_unfused_adam(stretch):
            likely = time_of(stretch) * (1 - FUSED_PASSES / SEPARATE_PASSES)
            yield Proposal(
                "Use the fused optimiser",
                "Each step of Adam's formula is a pass of its own over the parameters. Pass fused=True to it.",
                stretch,
                Saving(likely, likely / 2, (likely + time_of(stretch)) / 2),
                f"{FUSED_PASSES} passes in place of {SEPARATE_PASSES}",
            )


def _is_unfused_adam(stretch: Sequence[Dispatch]) -> bool:
    operations = {word for launch in stretch for word in _adam_operations(launch.operator or launch.full_name)}
    steps = {name for name in range_labels(stretch[-1].ranges) if name.startswith(STEP_RANGE)}
    if steps:
        return bool(steps & ADAM_STEPS) and "sqrt" in operations
    return operations == ADAM_OPERATIONS


def _is_update(launch: Dispatch) -> bool:
    if launch.role is Role.MULTI_TENSOR:
        return True
    return launch.role is Role.POINTWISE and any(name.startswith(STEP_RANGE) for name in launch.ranges)


@lru_cache(maxsize=1024)
def _adam_operations(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _ADAM_OPERATION.findall(name))
