"""The figures of the shared memory, L1, L2 and DRAM tables. Each table is a row of readings by label."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...metrics.catalogue import memory
from ...metrics.catalogue.l1_accesses import ASYNC_ACCESSES, CACHED_ACCESSES, SHARED_ACCESSES, L1Access
from ...metrics.catalogue.l2_accesses import L2_ACCESSES, LOOKUPS_BY_POLICY, L2Access, Lookups
from ...metrics.catalogue.naming import hit_rate_name, of_peak, per_second
from ...metrics.quantity import Quantity
from ...model import Launch
from .arithmetic import ratio, scale, share, total
from .readings import BLANK, Reading, measured

TOTAL = "Total"


class SharedRow(NamedTuple):
    instructions: Reading
    wavefronts: Reading
    of_peak: Reading
    bank_conflicts: Reading


class L1Row(NamedTuple):
    instructions: Reading
    requests: Reading
    sectors: Reading
    sectors_per_request: Reading
    hit_rate: Reading
    bytes: Reading
    misses: Reading
    wavefronts: Reading
    of_peak: Reading


class L2Row(NamedTuple):
    requests: Reading
    sectors: Reading
    sectors_per_request: Reading
    hit_rate: Reading
    bytes: Reading
    throughput: Reading
    of_peak: Reading
    misses_to_dram: Reading
    misses_to_system: Reading
    misses_to_peer: Reading


class PolicyUse(NamedTuple):
    sectors: Reading
    hit_rate: Reading


class DramRow(NamedTuple):
    sectors: Reading
    bytes: Reading
    throughput: Reading
    of_peak: Reading


class _L1Counts(NamedTuple):
    """The figures of an L1 row that add up."""

    instructions: Reading
    requests: Reading
    sectors: Reading
    hits: Reading
    misses: Reading
    wavefronts: Reading
    of_peak: Reading


def shared_table(launch: Launch) -> dict[str, SharedRow]:
    """Return a row for each kind of access to shared memory, one for all other traffic, and their total."""
    rows = {}
    for access in SHARED_ACCESSES:
        rows[access.label] = SharedRow(
            instructions=measured(launch, access.instructions),
            wavefronts=measured(launch, access.wavefronts),
            of_peak=measured(launch, of_peak(access.wavefronts)),
            bank_conflicts=measured(launch, access.bank_conflicts),
        )
    listed = SharedRow(*_column_sums(rows.values()))
    whole = SharedRow(
        instructions=listed.instructions,
        wavefronts=measured(launch, memory.ALL_SHARED_WAVEFRONTS),
        of_peak=measured(launch, of_peak(memory.ALL_SHARED_WAVEFRONTS)),
        bank_conflicts=measured(launch, memory.ALL_BANK_CONFLICTS),
    )
    other = SharedRow(
        instructions=BLANK,
        wavefronts=_remainder(whole.wavefronts, listed.wavefronts),
        of_peak=_remainder(whole.of_peak, listed.of_peak),
        bank_conflicts=_remainder(whole.bank_conflicts, listed.bank_conflicts),
    )
    return {**rows, "Other": other, TOTAL: whole}


def l1_table(launch: Launch) -> dict[str, L1Row]:
    """Return a row for each kind of access to L1, their total, and then the asynchronous ones."""
    counts = {access.label: _l1_counts(launch, access) for access in CACHED_ACCESSES}
    counts[TOTAL] = _L1Counts(*_column_sums(counts.values()))
    counts |= {access.label: _l1_counts(launch, access) for access in ASYNC_ACCESSES}
    return {label: _l1_row(each) for label, each in counts.items()}


def l2_table(launch: Launch) -> dict[str, L2Row]:
    """Return a row for each of L2's clients and operations."""
    return {access.label: _l2_row(launch, access) for access in L2_ACCESSES}


def eviction_table(launch: Launch) -> dict[str, dict[str, PolicyUse]]:
    """Return each client's use of each of L2's eviction policies."""
    rows = {}
    for client, policies in LOOKUPS_BY_POLICY.items():
        rows[client] = {policy: _policy_use(launch, lookups) for policy, lookups in policies.items()}
    return rows


