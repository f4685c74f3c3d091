"""How each generation of GPUs differs. To support a new one, add it to `CHIPS`."""

from collections.abc import Mapping
from typing import NamedTuple

WARP_SIZE = 32
"""Threads, on every generation."""


class Chip(NamedTuple):
    name: str
    capability: tuple[int, int]
    fp64_slowdown: float
    """FP32's rate over FP64's."""
    half_tensor_speedup: float
    """The tensor cores' dense rate for 16-bit operands and FP32 sums over FP32's rate, on the slowest such product."""
    tf32_tensor_speedup: float
    """Likewise for TF32 operands. It is 1 where there is no TF32."""
    spellings: Mapping[str, str] = {}
    """Its own name for a counter, by the name in the catalogue. The start of a name stands for all that follow it."""
    shared_memory_grain: int = 128
    """A block's shared memory is rounded up to a multiple of so many bytes."""
    barriers_per_block_slot: int = 2


# System and peer memory have an L2 of their own.
_SYSTEM_L2 = {
    f"lts__t_sectors{client}_aperture_{aperture}": f"syslts__t_sectors{client}_aperture_{aperture}"
    for client in ("_srcunit_tex", "_srcunit_gcc", "")
    for aperture in ("sysmem", "peer")
}

CHIPS = (
    Chip("Volta", (7, 0), 2, 8, 1, shared_memory_grain=256),
    Chip("Turing", (7, 5), 32, 4, 1, shared_memory_grain=256),
    Chip("Ampere, data centre", (8, 0), 2, 16, 8),
    Chip("Ampere", (8, 6), 64, 2, 1, barriers_per_block_slot=1),
    Chip("Ada", (8, 9), 64, 2, 1, barriers_per_block_slot=1),
    Chip("Hopper", (9, 0), 2, 16, 8),
    Chip("Blackwell, data centre", (10, 0), 2, 32, 16, _SYSTEM_L2),
    Chip(
        "Blackwell",
        (12, 0),
        64,
        2,
        1,
        {
            **_SYSTEM_L2,
            "dram__bytes_read": "dram__bytes_op_read",
            "dram__bytes_write": "dram__bytes_op_write",
            "dram__sectors_read": "dram__sectors_op_read",
            "dram__sectors_write": "dram__sectors_op_write",
        },
        barriers_per_block_slot=1,
    ),
)

_SPELLINGS = {(usual, own) for chip in CHIPS for usual, own in chip.spellings.items()}


def chip_of(capability: tuple[int, int] | None) -> Chip | None:
    """Return the chip with this compute capability, or else the latest one before it of the same major version."""
    if capability is None:
        return None
    kin = [chip for chip in CHIPS if chip.capability[0] == capability[0] and chip.capability <= capability]
    return max(kin, key=lambda chip: chip.capability, default=None)


def spellings(name: str) -> list[str]:
    """Return a metric's name, followed by what other chips call it.

    All are tried on any report, since an export may not say which chip it is from.
    """
    others = [own + name.removeprefix(usual) for usual, own in _SPELLINGS if name.startswith(usual)]
    return [name, *sorted(others)]
