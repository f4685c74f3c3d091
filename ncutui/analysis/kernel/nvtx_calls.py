"""The operators that PyTorch's `emit_nvtx` leaves as ranges: `aten::mm, seq = 7, op_id = 9, sizes = [[8, 4], []]`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...model import Launch
from ...model.call import Argument, Call

_DETAILS = re.compile(r", (seq|op_id|sizes|input_op_ids) = ")
_NUMBER = re.compile(r", (seq|op_id) = (\d{1,19})")
_SIZES = re.compile(r", sizes = \[([^=]*?\])\]")
_SHAPE = re.compile(r"\[([\d, ]*)\]")
_EXTENT = re.compile(r"\d{1,19}")
_BACKWARD = "autograd::engine::"


class _Range(NamedTuple):
    label: str
    is_operator: bool
    op_id: int | None = None
    inputs: tuple[Argument, ...] = ()


def call_of(launch: Launch) -> Call | None:
    """Return the innermost operator around a launch: the one that its trace names, or else the one in its ranges."""
    if launch.call or not launch.ranges:
        return launch.call
    call = None
    is_backward = False
    for span in map(_parsed, launch.ranges):
        if span.is_operator:
            is_backward = is_backward or span.label.startswith(_BACKWARD)
            # Old versions do not number their calls, so each launch then stands for one.
            call_id = -1 - launch.id if span.op_id is None else span.op_id
            call = Call(span.label, call_id, span.inputs, call, is_backward=is_backward)
    return call


def range_labels(ranges: Sequence[str]) -> tuple[str, ...]:
    """Return the ranges without the numbers and shapes that make each of an operator's calls look different."""
    return tuple([_parsed(name).label for name in ranges])


def phase(ranges: Sequence[str]) -> tuple[str, ...]:
    """Return those of the ranges that mark a part of the program, and not an operator."""
    return tuple([span.label for span in map(_parsed, ranges) if not span.is_operator])


@lru_cache(maxsize=4096)
def _parsed(name: str) -> _Range:
    details = _DETAILS.search(name)
    if not details:
        return _Range(name, is_operator=name.startswith("aten::"))
    label = name[: details.start()]
    numbers = {key: int(digits) for key, digits in _NUMBER.findall(name)}
    sizes = _SIZES.search(name)
    shapes = _SHAPE.findall(sizes[1]) if sizes else []
    inputs = tuple(Argument(tuple(map(int, _EXTENT.findall(shape)))) for shape in shapes)
    # A `record_function` is numbered too, but has neither a namespace nor a place in autograd's sequence.
    is_operator = "::" in label or "seq" in numbers or label.startswith("triton_")
    return _Range(label, is_operator, numbers.get("op_id"), inputs)
