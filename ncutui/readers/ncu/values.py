"""Stored scalars to Python's."""

from ...model import Value
from ...model.text import inert, inert_lines
from . import schema


def text(raw: bytes) -> str:
    """Return a stored string as one inert line."""
    return inert(raw.decode("utf-8", "replace"))


def lines(raw: bytes) -> str:
    """Return a stored string as inert text that keeps its line breaks."""
    return inert_lines(raw.decode("utf-8", "replace").removeprefix("\ufeff"))


def value(stored: schema.Value) -> Value:
    """Return whichever of its fields is set, or None."""
    for _, content in stored.ListFields():
        return text(content) if type(content) is bytes else content
    return None
