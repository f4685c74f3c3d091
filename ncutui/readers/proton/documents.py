"""Proton's JSON and MessagePack, decoded. Each function raises InputError if the file is damaged."""

import json

import msgpack

from ...errors import InputError
from .fields import TOO_DEEP, expect

_DAMAGED = "this Proton profile is damaged or cut short"
_HAS_MORE = "there is more after the end of the Proton profile; keep each profile in its own file"


def json_tree(text: str) -> list[object]:
    return expect(_decode_json(text), list, "the tree")


def packed_tree(data: bytes) -> list[object]:
    try:
        document = msgpack.unpackb(data, strict_map_key=False, unicode_errors="replace")
    except msgpack.StackError as error:
        raise InputError(TOO_DEEP) from error
    except msgpack.ExtraData as error:
        raise InputError(_HAS_MORE) from error
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{_DAMAGED}: it is not whole MessagePack") from error
    return expect(document, list, "the tree")


def call_stack(stored: bytes) -> list[object]:
    return expect(_decode_json(stored.decode()), list, "an event's call stack")


def _decode_json(text: str) -> object:
    first = len(text) - len(text.lstrip())
    try:
        document, last = json.JSONDecoder(parse_int=float).raw_decode(text, first)
    except json.JSONDecodeError as error:
        raise InputError(f"{_DAMAGED}: its JSON breaks at line {error.lineno}, column {error.colno}") from error
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error
    if text[last:].strip():
        raise InputError(_HAS_MORE)
    return document
