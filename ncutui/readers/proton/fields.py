"""Values out of Proton's files, none of which is trusted to have the type that it should."""

from typing import TypeVar

from ...errors import InputError
from ...model import SessionInfo
from ...model.text import inert

MAX_DEPTH = 200
TOO_DEEP = f"its scopes nest deeper than the limit of {MAX_DEPTH}"
EMPTY = "the profile is empty: no kernel ran while Proton was recording"
FOREIGN_TRACE = "this is a Chrome trace, but not one by Proton or torch.profiler; open it in Perfetto"
SESSION = SessionInfo({"Profiler": "Triton Proton"})
_MAX_NUMBER = 1e30

Part = TypeVar("Part")


def expect(value: object, kind: type[Part], what: str) -> Part:
    """Return the value if it is of this kind. If not, raise InputError, naming `what` it should have been."""
    if not isinstance(value, kind):
        raise InputError(f"this Proton profile is damaged: {what} is missing or of the wrong type")
    return value


def amount(value: object) -> float | None:
    """Return the value if it can be a time or a count, or else None. Whole ones become ints."""
    if not isinstance(value, int | float) or isinstance(value, bool) or not 0 <= value < _MAX_NUMBER:
        return None
    return value if value % 1 else int(value)


def label(value: object) -> str:
    """Return any value as inert text, and a whole number without its `.0`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | dict):  # It may nest too deeply to print.
        return "?"
    return inert(str(value))
