"""L1, shared memory, L2 and DRAM."""

from operator import add, truediv

from ..quantity import OF_PEAK, OF_PEAK_WHILE_ACTIVE, Formula, Quantity
from .compute import INSTRUCTIONS
from .timing import DURATION

SECTOR_BYTES = 32
SECTORS_PER_LINE = 4

LOAD, STORE = "load", "store"
GLOBAL, LOCAL = "global", "local"
_OPERATIONS = {LOAD: "ld", STORE: "st"}


def _by_access(noun: str) -> dict[tuple[str, str], Quantity]:
    """Return L1's count of `requests` or `sectors`, for the loads and stores of each address space."""
    return {
        (space, access): Quantity(
            f"{space.title()} {access} {noun}", f"l1tex__t_{noun}_pipe_lsu_mem_{space}_op_{operation}.sum"
        )
        for space in (GLOBAL, LOCAL)
        for access, operation in _OPERATIONS.items()
    }


def _by_operation(label: str, name: str) -> dict[str, Quantity]:
    """Return a quantity for loads and one for stores, from a label and a name with a gap in each."""
    return {access: Quantity(label.format(access), name.format(operation)) for access, operation in _OPERATIONS.items()}


def _in_sectors(in_bytes: Quantity) -> Formula:
    return Formula(lambda count: count / SECTOR_BYTES, (in_bytes,))


def _dram_share(direction: str) -> Quantity:
    return Quantity(f"DRAM {direction} throughput", f"dram__bytes_{direction}.sum.pct_of_peak_sustained_elapsed")


MEMORY_THROUGHPUT = Quantity("Memory throughput", f"gpu__compute_memory_throughput{OF_PEAK}")
MEMORY_ACCESS_THROUGHPUT = Quantity(
    "Throughput of the busiest cache", f"gpu__compute_memory_access_throughput{OF_PEAK}"
)
ACCESSES_BY_BITS = {
    bits: Quantity(f"{bits}-bit accesses", f"smsp__sass_inst_executed_op_memory_{bits}b.sum")
    for bits in (8, 16, 32, 64, 128)
}

# L1
L1_THROUGHPUT = Quantity("L1 throughput over the launch", f"l1tex__throughput{OF_PEAK}")
L1_THROUGHPUT_WHILE_ACTIVE = Quantity("L1 throughput", f"l1tex__throughput{OF_PEAK_WHILE_ACTIVE}")
L1_HIT_RATE = Quantity("L1 hit rate", "l1tex__t_sector_hit_rate.pct")
L1_WAVEFRONTS = Quantity("L1 wavefronts", "l1tex__data_pipe_lsu_wavefronts.sum")
L1_DATA_THROUGHPUT = Quantity("L1 data throughput", f"l1tex__data_pipe_lsu_wavefronts{OF_PEAK}")
L1_ELAPSED_CYCLES = Quantity("L1 elapsed cycles", "l1tex__cycles_elapsed.sum")
L1_REQUESTS = _by_access("requests")
L1_SECTORS = _by_access("sectors")
SECTORS_PER_REQUEST = {
    (space, access): Quantity(
        f"{space.title()} {access} sectors per request",
        f"ncutui__{space}_{access}_sectors_per_request",
        unit="sector/request",
        formulas=[Formula(truediv, (L1_SECTORS[space, access], requests))],
    )
    for (space, access), requests in L1_REQUESTS.items()
}

# Shared memory
ALL_SHARED_WAVEFRONTS = Quantity("Shared memory wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum")
ALL_BANK_CONFLICTS = Quantity("Shared memory bank conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum")
SHARED_INSTRUCTIONS = _by_operation("Shared {} instructions", "smsp__sass_inst_executed_op_shared_{}.sum")
SHARED_ACCESS_WAVEFRONTS = _by_operation("Shared {} wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum")
BANK_CONFLICTS = _by_operation("Shared {} bank conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{}.sum")
MATRIX_LOADS = Quantity("Shared matrix load instructions", "smsp__inst_executed_op_ldsm.sum")

