"""Stored scalars to Python's."""

from ...model import Value
from ...model.text import inert, inert_lines
from . import schema


def text(raw: bytes) -> str:
    return inert(raw.decode("utf-8", "replace"))


def lines(raw: bytes) -> str:
    return inert_lines(raw.decode("utf-8", "replace").removeprefix("\ufeff"))


def value(stored: schema.Value) -> Value:
    """Whichever of its fields is set."""
    for _, content in stored.ListFields():
        return text(content) if type(content) is bytes else content
    return None
