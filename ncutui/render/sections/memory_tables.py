"""The shared memory, L1, L2 and DRAM tables. A report only names them, so their metrics are spelled out here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...model import Launch
from ..page import Page
from .readings import Reading, first_collected, ratio, total
from .tables import BLANK, Row, matrix
from .traffic import OF_PEAK, SECTOR_BYTES, shared_instructions, shared_wavefronts

# Each kind of access: its pipe, memory space and operation, then the counters of its instructions.
_L1_ROWS = {
    "Global load": ("lsu_mem_global_op_ld", ["global_ld"]),
    "Global store": ("lsu_mem_global_op_st", ["global_st"]),
    "Global reduction": ("lsu_mem_global_op_red", ["global_red"]),
    "Global atomic": ("lsu_mem_global_op_atom", ["generic_atom_dot_alu", "generic_atom_dot_cas"]),
    "Local load": ("lsu_mem_local_op_ld", ["local_ld"]),
    "Local store": ("lsu_mem_local_op_st", ["local_st"]),
    "Texture": ("tex_mem_texture", ["texture"]),
    "Surface load": ("tex_mem_surface_op_ld", ["surface_ld"]),
    "Surface store": ("tex_mem_surface_op_st", ["surface_st"]),
    "Surface reduction": ("tex_mem_surface_op_red", ["surface_red"]),
    "Surface atomic": ("tex_mem_surface_op_atom", ["surface_atom_dot_alu", "surface_atom_dot_cas"]),
    "Cluster load": ("lsu_mem_dshared_op_ld", ["dshared_ld"]),
    "Cluster store": ("lsu_mem_dshared_op_st", ["dshared_st"]),
    "Cluster reduction": ("lsu_mem_dshared_op_redas", ["dshared_redas"]),
    "Cluster atomic": ("lsu_mem_dshared_op_atom", ["dshared_atom"]),
}
_TMA_ROWS = {
    "TMA load": ("tma_ld", "xbar2l1tex_read"),
    "TMA store": ("tma_st", "l1tex2xbar_write"),
    "TMA reduction": ("tma_red", "l1tex2xbar_write"),
}
# Each client and operation, as they appear in the names of L2's counters.
_L2_ROWS = {
    "L1 load": ("_srcunit_tex", "_op_read"),
    "L1 store": ("_srcunit_tex", "_op_write"),
    "L1 atomic": ("_srcunit_tex", "_op_atom_dot_alu"),
    "L1 atomic CAS": ("_srcunit_tex", "_op_atom_dot_cas"),
    "L1 reduction": ("_srcunit_tex", "_op_red"),
    "L1 total": ("_srcunit_tex", ""),
    "Constants, code": ("_srcunit_gcc", ""),
    "ECC": ("_data_ecc", ""),
    "L2 fabric": ("_srcunit_ltcfabric", ""),
    "GPU total": ("", ""),
}
_EVICTION_ROWS = {
    "L1 load": "_srcunit_tex_op_read",
    "L1 store": "_srcunit_tex_op_write",
    "L1 atomic": "_srcunit_tex_op_atom",
    "L1 total": "_srcunit_tex",
    "L2 fabric": "_srcunit_ltcfabric",
    "GPU total": "",
}
_POLICIES = {"First": "first", "Normal": "normal", "Demote": "normal_demote", "Last": "last"}


class MemoryTable(NamedTuple):
    headers: Sequence[str]
    rows: Callable[[Launch], list[Row]]
    rare: Sequence[str] = ()
    """Columns that are shown only when they count something."""

    def page(self, launch: Launch, baseline: Launch | None) -> Page:
        now, before = self.rows(launch), self.rows(baseline) if baseline else []
        kept = [
            index
            for index, header in enumerate(self.headers)
            if header not in self.rare or any(row.cells[index].value for row in (*now, *before))
        ]
        now, before = (
            [Row(label, [cells[index] for index in kept]) for label, cells in rows] for rows in (now, before)
        )
        return matrix([self.headers[index] for index in kept], now, before)


def _shared_rows(launch: Launch) -> list[Row]:
    def row(label: str, instructions: Reading, operation: str) -> Row:
        wavefronts = shared_wavefronts(launch, operation)
        conflicts = f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{operation}.sum"
        counted = first_collected(launch, conflicts, "smsp__sass_" + conflicts.replace("__", "_"))
        return Row(label, [instructions, *_metrics(launch, wavefronts, wavefronts + OF_PEAK), counted])

    rows = [
        row("Load", first_collected(launch, shared_instructions(launch, "ld")), "ld"),
        row("Load matrix", _instructions(launch, "ldsm"), "ldsm"),
        row("Store", first_collected(launch, shared_instructions(launch, "st")), "st"),
        row("Store matrix", _instructions(launch, "shared_stsm"), "stsm"),
        row("Async copy", _instructions(launch, "ldgsts"), "ldgsts"),
        row("Atomic", _instructions(launch, "shared_atom"), "atom"),
    ]
    wavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
    whole = _metrics(launch, wavefronts, wavefronts + OF_PEAK, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum")
    listed = [_added([each.cells[index] for each in rows]) for index in range(4)]
    rest = [_less(cell, part) for cell, part in zip(whole, listed[1:], strict=True)]
    return [*rows, Row("Other", [BLANK, *rest]), Row("Total", [listed[0], *whole])]


def _l1_rows(launch: Launch) -> list[Row]:
    counts = {}
    for label, (kind, instructions) in _L1_ROWS.items():
        wavefronts, sectors = f"l1tex__t_output_wavefronts_pipe_{kind}.sum", f"l1tex__t_sectors_pipe_{kind}"
        names = [f"l1tex__t_requests_pipe_{kind}.sum", wavefronts, wavefronts + OF_PEAK, f"{sectors}.sum"]
        counts[label] = [
            _added([_instructions(launch, each) for each in instructions]),
            *_metrics(launch, *names, f"{sectors}_lookup_hit.sum", f"{sectors}_lookup_miss.sum"),
        ]
    whole = [_added(column) for column in zip(*counts.values(), strict=True)]
    rows = [_l1_row(label, *cells) for label, cells in (*counts.items(), ("Total", whole))]
    # These are not added to the total: async copies are among the global loads, and TMA passes the cache by.
    for label, path in (("Async copy", "access"), ("Async copy past L1", "bypass")):
        stem = f"pipe_lsu_mem_global_op_ldgsts_cache_{path}.sum"
        names = [f"sm__sass_inst_executed_op_ldgsts_cache_{path}.sum", f"sm__sass_l1tex_t_requests_{stem}"]
        issued, requests, moved = _metrics(launch, *names, f"sm__sass_l1tex_t_sectors_{stem}")
        rows.append(_l1_row(label, issued, requests, BLANK, BLANK, moved, BLANK, BLANK))
    for label, (operation, port) in _TMA_ROWS.items():
        moved = first_collected(launch, f"l1tex__m_{port}_sectors_mem_global_op_{operation}.sum")
        rows.append(_l1_row(label, _instructions(launch, operation), BLANK, BLANK, BLANK, moved, BLANK, BLANK))
    return rows


def _l1_row(label: str, *cells: Reading) -> Row:
    instructions, requests, wavefronts, of_peak, sectors, hits, misses = cells
    derived = [_per_request(sectors, requests), _hit_rate(hits, sectors.number), _in_bytes(sectors)]
    return Row(label, [instructions, requests, sectors, *derived, misses, wavefronts, of_peak])


def _l2_rows(launch: Launch) -> list[Row]:
    rows = []
    for label, (client, operation) in _L2_ROWS.items():
        stem = f"lts__t_sectors{client}{operation}"
        requests, sectors, hits, misses, rate, of_peak = _metrics(
            launch,
            f"lts__t_requests{client}{operation}.sum",
            *(stem + suffix for suffix in (".sum", "_lookup_hit.sum", "_lookup_miss.sum", ".sum.per_second")),
            f"{stem}.avg{OF_PEAK}",
        )
        apertures = (
            f"lts__t_sectors{client}_aperture_{to}{operation}_lookup_miss.sum" for to in ("device", "sysmem", "peer")
        )
        derived = [_per_request(sectors, requests), _hit_rate(hits, total([hits.number, misses.number]))]
        moved = [_in_bytes(sectors), _in_bytes(rate, "byte/s")]
        rows.append(Row(label, [requests, sectors, *derived, *moved, of_peak, *_metrics(launch, *apertures)]))
    return rows


def _eviction_rows(launch: Launch) -> list[Row]:
    rows = []
    for label, client in _EVICTION_ROWS.items():
        cells = []
        for policy in _POLICIES.values():
            stem = f"lts__t_sectors{client}_evict_{policy}_lookup"
            hits, misses = _metrics(launch, f"{stem}_hit.sum", f"{stem}_miss.sum")
            sectors = _added([hits, misses])
            cells += [sectors._replace(name=""), _hit_rate(hits, sectors.number)]
        rows.append(Row(label, cells))
    return rows


def _dram_rows(launch: Launch) -> list[Row]:
    rows = []
    for label in ("Read", "Write"):
        moved = f"dram__bytes_{label.lower()}.sum"
        names = [f"dram__sectors_{label.lower()}.sum", moved, f"{moved}.per_second", moved + OF_PEAK]
        rows.append(Row(label, _metrics(launch, *names)))
    return [*rows, Row("Total", [_added(column) for column in zip(*(row.cells for row in rows), strict=True)])]


def _metrics(launch: Launch, *names: str) -> list[Reading]:
    return [first_collected(launch, name) for name in names]


def _instructions(launch: Launch, operation: str) -> Reading:
    old = "sass__inst_executed_" + operation.replace("_ld", "_loads").replace("_st", "_stores")
    names = [f"smsp__{counted}inst_executed_op_{operation}.sum" for counted in ("sass_", "")]
    return first_collected(launch, *names, old)


def _added(cells: Sequence[Reading]) -> Reading:
    """Of those that this GPU has. If a counter failed, so does the sum."""
    known = [cell for cell in cells if isinstance(cell.value, int | float)]
    value = sum(cell.value for cell in known if isinstance(cell.value, int | float))
    return known[0]._replace(value=value) if known else cells[0]


def _less(whole: Reading, part: Reading) -> Reading:
    """Counters come from different replays, so the parts can come to a little more than the whole."""
    known = whole.number is not None and part.number is not None
    return whole._replace(value=max(0, (whole.number or 0) - (part.number or 0)) if known else None)


def _per_request(sectors: Reading, requests: Reading) -> Reading:
    return BLANK if requests is BLANK else Reading("", "", ratio(sectors.number, requests.number))


def _hit_rate(hits: Reading, lookups: float | None) -> Reading:
    name = hits.name.replace("_lookup_hit.sum", "_hit_rate.pct")
    return BLANK if hits is BLANK else Reading("", name, ratio(hits.number, lookups, 100), "%")


def _in_bytes(sectors: Reading, unit: str = "byte") -> Reading:
    return sectors._replace(value=ratio(sectors.number, 1, SECTOR_BYTES), unit=unit)


_L1 = MemoryTable(
    ("Instr.", "Requests", "Sectors", "Sectors /req", "Hit rate", "Bytes", "Sector misses", "Wavefronts", "Of peak"),
    _l1_rows,
)
_ELSEWHERE = ("Misses to system", "Misses to peer")
_L2 = MemoryTable(
    (
        "Requests",
        "Sectors",
        "Sectors /req",
        "Hit rate",
        "Bytes",
        "Throughput",
        "Of peak",
        "Misses to DRAM",
        *_ELSEWHERE,
    ),
    _l2_rows,
    rare=_ELSEWHERE,
)
_BY_POLICY = [f"{policy} {figure}" for policy in _POLICIES for figure in ("sectors", "hit rate")]
MEMORY_TABLES = {
    "shared_table": MemoryTable(("Instr.", "Wavefronts", "Of peak", "Bank conflicts"), _shared_rows),
    "l1_table": _L1,
    "old_l1_table": _L1,
    "l2_table": _L2,
    "old_l2_table": _L2,
    "l2_eviction_table": MemoryTable(_BY_POLICY, _eviction_rows, rare=_BY_POLICY[::2]),
    "dram_table": MemoryTable(("Sectors", "Bytes", "Throughput", "Of peak"), _dram_rows),
}
