"""The traffic between an SM and L2, from L2 to memory off the GPU, and on the lesser paths."""

from ..quantity import Quantity

_INTO_SM = "l1tex__m_xbar2l1tex_read_bytes"
_OUT_OF_SM = "l1tex__m_l1tex2xbar_write_bytes"

BYTES_INTO_SM = Quantity("Bytes from L2 to the SMs", f"{_INTO_SM}.sum")
BYTES_OUT_OF_SM = Quantity("Bytes from the SMs to L2", f"{_OUT_OF_SM}.sum")

# The parts of those that pass L1 by, on their way to or from shared memory.
ASYNC_BYTES_INTO_SM = (
    Quantity("Bytes that TMA loads", f"{_INTO_SM}_mem_global_op_tma_ld.sum"),
    Quantity(
        "Bytes of async copies past L1", "sm__sass_l1tex_m_xbar2l1tex_read_bytes_mem_global_op_ldgsts_cache_bypass.sum"
    ),
)
ASYNC_BYTES_OUT_OF_SM = (
    Quantity("Bytes that TMA stores", f"{_OUT_OF_SM}_mem_global_op_tma_st.sum"),
    Quantity("Bytes that TMA reduces", f"{_OUT_OF_SM}_mem_global_op_tma_red.sum"),
)


def _off_gpu(label: str, aperture: str, *operations: str) -> tuple[Quantity, ...]:
    """Return each operation's sectors in another memory. Where only its misses were counted, those stand in."""
    quantities = []
    for operation in operations:
        sectors = f"lts__t_sectors_srcunit_tex_aperture_{aperture}_op_{operation}"
        quantities.append(Quantity(f"{label} {operation} sectors", f"{sectors}.sum", f"{sectors}_lookup_miss.sum"))
    return tuple(quantities)


SYSTEM_SECTORS_READ = _off_gpu("System memory", "sysmem", "read")
SYSTEM_SECTORS_WRITTEN = _off_gpu("System memory", "sysmem", "write", "red", "atom")
PEER_SECTORS_READ = _off_gpu("Peer memory", "peer", "read")
PEER_SECTORS_WRITTEN = _off_gpu("Peer memory", "peer", "write", "red", "atom")

OTHER_PATHS = (
    Quantity(
        "L1 to shared, async copies",
        "l1tex__t_bytes_pipe_lsu_mem_global_op_ldgsts_cache_access.sum",
        "sm__sass_l1tex_data_bytes_write_pipe_lsu_mem_shared_op_ldgsts_cache_access.sum",
    ),
    Quantity("Read from other SMs' shared", f"{_INTO_SM}_mem_dshared.sum"),
    Quantity("Written to other SMs' shared", f"{_OUT_OF_SM}_mem_dshared.sum"),
    Quantity("Between L2 partitions", "lts__t_sectors_srcunit_ltcfabric.sum"),
    Quantity("Into L2 compression", "lts__gcomp_input_sectors.sum", "lrc__ilc_input_sectors.sum"),
    Quantity("Indexed constant loads", "idc__requests.sum"),
    Quantity("Constant fetches", "gcc__cache_requests_type_constant.sum"),
    Quantity("Instruction fetches", "gcc__cache_requests_type_instruction.sum"),
)
