"""Per-instruction metrics whose values are sets of flags, not amounts, in the words of ncu's source page."""

from collections.abc import Sequence

from ..metrics.catalogue import code as catalogue
from . import counters
from .listing import Listing

_FLAG_NAMES = {
    catalogue.ADDRESS_SPACE.name: {4: "Global", 8: "Local", 16: "Shared"},
    catalogue.ACCESS_TYPE.name: {catalogue.READ: "Load", catalogue.WRITE: "Store", 8: "Atomic"},
}
_FLAGS = [1 << bit for bit in range(32)]


def is_kind(name: str) -> bool:
    return name.endswith("_type")


def kinds_of(listing: Listing, name: str, instructions: Sequence[int]) -> str:
    """Return every kind among these instructions, as in `Global,Shared`. A flag without a name is its number."""
    column = listing.by_instruction(counters.ACCESS_BITS if name == counters.ACCESS_SIZE else name)
    if column is None:
        return ""
    values = {int(value) for value in column[list(instructions)] if 0 < value < 2 * _FLAGS[-1]}
    names = _FLAG_NAMES.get(name, {})
    return ",".join(names.get(flag, str(flag)) for flag in _FLAGS if any(value & flag for value in values))
