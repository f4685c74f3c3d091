"""A gated activation whose two halves have a matrix product between them, as in `silu(gate(x)) * up(x)`."""

from collections.abc import Sequence
from math import prod

from .dispatch import Dispatch
from .products import dimensions
from .roles import Role

_ACTIVATIONS = ("aten::silu", "aten::gelu", "aten::sigmoid")
_MOST_BETWEEN = 4
"""The product, and under autocast the casts of its operands and bias."""


def with_gates_joined(calls: Sequence[list[Dispatch]]) -> list[list[Dispatch]]:
    """Return the calls with each such activation moved up to its multiplication, as a compiler would move it."""
    ordered = list(calls)
    for index, call in enumerate(calls):
        if call[0].operator in _ACTIVATIONS:
            following = [each[0] for each in calls[index + 1 : index + _MOST_BETWEEN + 2]]
            if between := _calls_before_gating(call[0], following):
                ordered[index : index + between + 1] = [*calls[index + 1 : index + between + 1], call]
    return ordered


def _calls_before_gating(activation: Dispatch, following: Sequence[Dispatch]) -> int:
    """Return how many calls come before the multiplication, or 0 unless they only make its other factor."""
    others = [launch for launch in following if launch.role is not Role.COPY]
    if len(others) < 2 or others[1].operator != "aten::mul":
        return 0
    product = dimensions(others[0])
    sizes = {*_sizes(activation, 1), *_sizes(others[1], 2)}
    # A product with an operand as large as its result may have read the activation's.
    if product and product.k not in (product.m, product.n) and sizes == {product.batch * product.m * product.n}:
        return following.index(others[1])
    return 0


def _sizes(launch: Dispatch, count: int) -> list[int]:
    """Return how many elements each of its first inputs has."""
    return [prod(argument.shape) for argument in launch.call.inputs[:count]] if launch.call else []
