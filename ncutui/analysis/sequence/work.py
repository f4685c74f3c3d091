"""The bytes and arithmetic of a launch: as counted, or else as its operator's shapes imply."""

from typing import NamedTuple

from ...model import Launch
from ...model.call import Call
from ..kernel.work import counted_bytes, counted_flops
from .roles import Role
from .tensors import product_of, traffic_of

_ONE_PASS = (Role.POINTWISE, Role.COPY, Role.FILL, Role.ROW_REDUCTION, Role.COLUMN_REDUCTION)
"""Operators with these roles are one kernel, which touches each of their tensors once."""


class Work(NamedTuple):
    bytes: float | None = None
    flops: float | None = None


def work_of(launch: Launch, call: Call | None, role: Role) -> Work:
    counted = Work(counted_bytes(launch), counted_flops(launch))
    if not call or not call.inputs or launch.kind != "kernel":
        return counted
    implied = _implied_work(call, role)
    return Work(*[guess if count is None else count for count, guess in zip(counted, implied, strict=True)])


def _implied_work(call: Call, role: Role) -> Work:
    if role is Role.PRODUCT:
        product = product_of(call)
        return Work(product.bytes, product.flops) if product else Work()
    is_softmax = role is Role.ROW_NORM and "softmax" in call.operator
    if role in _ONE_PASS or is_softmax:
        traffic = traffic_of(call.operator, call.inputs, role)
        return Work(traffic.bytes) if traffic else Work()
    return Work()
