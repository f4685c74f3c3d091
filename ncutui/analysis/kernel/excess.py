"""The instructions that waste most sectors or wavefronts."""

from heapq import nlargest
from typing import NamedTuple

from ...model import Excess, FindingTable, Launch

_LISTED_INSTRUCTIONS = 5


class Waste(NamedTuple):
    address: int
    actual: float
    excessive: float


def wasteful_instructions(launch: Launch, excess: Excess) -> list[Waste]:
    """Return each instruction that takes more than it needs."""
    actual = launch.metrics.instances(excess.actual).numbers()
    ideal = launch.metrics.instances(excess.ideal).numbers()
    return [
        Waste(address, count, count - ideal[address])
        for address, count in actual.items()
        if isinstance(address, int) and count > ideal.get(address, count)
    ]


def worst_instructions(launch: Launch, excess: Excess, unit: str) -> tuple[FindingTable, ...]:
    """Return a table of the instructions that waste most, or no table if none does."""
    worst = nlargest(_LISTED_INSTRUCTIONS, wasteful_instructions(launch, excess), key=lambda waste: waste.excessive)
    if not worst:
        return ()
    rows = tuple((waste.actual, waste.excessive, f"{waste.excessive / waste.actual:.1%}") for waste in worst)
    addresses = tuple(waste.address for waste in worst)
    return (FindingTable("Worst instructions", (unit, "Excessive", "Share"), rows, addresses),)
