"""Places in a listing, and how hot each is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import counters
from .counters import Column
from .flow import AWAITED
from .listing import Listing


class Spot(NamedTuple):
    """A line and an instruction, as indices into a listing. Either is None where the report does not have it."""

    line: int | None = None
    instruction: int | None = None


def at_instruction(listing: Listing, instruction: int) -> Spot:
    return Spot(listing.line_of(instruction), instruction)


def at_line(listing: Listing, line: int, *, marked_first: bool = True) -> Spot:
    """Return the line with the hottest of its instructions, or of those that are marked."""
    candidates = listing.lines[line].instructions or listing.charged_to(line)
    if marked_first:
        candidates = _marked_or_all(listing, candidates)
    return Spot(line, _hottest_of(candidates, samples_of(listing)))


def own_spot(listing: Listing, heat: Column) -> Spot | None:
    """Return the user's own line that is charged with most heat, and its hottest instruction, or None without heat.

    Without line info it is the hottest instruction alone. `listing.is_own_line_inferred` tells a guessed line.
    """
    if not (heat > 0).any():
        return None
    totals = listing.per_own_line(heat)
    if not (totals > 0).any():
        return Spot(None, int(heat.argmax()))
    line = int(totals.argmax())
    return Spot(line, _hottest_of(listing.charged_to(line), heat))


def by_heat(listing: Listing, *, by_line: bool) -> list[int]:
    """Return the marked lines or instructions from the hottest down, or without markers all that were sampled."""
    heat = samples_of(listing)
    markers = listing.instruction_markers
    if by_line:
        heat = listing.per_line(heat)
        markers = listing.line_markers
    if markers:
        places = np.array(sorted(markers), dtype=int)
    else:
        places = np.flatnonzero(heat)
    order = np.argsort(-heat[places], kind="stable")
    return [int(place) for place in places[order]]


def opening_spot(listing: Listing) -> Spot:
    """Return where the source screen opens when nothing in particular is asked for: on a line of the user's own."""
    if lines := by_heat(listing, by_line=True):
        return _own_spot_among(listing, lines)
    if not listing.instructions:
        return Spot()
    instructions = by_heat(listing, by_line=False) or [0]
    return _at_own_line(listing, instructions[0])


def stall_shares(listing: Listing, index: int, *, by_line: bool = False) -> list[tuple[str, float]]:
    """Return the reasons that a line or instruction stalled for, with their part of its samples, largest first."""
    column_of = listing.by_line if by_line else listing.by_instruction
    counts = {}
    for reason in listing.counters.stall_reasons:
        column = column_of(counters.STALL_PREFIX + reason)
        if column is not None:
            counts[reason] = float(column[index])
    total = sum(counts.values())
    shares = [(reason, count / total) for reason, count in counts.items() if count > 0]
    return sorted(shares, key=lambda pair: -pair[1])


def awaited(listing: Listing, instruction: int) -> int | None:
    """Return the instruction that this one waits for by its main kind of stall, or else one whose result it reads."""
    for reason, _ in stall_shares(listing, instruction):
        if reason in AWAITED:
            cause = listing.flow.cause(instruction, AWAITED[reason])
            if cause is not None:
                return cause
    return listing.flow.producer(instruction)


def samples_of(listing: Listing) -> Column:
    """Return each instruction's samples, all 0 where none were taken."""
    samples = listing.by_instruction(counters.SAMPLES)
    if samples is None:
        return np.zeros(len(listing.instructions))
    return samples


def _own_spot_among(listing: Listing, lines: Sequence[int]) -> Spot:
    """Return the own line that is charged with most samples of these lines, which come hottest first."""
    samples = samples_of(listing)
    instructions = [index for line in lines for index in listing.lines[line].instructions]
    heat = np.zeros_like(samples)
    heat[instructions] = samples[instructions]
    hottest = own_spot(listing, heat)
    if hottest is not None and hottest.line is not None:
        candidates = _marked_or_all(listing, listing.charged_to(hottest.line))
        return Spot(hottest.line, _hottest_of(candidates, samples))
    unsampled = at_line(listing, lines[0])
    if unsampled.instruction is None:
        return unsampled
    return _at_own_line(listing, unsampled.instruction)


def _at_own_line(listing: Listing, instruction: int) -> Spot:
    return Spot(listing.own_line_of(instruction), instruction)


def _marked_or_all(listing: Listing, instructions: Sequence[int]) -> Sequence[int]:
    return [index for index in instructions if index in listing.instruction_markers] or instructions


def _hottest_of(instructions: Sequence[int], heat: Column) -> int | None:
    if not instructions:
        return None
    return instructions[int(heat[instructions].argmax())]
