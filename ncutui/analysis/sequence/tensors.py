"""The tensors that an operator reads and writes, worked out from its inputs. No profiler records its outputs."""

import re
from functools import lru_cache
from itertools import zip_longest
from math import prod
from typing import NamedTuple

from ...model.call import Argument, Call
from .roles import Role

_BITS = re.compile(r"[a-z]+(\d{1,3})")
_COMPARISON = re.compile(r"aten::(eq|ne|[lg][te]|is(nan|inf|finite)|logical_\w+)$")
_MOST_ELEMENTS = 2**63


class Tensor(NamedTuple):
    """All that a profile has to tell one tensor from another."""

    elements: int
    dtype: str
    """Empty where it was not recorded."""

    @property
    def bytes(self) -> int:
        return self.elements * item_size(self.dtype)


class Traffic(NamedTuple):
    reads: tuple[Tensor, ...]
    result: Tensor | None
    """None where it is small, and its size is not known."""

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return (*self.reads, self.result) if self.result else self.reads

    @property
    def bytes(self) -> int | None:
        """What it moves, if the types were recorded."""
        sizes = [tensor.bytes for tensor in self.tensors]
        return sum(sizes) if all(sizes) else None


class Product(NamedTuple):
    """A batch of products of an m×k by a k×n matrix."""

    batch: int
    m: int
    n: int
    k: int
    left: Argument
    right: Argument

    @property
    def flops(self) -> int:
        return 2 * self.batch * self.m * self.n * self.k

    @property
    def bytes(self) -> int | None:
        elements = self.batch * (self.m * self.k + self.k * self.n + self.m * self.n)
        return elements * item_size(self.left.dtype) or None


@lru_cache(maxsize=64)
def item_size(dtype: str) -> int:
    """Return the bytes in an element of a type such as `bfloat16`, or 0 if they are not known."""
    if dtype == "bool":
        return 1
    bits = _BITS.match(dtype)
    return int(bits[1]) // 8 if bits else 0


def tensor_inputs(inputs: tuple[Argument, ...]) -> list[Argument]:
    """Return the inputs that have dimensions and elements, with the members of a list in its place."""
    flat = [tensor for argument in inputs for tensor in argument.tensors or (argument,)]
    return [tensor for tensor in flat if tensor.shape and min(tensor.shape) > 0 and prod(tensor.shape) < _MOST_ELEMENTS]


@lru_cache(maxsize=8192)
def traffic_of(operator: str, inputs: tuple[Argument, ...], role: Role) -> Traffic | None:
    """Return what a fusible operator moves, or None if no tensor of it was recorded."""
    tensors = tensor_inputs(inputs)
    if not tensors:
        return None
    reads = tuple(map(_stored, tensors))
    if role is Role.FILL:
        return Traffic((), max(reads))
    if operator == "aten::copy_":
        return Traffic(reads[1:], reads[0])
    if role is Role.COPY:
        return Traffic(reads, Tensor(sum([prod(tensor.shape) for tensor in tensors]), tensors[0].dtype))
    if role in (Role.ROW_REDUCTION, Role.COLUMN_REDUCTION):
        return Traffic(reads[:1], None)
    if role is Role.LOSS and "backward" not in operator:
        return Traffic(reads, None)
    if role is Role.POINTWISE:
        return Traffic(reads, Tensor(_broadcast_elements(tensors), _result_type(operator, tensors)))
    return Traffic(reads, max(reads, key=lambda tensor: tensor.elements))


def product_of(call: Call) -> Product | None:
    """Return the dimensions of a matrix product, or None for another operator or where shapes were not recorded."""
    if call.operator in ("aten::mm", "aten::bmm", "aten::_scaled_mm", "aten::_int_mm"):
        operands = tensor_inputs(call.inputs[:2])
    elif call.operator in ("aten::addmm", "aten::baddbmm", "aten::_addmm_activation"):
        operands = tensor_inputs(call.inputs[1:3])
    else:
        return None
    if len(operands) != 2 or any(len(operand.shape) < 2 for operand in operands):
        return None
    left, right = operands
    *batch, m, k = left.shape
    return Product(prod(batch), m, right.shape[-1], k, left, right)


def _stored(tensor: Argument) -> Tensor:
    """Return a tensor as memory holds it: once along any axis that it was expanded over."""
    strides = tensor.strides if len(tensor.strides) == len(tensor.shape) else tensor.shape
    return Tensor(prod([size for size, stride in zip(tensor.shape, strides, strict=True) if stride]), tensor.dtype)


def _broadcast_elements(tensors: list[Argument]) -> int:
    axes = zip_longest(*[reversed(tensor.shape) for tensor in tensors], fillvalue=1)
    return min(_MOST_ELEMENTS, prod(map(max, axes)))


def _result_type(operator: str, tensors: list[Argument]) -> str:
    first = tensors[0].dtype
    if not first or operator.endswith("_"):  # It works in place.
        return first
    if _COMPARISON.match(operator):
        return "bool"
    return max((tensor.dtype for tensor in tensors), key=lambda dtype: ("float" in dtype, item_size(dtype)))
