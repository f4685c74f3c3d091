"""Finds the line and instruction to blame."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...code import counters, sass
from ...code.counters import Column
from ...code.flow import AWAITED
from ...code.listing import Listing
from ...model import Finding
from .assessment import Problem

# For findings that say nothing of where they are: a fragment of the rule or title, and the column that shows it.
_RELATED = {
    "Local": counters.LOCAL_SECTORS,
    "Shared": counters.EXCESS_WAVEFRONTS,
    "AccessPattern": counters.EXCESS_SECTORS,
    "UncoalescedGlobal": counters.EXCESS_SECTORS,
    "Divergence": counters.IDLE_THREADS,
    "divergence": counters.IDLE_THREADS,
}


class Spot(NamedTuple):
    """Indices into a listing. Either is None where the report does not have it."""

    line: int | None = None
    instruction: int | None = None


def at_instruction(listing: Listing, instruction: int) -> Spot:
    return Spot(listing.line_of(instruction), instruction)


def at_line(listing: Listing, line: int, *, marked_first: bool = True) -> Spot:
    """The line, with the hottest of its instructions."""
    instructions = listing.lines[line].instructions
    marked = [at for at in listing.instruction_markers if marked_first and listing.line_of(at) == line]
    return Spot(line, _hottest_of(marked or instructions, _samples(listing)))


def culprit(listing: Listing, problem: Problem) -> Spot | None:
    """Where the problem is worst, or None if nothing in the report tells."""
    heat = next((column for column in _evidence(listing, problem) if column is not None and column.any()), None)
    marked = _named_instructions(listing, problem.findings)
    if marked:
        mask = np.zeros(len(listing.instructions))
        mask[marked] = 1
        heat = mask if heat is None or not (heat * mask).any() else heat * mask
    if heat is not None:
        return _hottest(listing, heat)
    lines = (listing.find_line(marker.file, marker.line) for finding in problem.findings for marker in finding.markers)
    return next((at_line(listing, line) for line in lines if line is not None), None)


def by_heat(listing: Listing, *, by_line: bool) -> list[int]:
    """The marked lines or instructions from the hottest down, or without markers all that were sampled."""
    heat = listing.per_line(_samples(listing)) if by_line else _samples(listing)
    markers = listing.line_markers if by_line else listing.instruction_markers
    places = np.array(sorted(markers), dtype=int) if markers else np.flatnonzero(heat)
    return [*map(int, places[np.argsort(-heat[places], kind="stable")])]


def opening_spot(listing: Listing) -> Spot:
    if lines := by_heat(listing, by_line=True):
        return at_line(listing, lines[0])
    return at_instruction(listing, [*by_heat(listing, by_line=False), 0][0]) if listing.instructions else Spot()


def stall_shares(listing: Listing, index: int, *, by_line: bool = False) -> list[tuple[str, float]]:
    """The reasons that a line or instruction stalled for, with their part of its samples, largest first."""
    column_of = listing.by_line if by_line else listing.by_instruction
    columns = {reason: column_of(counters.STALL_PREFIX + reason) for reason in listing.counters.stall_reasons}
    counts = {reason: float(column[index]) for reason, column in columns.items() if column is not None}
    total = sum(counts.values())
    return sorted(((reason, count / total) for reason, count in counts.items() if count > 0), key=lambda pair: -pair[1])


def awaited(listing: Listing, instruction: int) -> int | None:
    """The instruction that this one waits for, inferred from its registers and its main kind of stall."""
    kinds = [AWAITED[reason] for reason, _ in stall_shares(listing, instruction) if reason in AWAITED]
    producers = (listing.flow.producer(instruction, opcodes) for opcodes in [*kinds, None])
    return next((producer for producer in producers if producer is not None), None)


def _samples(listing: Listing) -> Column:
    samples = listing.by_instruction(counters.SAMPLES)
    return np.zeros(len(listing.instructions)) if samples is None else samples


def _evidence(listing: Listing, problem: Problem) -> Iterable[Column | None]:
    """Columns that may locate the problem, the most specific first."""
    for finding in problem.findings:
        name = f"{finding.rule} {finding.title}"
        if finding.excess:
            yield listing.counters.excess(finding.excess)
        if finding.hot_spots:
            yield listing.by_instruction(finding.hot_spots)
        if "FP64" in name.upper():
            yield _samples(listing) * [sass.opcode(each.sass) in sass.DOUBLE_PRECISION for each in listing.instructions]
        yield from (listing.by_instruction(column) for fragment, column in _RELATED.items() if fragment in name)
        stall = finding.title.lower().removesuffix(" stalls").replace(" ", "_")
        reasons = [reason for reason in listing.counters.stall_reasons if stall and reason.startswith(stall)]
        yield from (listing.by_instruction(counters.STALL_PREFIX + reason) for reason in reasons)
    yield _samples(listing)


def _named_instructions(listing: Listing, findings: Iterable[Finding]) -> list[int]:
    """Those that the first finding to name any marks or lists."""
    for finding in findings:
        addresses = [marker.address for marker in finding.markers]
        addresses += [address for table in finding.tables for address in table.addresses]
        if named := [listing.flow.index_of[address] for address in addresses if address in listing.flow.index_of]:
            return named
    return []


def _hottest(listing: Listing, heat: Column) -> Spot:
    totals = listing.per_line(heat)
    if not totals.any():
        return at_instruction(listing, int(heat.argmax()))
    line = int(totals.argmax())
    return Spot(line, _hottest_of(listing.lines[line].instructions, heat))


def _hottest_of(instructions: Sequence[int], heat: Column) -> int | None:
    return instructions[int(heat[instructions].argmax())] if instructions else None