# L2
L2_THROUGHPUT = Quantity("L2 throughput", f"lts__throughput{OF_PEAK}")
BUSIEST_L2_SLICE = Quantity("Throughput of the busiest L2 slice", "lts__throughput.max.pct_of_peak_sustained_elapsed")
BUSIEST_L2_ATOMICS = Quantity(
    "Atomic throughput of the busiest L2 slice", "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"
)
L2_HIT_RATE = Quantity("L2 hit rate", "lts__t_sector_hit_rate.pct")
L2_ACTIVE_CYCLES = Quantity("L2 active cycles", "lts__cycles_active.sum")
L2_ELAPSED_CYCLES = Quantity("L2 elapsed cycles", "lts__cycles_elapsed.sum")
ALL_L2_SECTORS = Quantity("L2 sectors", "lts__t_sectors.sum")
L2_REQUESTS = {
    LOAD: Quantity("L2 load requests", "lts__t_requests_srcunit_tex_op_read.sum"),
    STORE: Quantity("L2 store requests", "lts__t_requests_srcunit_tex_op_write.sum"),
}
L2_SECTORS = {
    LOAD: Quantity("L2 load sectors", "lts__t_sectors_srcunit_tex_op_read.sum"),
    STORE: Quantity("L2 store sectors", "lts__t_sectors_srcunit_tex_op_write.sum"),
}
L2_ATOMIC_MISSES = {
    operation: Quantity(
        f"L2 {operation} sectors that missed", f"lts__t_sectors_srcunit_tex_op_{operation}_lookup_miss.sum"
    )
    for operation in ("red", "atom_dot_alu", "atom_dot_cas")
}
L2_LOAD_HITS = Quantity("L2 load sectors that hit", "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum")
L2_LOAD_MISSES = Quantity(
    "L2 load sectors that missed",
    "lts__t_sectors_srcunit_tex_op_read_lookup_miss.sum",
    formulas=[Formula(lambda sectors, hits: max(0, sectors - hits), (L2_SECTORS[LOAD], L2_LOAD_HITS))],
)
L2_LOAD_HIT_RATE = Quantity(
    "L2 load hit rate",
    "ncutui__l2_load_hit_rate",
    unit="%",
    formulas=[Formula(lambda hits, misses: 100 * hits / (hits + misses), (L2_LOAD_HITS, L2_LOAD_MISSES))],
)

# DRAM
DRAM_THROUGHPUT = Quantity(
    "DRAM throughput",
    f"gpu__dram_throughput{OF_PEAK}",
    f"dram__throughput{OF_PEAK}",
    f"dram__cycles_active{OF_PEAK}",
    formulas=[Formula(add, (_dram_share("read"), _dram_share("write")))],
)
DRAM_BYTES_READ = Quantity("DRAM bytes read", "dram__bytes_read.sum")
DRAM_BYTES_WRITTEN = Quantity("DRAM bytes written", "dram__bytes_write.sum")
DRAM_BYTES_PER_SECOND = Quantity("DRAM bandwidth", "dram__bytes.sum.per_second")
DRAM_BYTES = Quantity(
    "DRAM traffic",
    "dram__bytes.sum",
    formulas=[
        Formula(add, (DRAM_BYTES_READ, DRAM_BYTES_WRITTEN)),
        Formula(lambda rate, ns: round(rate * ns / 1e9), (DRAM_BYTES_PER_SECOND, DURATION)),
    ],
)
DRAM_SECTORS = {
    LOAD: Quantity("DRAM sectors read", "dram__sectors_read.sum", formulas=[_in_sectors(DRAM_BYTES_READ)]),
    STORE: Quantity("DRAM sectors written", "dram__sectors_write.sum", formulas=[_in_sectors(DRAM_BYTES_WRITTEN)]),
}
INSTRUCTIONS_PER_BYTE = Quantity(
    "Warp instructions per DRAM byte",
    "ncutui__instructions_per_byte",
    unit="inst/byte",
    formulas=[Formula(truediv, (INSTRUCTIONS, DRAM_BYTES))],
)
