"""The units of a GPU that can limit a kernel, by the names that rules and verdicts use."""

DRAM = "DRAM"
L2 = "L2"
L1 = "L1"
ATOMICS = "L2 atomics"
BLOCK_LAUNCH = "block launch"
ISSUE = "issue"
TENSOR = "tensor"
FP64 = "FP64"
FP32 = "FP32"
ALU = "ALU"
SFU = "SFU"
LSU = "LSU"
SM = "SM"
"""A part of the SM that has no name here."""

MEMORY_UNITS = (DRAM, L2, L1)
PIPES = (ISSUE, FP64, TENSOR, LSU, SFU, FP32, ALU)
UNITS = (*MEMORY_UNITS, ATOMICS, *PIPES, SM, BLOCK_LAUNCH)

LANE_PIPES = (FP32, FP64, ALU, SFU, LSU)
"""A warp with idle lanes keeps these as busy as a full one."""

SHARED_UNITS = (DRAM, L2, ATOMICS, BLOCK_LAUNCH)
"""The GPU has one of each. It has all other units once in every SM."""

_IN_WORDS = {BLOCK_LAUNCH: "starting blocks", ISSUE: "instruction issue", TENSOR: "the tensor pipe", SM: "the SM"}


def in_words(unit: str) -> str:
    """Return a unit's name as it reads within a sentence."""
    return _IN_WORDS.get(unit, unit)
