"""Sectors and wavefronts beyond those that accesses need, by the kind of access and by instruction."""

from heapq import nlargest
from typing import NamedTuple

from ...metrics.catalogue.code import ACCESS_TYPE, READ, READ_AND_WRITE, WRITE
from ...metrics.catalogue.memory import LOAD, STORE
from ...model import Excess, FindingTable, Launch

__all__ = ["ATOMIC", "LOAD", "STORE", "Accesses", "accesses_of"]

ATOMIC = "atomic"

_LISTED_INSTRUCTIONS = 5
# An asynchronous copy loads from global memory and stores to shared memory, so its kind depends on the space.
_KINDS = {READ: LOAD, WRITE: STORE}


class Access(NamedTuple):
    """What one instruction took, in sectors or wavefronts."""

    address: int
    kind: str
    actual: float
    excessive: float


class Accesses:
    """The instructions that access one address space."""

    def __init__(self, accesses: list[Access]) -> None:
        self.all = accesses

    def actual(self, *kinds: str) -> float:
        return sum([access.actual for access in self.all if access.kind in kinds])

    def excessive(self, *kinds: str) -> float:
        return sum([access.excessive for access in self.all if access.kind in kinds])

    def needed(self, *kinds: str) -> float:
        return self.actual(*kinds) - self.excessive(*kinds)

    def worst(self, unit: str, *kinds: str) -> tuple[FindingTable, ...]:
        """Return a table of the instructions of these kinds that waste most, or no table if none does."""
        wasteful = [access for access in self.all if access.excessive and access.kind in kinds]
        worst = nlargest(_LISTED_INSTRUCTIONS, wasteful, key=lambda access: access.excessive)
        if not worst:
            return ()
        rows = tuple([(each.actual, each.excessive, f"{each.excessive / each.actual:.1%}") for each in worst])
        addresses = tuple([access.address for access in worst])
        return (FindingTable("Worst instructions", (unit, "Excessive", "Share"), rows, addresses),)


def accesses_of(launch: Launch, excess: Excess, kind_of_copies: str) -> Accesses | None:
    """Return a launch's accesses to one address space, or None if it does not count them by instruction."""
    needed = launch.get(excess.ideal)
    if needed is None:
        return None
    if not needed:
        return Accesses([])
    actual = launch.metrics.instances(excess.actual).numbers()
    ideal = launch.metrics.instances(excess.ideal).numbers()
    types = ACCESS_TYPE.instances(launch.metrics).numbers()
    kinds = {**_KINDS, READ_AND_WRITE: kind_of_copies}

    accesses = []
    for address, count in actual.items():
        if not count or not isinstance(address, int):
            continue
        kind = LOAD
        if types:
            kind = kinds.get(int(types.get(address, 0)), ATOMIC)  # A reduction has no access type.
        excessive = max(0, count - ideal.get(address, count))
        accesses.append(Access(address, kind, count, excessive))
    if not accesses:  # An export has only the totals.
        return None
    return Accesses(accesses)
