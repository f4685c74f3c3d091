"""The bytes and arithmetic of a launch: as counted, or else as its operator's shapes imply."""

from math import prod
from typing import NamedTuple

from ...model import Launch
from ...model.call import Call
from ..kernel.work import counted_bytes, counted_flops
from .roles import Role
from .tensors import Traffic, product_of, traffic_of

_ONE_PASS = (Role.POINTWISE, Role.SCALING, Role.COPY, Role.FILL, Role.ROW_REDUCTION, Role.COLUMN_REDUCTION)
"""Operators with these roles are one kernel, which touches each of their tensors once."""
_MOST_ELEMENTS_A_THREAD = 32
"""ATen's elementwise kernels have no loop over the grid, and give a thread a few vectors of 16 bytes."""


class Work(NamedTuple):
    bytes: float | None = None
    flops: float | None = None


def work_of(launch: Launch, call: Call | None, role: Role) -> Work:
    counted = Work(counted_bytes(launch), counted_flops(launch))
    if not call or not call.inputs or launch.kind != "kernel":
        return counted
    implied = _implied_work(launch, call, role)
    return Work(*[guess if count is None else count for count, guess in zip(counted, implied, strict=True)])


def _implied_work(launch: Launch, call: Call, role: Role) -> Work:
    if role is Role.PRODUCT:
        product = product_of(call)
        return Work(product.bytes, product.flops) if product else Work()
    is_softmax = role is Role.ROW_NORM and "softmax" in call.operator
    if role in _ONE_PASS or is_softmax:
        traffic = traffic_of(call.operator, call.inputs, role)
        if traffic and not _has_too_few_threads(launch, traffic):
            return Work(traffic.bytes)
    return Work()


def _has_too_few_threads(launch: Launch, traffic: Traffic) -> bool:
    """Return whether it cannot cover its operator's tensors, like a kernel that updates a norm's statistics."""
    if "elementwise_kernel" not in launch.full_name or not (launch.grid and launch.block and traffic.result):
        return False
    return prod(launch.grid + launch.block) * _MOST_ELEMENTS_A_THREAD < traffic.result.elements
