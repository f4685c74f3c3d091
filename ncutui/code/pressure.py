"""Where a kernel needs most registers, and where it keeps in memory what does not fit."""

from typing import NamedTuple

import numpy as np

from . import counters
from .listing import Listing
from .spots import samples_of


class Peak(NamedTuple):
    registers: int
    instruction: int
    """The hottest of those with so many live."""


class LocalAccesses(NamedTuple):
    """The loads and stores of local memory that are charged to one line."""

    line: int | None
    instructions: list[int]
    are_spills: bool
    """The cubin marks them so. Others are an array's, or spills of a compiler that leaves no marks."""


def register_peak(listing: Listing) -> Peak | None:
    """Return the most registers that are live at once, or None without SASS."""
    live = listing.by_instruction(counters.LIVE_REGISTERS)
    if live is None:
        return None
    at_peak = np.flatnonzero(live == live.max())
    return Peak(int(live.max()), int(at_peak[samples_of(listing)[at_peak].argmax()]))


def local_accesses(listing: Listing) -> list[LocalAccesses]:
    """Return the lines that use local memory, those with most such instructions first."""
    is_local = listing.by_instruction(counters.LOCAL_ACCESSES)
    assert is_local is not None
    groups: dict[tuple[int | None, bool], list[int]] = {}
    for index in np.flatnonzero(is_local).tolist():
        groups.setdefault((listing.own_line_of(index), listing.instructions[index].is_spill), []).append(index)
    found = [LocalAccesses(line, instructions, are_spills) for (line, are_spills), instructions in groups.items()]
    return sorted(found, key=lambda each: -len(each.instructions))
