"""A cast or a change of layout costs a pass over memory, and computes nothing."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.roles import Role
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.analysis.sequence.runs import is_compiled

CHANNELS_LAST = (
    "Use channels_last",
    "The tensor cores want NHWC, so each convolution transposes its tensors and back. "
    "Keep them in NHWC: in PyTorch, convert the model and its input with .to(memory_format=torch.channels_last).",
)
CAST = (
    "Avoid the cast",
    "This kernel only converts a tensor{types}. Make or keep it in the type that it is used in. "
    "Under autocast, weights in FP32 are converted again at every step.",
)
LAYOUT = (
    "Avoid the layout copy",
    "This kernel only copies a tensor, as contiguous(), clone() or a reshape() after transpose() does. "
    "Pass the view on, or make the tensor in the layout that is wanted.",
)
JOIN = (
    "Avoid the concatenation",
    "This kernel only joins tensors. Write the parts into one tensor that is made beforehand, or let torch.compile do "
    "so. In a backward pass it comes from a split(), chunk() or unbind().",
)
UNKNOWN = (
    "Avoid the cast or copy",
    "This kernel only converts or copies a tensor. Look for to(), float(), contiguous(), and reshape() after "
    "transpose(), and make the tensor in the type and layout that are wanted.",
)


@sequence_rule("copies", Kind.COPIES, after=["fusion"])
def copies(program: Program) -> Iterator[Proposal]:
    for launch in program.launches:
        if launch.role not in (Role.COPY, Role.TRANSPOSE) or not program.is_open(launch):
            continue
        time = launch.duration_ns or 0
        if launch.role is Role.TRANSPOSE:
            yield Proposal(*CHANNELS_LAST, [launch], Saving(time, time / 2, time), "the transpose goes")
        elif _is_worth_avoiding(program, launch):
            title, message = _advice(launch)
            yield Proposal(title, message, [launch], Saving(time / 2, 0, time), "half of it, as some copies are needed")


def _is_worth_avoiding(program: Program, launch: Dispatch) -> bool:
    """A program without PyTorch copies on purpose, and a tiny copy's cost is its launch."""
    is_pytorchs = launch.kind == "kernel" or launch.call is not None
    return is_pytorchs and (launch.duration_ns or 0) > 2 * program.fixed_ns and not is_compiled(launch.call)


def _advice(launch: Dispatch) -> tuple[str, str]:
    if "CatArray" in launch.full_name:
        return JOIN
    if not launch.call:
        return UNKNOWN
    types = [argument.dtype for argument in launch.call.inputs[:2] if argument.dtype]
    title, message = CAST
    if len(set(types)) == 2:
        return title, message.format(types=f" from {types[1]} to {types[0]}")
    operators = {call.operator for call in launch.call.chain()}
    if types or "aten::clone" in operators:
        return LAYOUT
    if "aten::_to_copy" in operators:
        return title, message.format(types="")
    return UNKNOWN
