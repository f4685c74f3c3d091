"""Finds the line and instruction to blame for a problem."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...code import counters, sass
from ...code.counters import Column
from ...code.listing import Listing
from ...code.spots import Spot, at_line, own_spot, samples_of
from ...model import Finding, Kind
from ...model.finding import Location
from ..kernel.instructions import DOUBLE, GLOBAL_ATOMICS, GLOBAL_STORES, SHARED_LOADS, SHARED_STORES
from .assessment import Problem

# For findings that say nothing of where they are: the column that shows each kind.
_COLUMNS = {
    Kind.LOCAL_MEMORY: counters.LOCAL_SECTORS,
    Kind.BANK_CONFLICTS: counters.EXCESS_WAVEFRONTS,
    Kind.COALESCING: counters.EXCESS_SECTORS,
    Kind.DIVERGENCE: counters.IDLE_THREADS,
}
# For ncu's findings: the instructions that each is about.
_OPCODES = {
    "SharedMemoryConflicts:Load": SHARED_LOADS,
    "SharedMemoryConflicts:Store": (*SHARED_STORES, "LDGSTS"),
    "SOLFPRoofline:FP64": DOUBLE,
    "FPInstructions:FP64": DOUBLE,
}


def blamed_spot(listing: Listing, problem: Problem) -> Spot | None:
    """Return where the problem is worst, or None if nothing in the report tells."""
    columns = _evidence(listing, problem)
    suspects = _suspects(listing, problem)
    if suspects is not None:
        heat = _first_telling(column * suspects for column in columns if column is not None)
        return own_spot(listing, suspects if heat is None else heat)
    heat = _first_telling(columns)
    if heat is not None:
        return own_spot(listing, heat)
    return _marked_line(listing, problem.findings)


def blamed_location(listing: Listing, problem: Problem) -> Location:
    spot = blamed_spot(listing, problem) or Spot()
    offset = None if spot.instruction is None else listing.offset(spot.instruction)
    if spot.line is None:
        return Location(offset=offset)
    line = listing.lines[spot.line]
    return Location(line.file.path, line.number, offset)


def _suspects(listing: Listing, problem: Problem) -> Column | None:
    """Return 1 for each instruction that may be to blame and 0 for the others, or None if any may be."""
    opcodes = problem.lead.opcodes or _OPCODES.get(problem.lead.topic, ())
    if problem.lead.stall == "drain":  # It is recorded at the exit, but the stores before it are the cause.
        opcodes = (*GLOBAL_STORES, *GLOBAL_ATOMICS)
    starts = tuple(f"{opcode}." for opcode in opcodes)
    suspects = np.zeros(len(listing.instructions))
    if starts:
        suspects[:] = [f"{sass.mnemonic(each.sass)}.".startswith(starts) for each in listing.instructions]
    # ncu marks a stall at the instruction with most samples of any reason, so samples by reason tell better.
    if not suspects.any() and _first_telling(_stall_samples(listing, problem.lead)) is None:
        suspects[_named_instructions(listing, problem.findings)] = 1
    return suspects if suspects.any() else None


def _first_telling(columns: Iterable[Column | None]) -> Column | None:
    for column in columns:
        if column is not None and column.any():
            return column
    return None


def _evidence(listing: Listing, problem: Problem) -> Iterator[Column | None]:
    """Yield the columns that may locate the problem, the most specific first."""
    for finding in problem.findings:
        if finding.excess:
            yield listing.counters.excess(finding.excess)
        if finding.hot_spots:
            yield listing.by_instruction(finding.hot_spots)
        if finding.opcodes or finding.kind is Kind.FP64:
            yield listing.by_instruction(counters.EXECUTED)
        if finding.kind in _COLUMNS:
            yield listing.by_instruction(_COLUMNS[finding.kind])
        yield from _stall_samples(listing, finding)
    yield samples_of(listing)


def _stall_samples(listing: Listing, finding: Finding) -> Iterator[Column | None]:
    """Yield the samples of the stall reason that a finding is about, if it is about one."""
    for reason in listing.counters.stall_reasons:
        if finding.stall and reason.startswith(finding.stall):
            yield listing.by_instruction(counters.STALL_PREFIX + reason)


def _named_instructions(listing: Listing, findings: Iterable[Finding]) -> list[int]:
    """Return the instructions that are marked or listed by the first finding that names any."""
    index_of = listing.flow.index_of
    for finding in findings:
        addresses = [marker.address for marker in finding.markers]
        addresses += [address for table in finding.tables for address in table.addresses]
        if named := [index_of[address] for address in addresses if address in index_of]:
            return named
    return []


def _marked_line(listing: Listing, findings: Iterable[Finding]) -> Spot | None:
    for finding in findings:
        for marker in finding.markers:
            line = listing.find_line(marker.file, marker.line)
            if line is not None:
                return at_line(listing, line)
    return None
