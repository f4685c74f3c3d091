"""Values out of Proton's JSON, none of which is trusted to have the type that it should."""

from typing import TypeVar

from ...errors import InputError
from ...model.text import inert

MAX_DEPTH = 200
TOO_DEEP = f"its scopes nest deeper than the limit of {MAX_DEPTH}"
EMPTY = "the profile is empty: no kernel ran while Proton was recording"
_MAX_NUMBER = 1e30

Part = TypeVar("Part")


def expect(value: object, kind: type[Part], what: str) -> Part:
    if not isinstance(value, kind):
        raise InputError(f"this Proton profile is damaged: {what} is missing or of the wrong type")
    return value


def amount(value: object) -> float | None:
    """The value if it can be a time or a count. Whole ones are ints."""
    if not isinstance(value, float) or not 0 <= value < _MAX_NUMBER:
        return None
    return int(value) if value.is_integer() else value


def label(value: object) -> str:
    return inert(str(int(value) if isinstance(value, float) and value.is_integer() else value))
