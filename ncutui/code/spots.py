"""Places in a listing, and how hot each is."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from . import counters
from .causes import AWAITED, barrier_before, cause_of, producer_of
from .counters import Column
from .libraries import is_library
from .listing import Listing


class Spot(NamedTuple):
    """A line and an instruction, as indices into a listing. Either is None where the report does not have it."""

    line: int | None = None
    instruction: int | None = None


def at_instruction(listing: Listing, instruction: int) -> Spot:
    """Return an instruction with the user's own line."""
    return Spot(listing.own_line_of(instruction), instruction)


def at_line(listing: Listing, line: int, *, marked_first: bool = True) -> Spot:
    """Return the line with the hottest of its instructions, or of those that are marked."""
    candidates = listing.with_inlined(line) or listing.lines[line].instructions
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
    """Return the marked instructions from the hottest down, or without markers all that were sampled.

    By line, it is the lines of the user's own that those of a library are charged to.
    """
    if not by_line:
        return _hottest_first(samples_of(listing), listing.instruction_markers)
    own_lines = {own for line in listing.line_markers for own in _own_lines_of(listing, line)}
    return _hottest_first(listing.per_own_line(samples_of(listing)), own_lines)


def hottest_of(listing: Listing, instructions: Sequence[int]) -> int:
    """Return the one with most samples, of at least one."""
    hottest = _hottest_of(instructions, samples_of(listing))
    assert hottest is not None
    return hottest


def opening_spot(listing: Listing) -> Spot:
    """Return where the source screen opens when nothing in particular is asked for: on a line of the user's own."""
    if lines := _hottest_first(listing.per_line(samples_of(listing)), listing.line_markers):
        return _own_spot_among(listing, lines)
    if not listing.instructions:
        return Spot()
    instructions = by_heat(listing, by_line=False) or [0]
    return at_instruction(listing, instructions[0])


def stall_shares(listing: Listing, samples_in: Callable[[str], float | None]) -> list[tuple[str, float]]:
    """Return the reasons that a place stalled for, with their part of its samples, largest first.

    `samples_in` gives its value in a column.
    """
    counts = {reason: samples_in(counters.STALL_PREFIX + reason) or 0 for reason in listing.counters.stall_reasons}
    sampled = {reason: count for reason, count in counts.items() if 0 < count < math.inf}
    total = sum(sampled.values())
    return sorted(((reason, count / total) for reason, count in sampled.items()), key=lambda pair: -pair[1])


def awaited(listing: Listing, instruction: int) -> int | None:
    """Return the instruction that this one waits for by its main kind of stall, or else one whose result it reads."""

    def samples_in(name: str) -> float | None:
        column = listing.by_instruction(name)
        return None if column is None else float(column[instruction])

    reasons = [reason for reason, _ in stall_shares(listing, samples_in)]
    if reasons[:1] == ["barrier"] and (barrier := barrier_before(listing.flow, instruction)) is not None:
        return barrier
    for reason in reasons:
        if reason in AWAITED:
            cause = cause_of(listing.flow, instruction, AWAITED[reason])
            if cause is not None:
                return cause
    return producer_of(listing.flow, instruction)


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
    return at_instruction(listing, unsampled.instruction)


def _hottest_first(heat: Column, marked: Collection[int]) -> list[int]:
    """Return the marked places, or if there are none all that have any heat."""
    if marked:
        places = np.array(sorted(marked), dtype=int)
    else:
        places = np.flatnonzero(heat)
    order = np.argsort(-heat[places], kind="stable")
    return [int(place) for place in places[order]]


def _own_lines_of(listing: Listing, line: int) -> set[int]:
    """Return the lines that a library's line is charged to, and any other line itself."""
    found = listing.lines[line]
    if not is_library(found.file.path):
        return {line}
    own_lines = {listing.own_line_of(index) for index in _marked_or_all(listing, found.instructions)}
    return {own for own in own_lines if own is not None} or {line}


def _marked_or_all(listing: Listing, instructions: Sequence[int]) -> Sequence[int]:
    return [index for index in instructions if index in listing.instruction_markers] or instructions


def _hottest_of(instructions: Sequence[int], heat: Column) -> int | None:
    if not instructions:
        return None
    return instructions[int(heat[instructions].argmax())]
