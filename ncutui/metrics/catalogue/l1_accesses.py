"""The counters of each kind of access to L1 and to shared memory."""

from typing import NamedTuple

from ..quantity import Quantity


class L1Access(NamedTuple):
    """A quantity is None where this kind of access has no such counter."""

    label: str
    instructions: tuple[Quantity, ...]
    """They add up."""
    sectors: Quantity
    requests: Quantity | None = None
    wavefronts: Quantity | None = None
    hits: Quantity | None = None
    misses: Quantity | None = None


class SharedAccess(NamedTuple):
    label: str
    instructions: Quantity
    wavefronts: Quantity
    bank_conflicts: Quantity


def _instructions(label: str, operation: str) -> Quantity:
    """Return an operation's warp instructions, as counted in software, in hardware, or by an old ncu."""
    old_operation = operation.replace("_ld", "_loads").replace("_st", "_stores")
    return Quantity(
        f"{label} instructions",
        f"smsp__sass_inst_executed_op_{operation}.sum",
        f"smsp__inst_executed_op_{operation}.sum",
        f"sass__inst_executed_{old_operation}",
    )


def _cached(label: str, kind: str, *operations: str) -> L1Access:
    """Return an access that goes through the cache. Its `kind` spells its pipe, memory space and operation."""
    return L1Access(
        label,
        instructions=tuple(_instructions(label, operation) for operation in operations),
        sectors=Quantity(f"{label} sectors", f"l1tex__t_sectors_pipe_{kind}.sum"),
        requests=Quantity(f"{label} requests", f"l1tex__t_requests_pipe_{kind}.sum"),
        wavefronts=Quantity(f"{label} wavefronts", f"l1tex__t_output_wavefronts_pipe_{kind}.sum"),
        hits=Quantity(f"{label} sectors that hit", f"l1tex__t_sectors_pipe_{kind}_lookup_hit.sum"),
        misses=Quantity(f"{label} sectors that missed", f"l1tex__t_sectors_pipe_{kind}_lookup_miss.sum"),
    )


def _async_copy(label: str, path: str) -> L1Access:
    kind = f"lsu_mem_global_op_ldgsts_cache_{path}"
    return L1Access(
        label,
        instructions=(Quantity(f"{label} instructions", f"sm__sass_inst_executed_op_ldgsts_cache_{path}.sum"),),
        sectors=Quantity(f"{label} sectors", f"sm__sass_l1tex_t_sectors_pipe_{kind}.sum"),
        requests=Quantity(f"{label} requests", f"sm__sass_l1tex_t_requests_pipe_{kind}.sum"),
    )


def _tma(label: str, operation: str, port: str) -> L1Access:
    sectors = Quantity(f"{label} sectors", f"l1tex__m_{port}_sectors_mem_global_op_{operation}.sum")
    return L1Access(label, (_instructions(label, operation),), sectors)


def _shared(label: str, operation: str, instruction: str) -> SharedAccess:
    """Return an access to shared memory. Some operations are counted in software, under other names."""
    wavefronts = f"data_pipe_lsu_wavefronts_mem_shared_op_{operation}.sum"
    conflicts = f"data_bank_conflicts_pipe_lsu_mem_shared_op_{operation}.sum"
    title = f"Shared {label.lower()}"
    return SharedAccess(
        label,
        _instructions(title, instruction),
        Quantity(f"{title} wavefronts", f"l1tex__{wavefronts}", f"smsp__sass_l1tex_{wavefronts}"),
        Quantity(f"{title} bank conflicts", f"l1tex__{conflicts}", f"smsp__sass_l1tex_{conflicts}"),
    )


GLOBAL_LOAD = _cached("Global load", "lsu_mem_global_op_ld", "global_ld")
GLOBAL_STORE = _cached("Global store", "lsu_mem_global_op_st", "global_st")
GLOBAL_REDUCTION = _cached("Global reduction", "lsu_mem_global_op_red", "global_red")
GLOBAL_ATOMIC = _cached("Global atomic", "lsu_mem_global_op_atom", "generic_atom_dot_alu", "generic_atom_dot_cas")
LOCAL_LOAD = _cached("Local load", "lsu_mem_local_op_ld", "local_ld")
LOCAL_STORE = _cached("Local store", "lsu_mem_local_op_st", "local_st")
TEXTURE = _cached("Texture", "tex_mem_texture", "texture")
SURFACE_LOAD = _cached("Surface load", "tex_mem_surface_op_ld", "surface_ld")
SURFACE_STORE = _cached("Surface store", "tex_mem_surface_op_st", "surface_st")
SURFACE_REDUCTION = _cached("Surface reduction", "tex_mem_surface_op_red", "surface_red")
SURFACE_ATOMIC = _cached("Surface atomic", "tex_mem_surface_op_atom", "surface_atom_dot_alu", "surface_atom_dot_cas")

CACHED_ACCESSES = (
    GLOBAL_LOAD,
    GLOBAL_STORE,
    GLOBAL_REDUCTION,
    GLOBAL_ATOMIC,
    LOCAL_LOAD,
    LOCAL_STORE,
    TEXTURE,
    SURFACE_LOAD,
    SURFACE_STORE,
    SURFACE_REDUCTION,
    SURFACE_ATOMIC,
    _cached("Cluster load", "lsu_mem_dshared_op_ld", "dshared_ld"),
    _cached("Cluster store", "lsu_mem_dshared_op_st", "dshared_st"),
    _cached("Cluster reduction", "lsu_mem_dshared_op_redas", "dshared_redas"),
    _cached("Cluster atomic", "lsu_mem_dshared_op_atom", "dshared_atom"),
)
"""Together they are all that L1 is asked for."""

ASYNC_ACCESSES = (
    _async_copy("Async copy", "access"),
    _async_copy("Async copy past L1", "bypass"),
    _tma("TMA load", "tma_ld", "xbar2l1tex_read"),
    _tma("TMA store", "tma_st", "l1tex2xbar_write"),
    _tma("TMA reduction", "tma_red", "l1tex2xbar_write"),
)
"""They add nothing to L1's total: async copies are among the global loads, and TMA passes the cache by."""

SHARED_LOAD = _shared("Load", "ld", "shared_ld")
SHARED_MATRIX_LOAD = _shared("Load matrix", "ldsm", "ldsm")
SHARED_STORE = _shared("Store", "st", "shared_st")
SHARED_MATRIX_STORE = _shared("Store matrix", "stsm", "shared_stsm")
SHARED_ASYNC_COPY = _shared("Async copy", "ldgsts", "ldgsts")
SHARED_ATOMIC = _shared("Atomic", "atom", "shared_atom")

SHARED_ACCESSES = (SHARED_LOAD, SHARED_MATRIX_LOAD, SHARED_STORE, SHARED_MATRIX_STORE, SHARED_ASYNC_COPY, SHARED_ATOMIC)