def dram_table(launch: Launch) -> dict[str, DramRow]:
    """Return a row for reads, one for writes, and their total."""
    read = _dram_row(launch, memory.DRAM_SECTORS[memory.LOAD], memory.DRAM_BYTES_READ)
    write = _dram_row(launch, memory.DRAM_SECTORS[memory.STORE], memory.DRAM_BYTES_WRITTEN)
    return {"Read": read, "Write": write, TOTAL: DramRow(*_column_sums([read, write]))}


def _l1_counts(launch: Launch, access: L1Access) -> _L1Counts:
    def count(quantity: Quantity | None) -> Reading:
        return measured(launch, quantity) if quantity else BLANK

    return _L1Counts(
        instructions=_sum([count(quantity) for quantity in access.instructions]),
        requests=count(access.requests),
        sectors=count(access.sectors),
        hits=count(access.hits),
        misses=count(access.misses),
        wavefronts=count(access.wavefronts),
        of_peak=count(of_peak(access.wavefronts)) if access.wavefronts else BLANK,
    )


def _l1_row(counts: _L1Counts) -> L1Row:
    return L1Row(
        instructions=counts.instructions,
        requests=counts.requests,
        sectors=counts.sectors,
        sectors_per_request=_per_request(counts.sectors, counts.requests),
        hit_rate=_hit_rate(counts.hits, counts.sectors.number),
        bytes=_in_bytes(counts.sectors, "byte"),
        misses=counts.misses,
        wavefronts=counts.wavefronts,
        of_peak=counts.of_peak,
    )


def _l2_row(launch: Launch, access: L2Access) -> L2Row:
    requests = measured(launch, access.requests)
    sectors = measured(launch, access.sectors)
    hits = measured(launch, access.hits)
    lookups = total([hits.number, launch.get(access.misses)])
    return L2Row(
        requests=requests,
        sectors=sectors,
        sectors_per_request=_per_request(sectors, requests),
        hit_rate=_hit_rate(hits, lookups),
        bytes=_in_bytes(sectors, "byte"),
        throughput=_in_bytes(measured(launch, per_second(access.sectors)), "byte/s"),
        of_peak=measured(launch, access.of_peak),
        misses_to_dram=measured(launch, access.misses_to_dram),
        misses_to_system=measured(launch, access.misses_to_system),
        misses_to_peer=measured(launch, access.misses_to_peer),
    )


def _policy_use(launch: Launch, lookups: Lookups) -> PolicyUse:
    hits = measured(launch, lookups.hits)
    sectors = _sum([hits, measured(launch, lookups.misses)])
    return PolicyUse(sectors._replace(name=""), _hit_rate(hits, sectors.number))


def _dram_row(launch: Launch, sectors: Quantity, moved: Quantity) -> DramRow:
    return DramRow(
        sectors=measured(launch, sectors),
        bytes=measured(launch, moved),
        throughput=measured(launch, per_second(moved)),
        of_peak=measured(launch, of_peak(moved)),
    )


def _column_sums(rows: Iterable[Sequence[Reading]]) -> list[Reading]:
    return [_sum(column) for column in zip(*rows, strict=True)]


def _sum(cells: Sequence[Reading]) -> Reading:
    """Return the sum of those counters that this GPU has. If one of them failed, so does the sum."""
    counts = [(cell, cell.value) for cell in cells if isinstance(cell.value, int | float)]
    if not counts:
        return cells[0]
    first, _ = counts[0]
    return first._replace(value=sum(value for _, value in counts))


def _remainder(whole: Reading, part: Reading) -> Reading:
    """Return what is left of the whole. Counters come from different replays, so the part can be a little larger."""
    if whole.number is None or part.number is None:
        return whole._replace(value=None)
    return whole._replace(value=max(0, whole.number - part.number))


def _per_request(sectors: Reading, requests: Reading) -> Reading:
    if requests is BLANK:
        return BLANK
    return Reading("Sectors per request", "", ratio(sectors.number, requests.number))


def _hit_rate(hits: Reading, lookups: float | None) -> Reading:
    if hits is BLANK:
        return BLANK
    return Reading("Hit rate", hit_rate_name(hits.name), share(hits.number, lookups), "%")


def _in_bytes(sectors: Reading, unit: str) -> Reading:
    return sectors._replace(value=scale(sectors.number, memory.SECTOR_BYTES), unit=unit)
