"""An operator's inputs, as `record_shapes` stores them: parallel lists of shapes, types, strides and values."""

import json
from itertools import zip_longest
from typing import Annotated

import msgspec

from ...model import Argument
from ...model.text import inert
from .tables import Inputs

_DTYPES = {
    "float": "float32",
    "double": "float64",
    "c10::Half": "float16",
    "long": "int64",
    "long int": "int64",
    "long long": "int64",
    "__int64": "int64",
    "int": "int32",
    "short": "int16",
    "short int": "int16",
    "signed char": "int8",
    "unsigned char": "uint8",
    "short unsigned int": "uint16",
    "unsigned int": "uint32",
    "long unsigned int": "uint64",
    "c10::complex<float>": "complex64",
    "c10::complex<double>": "complex128",
}
_NOT_TENSORS = {"", "Scalar", "ScalarList", "TensorList", "GenericList", "Int", "Double", "Bool"}
_Sizes = tuple[Annotated[int, msgspec.Meta(ge=0, le=(1 << 63) - 1)], ...]


def arguments(inputs: Inputs) -> tuple[Argument, ...]:
    columns = map(_list, (inputs.shapes, inputs.types, inputs.strides, inputs.values))
    return tuple(_argument(*stored) for stored in zip_longest(*columns))


def _list(stored: bytes) -> list[object]:
    try:
        items = json.loads(stored)
    except (ValueError, RecursionError):
        return []
    return items if isinstance(items, list) else []


def _argument(shape: object, type_name: object, strides: object, value: object) -> Argument:
    if isinstance(shape, list) and shape and isinstance(shape[0], list):
        all_strides = strides if isinstance(strides, list) else []
        pairs = zip_longest(shape, all_strides[: len(shape)])
        return Argument(tensors=tuple(Argument(_sizes(each), "", _sizes(steps)) for each, steps in pairs))
    text = inert(value) if isinstance(value, str) else ""
    return Argument(_sizes(shape), _dtype(type_name), _sizes(strides), text)


def _sizes(stored: object) -> tuple[int, ...]:
    try:
        return msgspec.convert(stored, _Sizes, strict=False)
    except msgspec.ValidationError:
        return ()


def _dtype(type_name: object) -> str:
    if not isinstance(type_name, str) or type_name in _NOT_TENSORS:
        return ""
    return _DTYPES.get(type_name) or inert(type_name.removeprefix("c10::").lower())
