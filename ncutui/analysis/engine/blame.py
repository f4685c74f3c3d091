"""Finds the line and instruction to blame for a problem."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...code import counters, sass
from ...code.counters import Column
from ...code.listing import Listing
from ...code.spots import Spot, at_line, hottest_spot, samples_of
from ...model import Finding, Kind
from .assessment import Problem

# For findings that say nothing of where they are: the column that shows each kind.
_COLUMNS = {
    Kind.LOCAL_MEMORY: counters.LOCAL_SECTORS,
    Kind.BANK_CONFLICTS: counters.EXCESS_WAVEFRONTS,
    Kind.COALESCING: counters.EXCESS_SECTORS,
    Kind.DIVERGENCE: counters.IDLE_THREADS,
}


def blamed_spot(listing: Listing, problem: Problem) -> Spot | None:
    """Return where the problem is worst, or None if nothing in the report tells."""
    heat = _first_telling(_evidence(listing, problem))
    if named := _named_instructions(listing, problem.findings):
        mask = np.zeros(len(listing.instructions))
        mask[named] = 1
        heat_of_named = mask if heat is None else heat * mask
        heat = heat_of_named if heat_of_named.any() else mask
    if heat is not None:
        return hottest_spot(listing, heat)
    return _marked_line(listing, problem.findings)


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
        if finding.kind is Kind.FP64:
            is_double = [sass.opcode(each.sass) in sass.DOUBLE_PRECISION for each in listing.instructions]
            yield samples_of(listing) * is_double
        if finding.kind in _COLUMNS:
            yield listing.by_instruction(_COLUMNS[finding.kind])
        for reason in listing.counters.stall_reasons:
            if finding.stall and reason.startswith(finding.stall):
                yield listing.by_instruction(counters.STALL_PREFIX + reason)
    yield samples_of(listing)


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
