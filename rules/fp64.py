"""Double precision runs at half the rate of single at best, and at a 64th on most GPUs outside data centres."""

from collections.abc import Iterator

from ncutui.analysis.kernel.units import (
    ALU,
    FP32,
    FP64,
    ISSUE,
    SFU,
)
from ncutui.analysis.rule import Finding, FocusMetric, Relief, Subject, rule
from ncutui.metrics.catalogue import code, device
from ncutui.metrics.catalogue.compute import FP64_THROUGHPUT
from ncutui.model import Kind

SLOWDOWN = device.FP64_SLOWDOWN
FIRES_AT_PCT = 0.5
SFU_CYCLES = 8
"""The issue slots that pass while the SFU serves one instruction."""
REFINING_STEPS = 8
"""A double division or square root starts in the SFU, and takes about this many more instructions than a float one."""


@rule(
    "fp64",
    requires=[FP64_THROUGHPUT],
    optional=[SLOWDOWN],
    kind=Kind.FP64,
    section="SpeedOfLight",
    ncu_option="--set basic",
)
def fp64(subject: Subject) -> Iterator[Finding]:
    busy = subject[FP64_THROUGHPUT]
    if busy < FIRES_AT_PCT:
        return
    slowdown = subject.get(SLOWDOWN) or 2
    yield subject.finding(
        "Double-precision arithmetic",
        f"The FP64 pipe is busy {busy:.1f}% of the time, and on this GPU it has 1/{slowdown:.0f} of FP32's rate. "
        "If single precision is enough, use float, and look for literals such as 0.5 (write 0.5f) and calls such as "
        "pow() (write powf()) that promote to double unasked.",
        gain=subject.gain(_relief(subject, slowdown)),
        speedup_pct=busy * (1 - 1 / slowdown),
        speedup_scope="global",
        focus_metrics=(FocusMetric(FP64_THROUGHPUT.name, busy, "high", "Bring this down"),),
        hot_spots=code.STALL_SAMPLES_PREFIX + "math_pipe_throttle",
        same_as=("SOLFPRoofline:FP64", "FPInstructions:FP64"),
    )


def _relief(subject: Subject, slowdown: float) -> Relief:
    """Instructions are counted as shares of the issue slots."""
    issued, special = subject.utilisation.get(ISSUE, 0), subject.utilisation.get(SFU, 0) / SFU_CYCLES
    doubles = subject.utilisation.get(FP64, 0) / slowdown
    if not issued:
        return Relief({FP64: 1 / slowdown})
    divisions = min(special, doubles / REFINING_STEPS)
    conversions = min(special - divisions, 2 * doubles)  # The SFU's other work for doubles: from float, and back.
    remaining = max(0.5, 1 - (divisions * REFINING_STEPS + conversions) / issued)
    work = {FP64: 0, FP32: remaining, ALU: remaining, SFU: 1 - conversions / special if special else 1}
    return Relief(work, instructions=remaining)
