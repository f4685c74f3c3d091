"""How a kernel's code changed: what each source line costs in either build, and how often each opcode occurs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from ...metrics.catalogue.timing import DURATION
from .line_pairing import LinePair, pair_lines
from .metric_changes import per_launch

if TYPE_CHECKING:
    from ...code.listing import Listing

NOTABLE = 0.01
"""The least change of a line that is worth listing, as a fraction of all lines together."""


class LineCost(Enum):
    """A figure by which source lines are compared."""

    TIME = auto()
    """In nanoseconds, from the line's share of the samples: their interval differs between runs."""
    EXCESS_SECTORS = auto()
    EXCESS_WAVEFRONTS = auto()
    EXECUTED = auto()
    CODE_SIZE = auto()
    """The instructions that the line compiles to. It stands in where nothing was counted."""


class LineChange(NamedTuple):
    old_line: int | None
    """An index into the earlier listing's lines, or None for a line that was added."""
    new_line: int | None
    """None for one that was removed."""
    before: float
    after: float


class OpcodeChange(NamedTuple):
    opcode: str
    before: float
    after: float


def line_changes(before: "Listing", after: "Listing") -> dict[LineCost, list[LineChange]]:
    """Return the lines that changed notably, the most first, by each cost that is known of both builds."""
    old_costs = dict(_measured_costs(before))
    new_costs = dict(_measured_costs(after))
    shared = [cost for cost in old_costs if cost in new_costs]
    pairs = pair_lines(before, after)
    if not shared and before.has_sass and after.has_sass:
        return {LineCost.CODE_SIZE: _notable_changes(pairs, _code_sizes(before), _code_sizes(after))}
    return {cost: _notable_changes(pairs, old_costs[cost], new_costs[cost]) for cost in shared}


def compiled_opcodes(listing: "Listing") -> Counter[str]:
    """Return how often each opcode occurs in the code, leaving out the NOPs that pad it."""
    opcodes = [listing.opcode(index) for index in range(len(listing.instructions))]
    return Counter(opcode for opcode in opcodes if opcode not in ("", "NOP"))


def opcode_changes(before: Mapping[str, float], after: Mapping[str, float]) -> list[OpcodeChange]:
    """Return the opcodes whose counts differ, the most changed first."""
    counts = [OpcodeChange(opcode, before.get(opcode, 0), after.get(opcode, 0)) for opcode in {**after, **before}]
    changed = [count for count in counts if count.before != count.after]
    return sorted(changed, key=_size, reverse=True)


def all_opcodes(before: Mapping[str, float], after: Mapping[str, float]) -> OpcodeChange:
    """Return the counts of all opcodes together."""
    return OpcodeChange("All", sum(before.values()), sum(after.values()))


def _measured_costs(listing: "Listing") -> Iterator[tuple[LineCost, list[float]]]:
    from ...code import counters  # It needs numpy, which came with the listing.

    samples = listing.by_instruction(counters.SAMPLES)
    samples_by_line = listing.by_line(counters.SAMPLES)
    time = per_launch(listing.launch, DURATION)
    if samples is not None and samples_by_line is not None and samples.sum() and time:
        yield LineCost.TIME, (samples_by_line * time / samples.sum()).tolist()

    counted = {
        LineCost.EXCESS_SECTORS: counters.EXCESS_SECTORS,
        LineCost.EXCESS_WAVEFRONTS: counters.EXCESS_WAVEFRONTS,
        LineCost.EXECUTED: counters.EXECUTED,
    }
    for cost, name in counted.items():
        column = listing.by_line(name)
        if column is not None:
            yield cost, column.tolist()


def _code_sizes(listing: "Listing") -> list[float]:
    return [float(len(line.instructions)) for line in listing.lines]


def _notable_changes(pairs: Sequence[LinePair], old: Sequence[float], new: Sequence[float]) -> list[LineChange]:
    changes = []
    for old_line, new_line in pairs:
        changes.append(LineChange(old_line, new_line, _cost_of(old_line, old), _cost_of(new_line, new)))
    least = NOTABLE * max(sum(old), sum(new))
    notable = [change for change in changes if _size(change) > least]
    return sorted(notable, key=_size, reverse=True)


def _cost_of(line: int | None, costs: Sequence[float]) -> float:
    return 0 if line is None else costs[line]


def _size(change: LineChange | OpcodeChange) -> float:
    return abs(change.after - change.before)
