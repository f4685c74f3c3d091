"""Double precision runs at half the rate of single at best, and at a 64th on most GPUs outside data centres."""

from collections.abc import Iterator

from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import DOUBLE, remaining
from ncutui.analysis.kernel.units import ALU, FP32, FP64, ISSUE, SFU
from ncutui.analysis.rule import Doubt, Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue.code import EXECUTED
from ncutui.metrics.catalogue.compute import FP64_THROUGHPUT

FIRES_AT_PCT = 0.5
SFU_CYCLES = 8
"""The issue slots that pass while the SFU serves one instruction."""
REFINING_STEPS = 8
"""A double division or square root starts in the SFU, and takes about this many more instructions than a float one."""
FEWEST_LEFT = 0.25

CUDA_ADVICE = (
    "If single precision is enough, use float, and look for literals such as 0.5 (write 0.5f) and calls such as "
    "pow() (write powf()) that promote to double unasked."
)
TRITON_ADVICE = "If single precision is enough, look for tl.float64, and for float64 tensors among the arguments."


@rule("fp64", requires=[FP64_THROUGHPUT], kind=Kind.FP64, section="SpeedOfLight", ncu_option="--set basic")
def fp64(subject: Subject) -> Iterator[Finding]:
    busy = subject[FP64_THROUGHPUT]
    kernel = subject.kernel
    if busy < FIRES_AT_PCT or (kernel.mix and not kernel.mix.count(*DOUBLE, "F2F")):
        return
    slowdown = kernel.fp64_slowdown
    relief = _counted_relief(kernel) if kernel.mix else _guessed_relief(kernel)
    yield subject.finding(
        "Double-precision arithmetic",
        f"The FP64 pipe is busy {busy:.1f}% of the time, and on this GPU it has 1/{slowdown:.0f} of FP32's rate. "
        + subject.advice(CUDA_ADVICE, TRITON_ADVICE),
        gain=subject.gain(relief, Doubt.MEASURED),
        speedup_pct=busy * (1 - 1 / slowdown),
        speedup_scope="global",
        focus_metrics=(subject.focus(FP64_THROUGHPUT, "Bring this down"),),
        hot_spots=EXECUTED.name,
        opcodes=DOUBLE,
        same_as=("SOLFPRoofline:FP64", "FPInstructions:FP64"),
    )


def _counted_relief(kernel: KernelFacts) -> Relief:
    mix = kernel.mix
    doubles = mix.count(*DOUBLE)
    divisions = mix.count_with("MUFU", "RCP64H") + mix.count_with("MUFU", "RSQ64H")
    conversions = mix.count_with("F2F", "F64")
    # A double constant takes two moves, where a float's is part of its instruction. Most are the terms of a library
    # function's polynomial, which goes too: the SFU does in one step what is left of it.
    moves = min(mix.count("UMOV", "MOV") + mix.count_with("IMAD", "MOV"), 2 * doubles)
    terms = min(mix.count("UMOV", "MOV"), doubles)
    left = remaining(mix.total, divisions * REFINING_STEPS + conversions + moves + terms, FEWEST_LEFT)
    special = remaining(mix.count("MUFU", "F2F", "F2I", "I2F"), conversions)
    return Relief({FP64: 0, FP32: left, ALU: left, SFU: special}, instructions=left)


def _guessed_relief(kernel: KernelFacts) -> Relief:
    """Without opcodes, instructions are counted as shares of the issue slots."""
    issued = kernel.utilisation.get(ISSUE, 0)
    if not issued:
        return Relief({FP64: 1 / kernel.fp64_slowdown})
    special = kernel.utilisation.get(SFU, 0) / SFU_CYCLES
    doubles = kernel.utilisation.get(FP64, 0) / kernel.fp64_slowdown
    divisions = min(special, doubles / REFINING_STEPS)
    conversions = min(special - divisions, 2 * doubles)  # From float, and back.
    left = remaining(issued, divisions * REFINING_STEPS + conversions, at_least=0.5)
    return Relief({FP64: 0, FP32: left, ALU: left, SFU: remaining(special, conversions)}, instructions=left)
