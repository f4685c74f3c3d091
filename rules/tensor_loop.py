"""A Python loop over a model's tensors launches a kernel for each operation on each of them."""

from collections.abc import Iterator, Sequence

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.roles import Role
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.analysis.sequence.runs import is_compiled

FEWEST_TURNS = 8
"""How often each operator recurs in a loop, on average. A formula that is written out repeats few."""
FOREACH_COST = 5
"""In fixed costs. A block of a foreach kernel goes through 65,536 elements, in several trips to memory."""

ADVICE = (
    "Update them all at once with torch._foreach_ operators. "
    "An optimiser of PyTorch's own does that with foreach=True, or better, fused=True."
)


@sequence_rule("tensor-loop", Kind.LAUNCH_OVERHEAD, after=["optimizer"])
def tensor_loop(program: Program) -> Iterator[Proposal]:
    if Role.POINTWISE not in program.roles:
        return
    for stretch in program.stretches(_may_be_update):
        operators = list(dict.fromkeys(launch.operator.removeprefix("aten::") for launch in stretch))
        if len(stretch) < FEWEST_TURNS * len(operators) or not _is_mostly_in_place(stretch):
            continue
        fixed_parts = sum([min(launch.duration_ns or 0, program.fixed_ns) for launch in stretch])
        saved = max(0, fixed_parts - len(operators) * FOREACH_COST * program.fixed_ns)
        yield Proposal(
            "Replace the loop over tensors",
            f"A loop applies {', '.join(operators)} to one tensor at a time. {ADVICE}",
            stretch,
            Saving(saved, saved / 2, fixed_parts),
            "one launch for each operator",
        )


def _may_be_update(launch: Dispatch) -> bool:
    call = launch.call
    return launch.role is Role.POINTWISE and call is not None and not call.is_backward and not is_compiled(call)


def _is_mostly_in_place(stretch: Sequence[Dispatch]) -> bool:
    """Parameters are updated in place, where a forward pass keeps its inputs for autograd."""
    return 2 * sum(launch.operator.endswith("_") for launch in stretch) > len(stretch)
