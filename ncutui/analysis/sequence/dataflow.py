"""Which operations pass tensors to each other, and what must still cross memory once they are fused.

A profile does not identify tensors. So an input is taken to be the latest tensor of its size and type, with results
that nothing has read yet coming first. Only where there is none is it new. That errs towards too few inputs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .roles import Role
from .tensors import Tensor, Traffic

_REMEMBERED = 32
"""How many tensors back an input is looked for."""
_ACTIVATION = re.compile(r"aten::(silu|gelu|relu|clamp_min|native_dropout)_?$")
"""A program goes on with the result of one of these, and not with its input."""


class Operation(NamedTuple):
    operator: str
    role: Role
    traffic: Traffic
    shares_node: bool = False
    """Whether the same node of autograd's graph called the operation before it."""


class Fused(NamedTuple):
    """Operations that can be one kernel."""

    members: tuple[int, ...]
    """Their places in the sequence."""
    needed_bytes: int | None
    """What it reads from outside and leaves behind, if the types were recorded."""


@dataclass(eq=False)
class _Value:
    tensor: Tensor
    operation: int
    """The one that made it, or first read it."""
    is_result: bool
    is_reduced: bool = False
    """Whether it is a reduction's result, of which all that is known is that its size divides `tensor`'s."""
    is_read: bool = False
    is_kept: bool = False
    """Whether something after the run needs it, although the run reads it too."""
    is_filled: bool = False
    """Whether it is a buffer, cleared for the next operation to write into."""
    is_spent: bool = False
    """Whether nothing will read it again."""

    def may_be(self, wanted: Tensor) -> bool:
        if self.is_spent:
            return False
        if self.is_reduced:
            return wanted.elements < self.tensor.elements and not self.tensor.elements % wanted.elements
        is_same_type = wanted.dtype == self.tensor.dtype or not wanted.dtype
        return wanted.elements == self.tensor.elements and is_same_type


@lru_cache(maxsize=1024)  # Every layer and every step has the same sequences.
def fusions(operations: tuple[Operation, ...], *, is_backward: bool) -> list[Fused]:
    """Return the sets of operations that are linked by their tensors."""
    types = (tensor.dtype for operation in operations for tensor in operation.traffic.tensors)
    flow = _Flow(next(filter(None, types), ""), is_backward)
    for operation in operations:
        flow.add(operation)
    return flow.fusions()


class _Flow:
    def __init__(self, first_dtype: str, is_backward: bool) -> None:
        self._is_backward = is_backward
        self._values: list[_Value] = []
        self._links: list[int] = []
        """For each operation, a later one of its set, or itself if it is the last."""
        self._crossings: list[list[Tensor]] = []
        """For each operation, the tensors that cross memory for its sake."""
        self._dtype = first_dtype
        """The type last seen. Those in a list of tensors are not recorded, and are taken to be this."""

    def add(self, operation: Operation) -> None:
        index = len(self._links)
        self._links.append(index)
        self._crossings.append([])
        if operation.shares_node and index:
            self._link(index - 1, index)

        inputs: list[_Value] = []
        for tensor in operation.traffic.reads:
            inputs.append(self._read(tensor, index, besides=inputs))
        for value in inputs:
            value.is_spent |= value.is_filled or bool(_ACTIVATION.match(operation.operator))
        if operation.role is Role.COLUMN_REDUCTION:  # It stays a kernel of its own, which works its input out again.
            return
        if operation.role is Role.BATCH_NORM:  # One pass gathers its statistics, and a second applies them.
            self._crossings[index] += operation.traffic.reads

        if result := operation.traffic.result:
            is_kept = self._is_residual(operation, inputs)
            is_filled = operation.role is Role.FILL
            self._values.append(_Value(self._typed(result), index, True, is_kept=is_kept, is_filled=is_filled))
        else:
            self._values.append(_Value(inputs[0].tensor, index, is_result=True, is_reduced=True))
        if result and operation.operator == "aten::native_dropout":
            self._crossings[index].append(Tensor(result.elements, "bool"))  # The backward pass needs its mask.

    def fusions(self) -> list[Fused]:
        for value in self._values:
            if value.is_result and not value.is_reduced and (value.is_kept or not value.is_read):
                self._crossings[value.operation].append(value.tensor)
        sets: dict[int, list[int]] = {}
        for index in range(len(self._links)):
            sets.setdefault(self._last_of(index), []).append(index)
        return [Fused(tuple(members), self._bytes_of(members)) for members in sets.values()]

    def _read(self, tensor: Tensor, index: int, besides: Sequence[_Value]) -> _Value:
        recent = reversed(self._values[-_REMEMBERED:])
        candidates = [value for value in recent if value not in besides and value.may_be(tensor)]
        if candidates:
            value = min(candidates, key=lambda value: value.is_read)
            self._link(value.operation, index)
        else:
            value = _Value(self._typed(tensor), index, is_result=False)
            self._values.append(value)
            self._crossings[index].append(value.tensor)
        if value.is_reduced:  # Now its size is known.
            value.tensor = self._typed(tensor)
            value.is_reduced = False
        value.is_read = True
        self._dtype = value.tensor.dtype
        return value

    def _is_residual(self, operation: Operation, inputs: Sequence[_Value]) -> bool:
        """Return whether it adds a whole tensor from outside, as a residual connection does. The next one reads it."""
        if self._is_backward or operation.operator not in ("aten::add", "aten::add_") or len(inputs) != 2:
            return False
        first, second = inputs
        return first.tensor.elements == second.tensor.elements and not (first.is_result and second.is_result)

    def _typed(self, tensor: Tensor) -> Tensor:
        return tensor if tensor.dtype else tensor._replace(dtype=self._dtype)

    def _link(self, earlier: int, latest: int) -> None:
        self._links[self._last_of(earlier)] = latest

    def _last_of(self, index: int) -> int:
        while self._links[index] != index:
            self._links[index] = self._links[self._links[index]]  # Shortens the way for the next time.
            index = self._links[index]
        return index

    def _bytes_of(self, members: Sequence[int]) -> int | None:
        sizes = [tensor.bytes for index in members for tensor in self._crossings[index]]
        return sum(sizes) if sizes and all(sizes) else None
