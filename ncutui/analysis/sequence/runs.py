"""Runs of a library's memory-bound kernels that one kernel could do the work of."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...model.call import Call
from .dataflow import Operation, fusions
from .dispatch import Dispatch, by_call
from .gating import with_gates_joined
from .program import Program
from .roles import FUSIBLE, Role
from .tensors import traffic_of

_COMPILED = ("CompiledFunction", "Torch-Compiled Region", "## Call CompiledFxGraph")

FEWEST_TURNS = 8
"""How often an operator must recur to be in a loop over tensors. A formula that is written out repeats it less."""


class Run(NamedTuple):
    launches: list[Dispatch]
    needed_bytes: int | None
    """What one kernel would have to read and write, if shapes and types were recorded."""


def runs_of(program: Program) -> Iterator[Run]:
    """Yield the runs of two or more operations. No launch is in two of them."""
    if program.roles.isdisjoint(FUSIBLE):
        return
    for stream in program.streams:
        # A memset belongs to the kernel that follows it, and parts nothing.
        calls = with_gates_joined(by_call([launch for launch in stream if launch.kind != "memset"]))
        for (is_fusible, _), stretch in groupby(calls, lambda call: (_is_fusible(program, call), _part(call[0]))):
            if is_fusible:
                yield from _runs_in(list(stretch))


def is_compiled(call: Call | None) -> bool:
    """Return whether torch.compile made a call, and so has fused what it can."""
    return call is not None and any(each.operator.startswith(_COMPILED) for each in call.chain())


def _is_fusible(program: Program, call: Sequence[Dispatch]) -> bool:
    for launch in call:
        if launch.role not in FUSIBLE or not program.is_open(launch):
            return False
    return not is_compiled(call[0].call)


def _part(launch: Dispatch) -> object:
    """Return what tells the forward pass from the backward one, across which nothing is fused."""
    return launch.call.is_backward if launch.call else launch.ranges[:1]


def _runs_in(calls: Sequence[list[Dispatch]]) -> Iterator[Run]:
    if len(calls) < 2:
        return
    if not any(call[0].call and call[0].call.inputs for call in calls):
        yield from _run(calls, None)  # Without shapes, neighbours are taken to be linked.
        return
    sized, operations = _operations(calls)
    is_backward = _part(calls[0][0]) is True
    for fused in fusions(operations, is_backward=is_backward):
        yield from _run([sized[index] for index in fused.members], fused.needed_bytes)


def _operations(calls: Sequence[list[Dispatch]]) -> tuple[list[list[Dispatch]], tuple[Operation, ...]]:
    """Return the calls that have tensors, and what each does to them. The others work on scalars."""
    sized = []
    operations = []
    last_node = None
    for launches in calls:
        call = launches[0].call
        role = min([launch.role for launch in launches], key=FUSIBLE.index)
        traffic = traffic_of(call.operator, call.inputs, role) if call else None
        if not call or not traffic:
            continue
        *_, outermost = call.chain()
        sized.append(launches)
        operations.append(Operation(call.operator, role, traffic, call.is_backward and outermost.id == last_node))
        last_node = outermost.id
    return sized, tuple(operations)


def _run(calls: Sequence[list[Dispatch]], needed_bytes: int | None) -> Iterator[Run]:
    """Yield the calls as a run, if there is anything to fuse. A reduction across rows stays as it is."""
    kept = [[launch for launch in call if launch.role is not Role.COLUMN_REDUCTION] for call in calls]
    launches = [launch for call in kept for launch in call]
    leading = [call[0] for call in kept if call]
    is_chain = len(leading) > 1 and not _is_loop(leading, is_sized=needed_bytes is not None)
    if is_chain and any(launch.role is not Role.FILL for launch in launches):
        yield Run(launches, needed_bytes)


def _is_loop(launches: Sequence[Dispatch], *, is_sized: bool) -> bool:
    """Return whether they are one kernel on tensor after tensor. Only a few elementwise ones pass for `a + b + c`."""
    if len({launch.full_name for launch in launches}) > 1:
        return False
    return not is_sized or launches[0].role is not Role.POINTWISE or len(launches) >= FEWEST_TURNS
