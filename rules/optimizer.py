"""Unfused, Adam makes a pass over all parameters for each step of its formula."""

import re
from collections.abc import Iterator
from functools import lru_cache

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
ADAM_OPERATIONS = {"lerp", "sqrt"}
"""No other optimiser that has a fused form uses both."""
_ADAM_OPERATION = re.compile("|".join(ADAM_OPERATIONS), re.IGNORECASE)


@sequence_rule("optimizer", Kind.FUSION)
def optimizer(program: Program) -> Iterator[Proposal]:
    for stretch in program.stretches(_is_update):
        operations = {word for launch in stretch for word in _adam_operations(launch.operator or launch.full_name)}
        is_named_adam = any(name.startswith(f"{STEP_RANGE}Adam") for name in stretch[0].ranges)
        if operations == ADAM_OPERATIONS or (is_named_adam and "sqrt" in operations):
            likely = time_of(stretch) * (1 - FUSED_PASSES / SEPARATE_PASSES)
            yield Proposal(
                "Use the fused optimiser",
                "Each step of Adam's formula is a pass of its own over the parameters. Pass fused=True to it.",
                stretch,
                Saving(likely, likely / 2, (likely + time_of(stretch)) / 2),
                f"{FUSED_PASSES} passes in place of {SEPARATE_PASSES}",
            )


def _is_update(launch: Dispatch) -> bool:
    if launch.role is Role.MULTI_TENSOR:
        return True
    return launch.role is Role.POINTWISE and any(name.startswith(STEP_RANGE) for name in launch.ranges)


@lru_cache(maxsize=1024)
def _adam_operations(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _ADAM_OPERATION.findall(name))
