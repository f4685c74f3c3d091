"""A Python loop over a model's tensors launches a kernel for each operation on each of them."""

from collections.abc import Iterator, Sequence

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch, time_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.roles import Role
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.analysis.sequence.runs import FEWEST_TURNS, is_compiled

FOREACH_COST = 5
"""In fixed costs. A block of a foreach kernel goes through 65,536 elements, in several trips to memory."""
LEAST_FUSED_AWAY = 1 / 3
"""Of the traffic. Fused, momentum SGD makes 5 passes in place of 8, and longer formulas gain more."""

BATCH = (
    "Update them all at once with torch._foreach_ operators. "
    "An optimiser of PyTorch's own does that with foreach=True, or better, fused=True."
)
FUSE = (
    "Each is a pass over memory. Compile the loop's function with torch.compile, "
    "or pass fused=True to an optimiser of PyTorch's own."
)


@sequence_rule("tensor-loop", Kind.LAUNCH_OVERHEAD, after=["optimizer"])
def tensor_loop(program: Program) -> Iterator[Proposal]:
    if Role.POINTWISE not in program.roles:
        return
    for stretch in program.stretches(_may_be_update):
        operators = list(dict.fromkeys(launch.operator.removeprefix("aten::") for launch in stretch))
        if len(stretch) >= FEWEST_TURNS * len(operators) and _is_mostly_in_place(stretch):
            yield _proposal(program, stretch, operators)


def _proposal(program: Program, loop: Sequence[Dispatch], operators: Sequence[str]) -> Proposal:
    """Return fewer launches for small tensors, or fewer passes for large ones, which foreach would push out of L2."""
    what = f"A loop applies {', '.join(operators)} to one tensor at a time."
    fixed = sum(program.fixed_parts(loop))
    if len(operators) > 1 and time_of(loop) > 2 * fixed:
        fused = time_of(loop) * LEAST_FUSED_AWAY
        saving = Saving(fused, fused / 2, 2 * fused)
        return Proposal("Fuse the loop over tensors", f"{what} {FUSE}", loop, saving, "a third of the passes go")
    batched = max(0, fixed - len(operators) * FOREACH_COST * program.fixed_ns)
    saving = Saving(batched, batched / 2, fixed)
    return Proposal("Replace the loop over tensors", f"{what} {BATCH}", loop, saving, "one launch for each operator")


def _may_be_update(launch: Dispatch) -> bool:
    call = launch.call
    return launch.role is Role.POINTWISE and call is not None and not call.is_backward and not is_compiled(call)


def _is_mostly_in_place(stretch: Sequence[Dispatch]) -> bool:
    """Return whether most work in place, as on parameters. A forward pass keeps its inputs for autograd."""
    return 2 * sum(launch.operator.endswith("_") for launch in stretch) > len(stretch)
