"""Division and the precise functions take tens of instructions each, and conversions queue for the slow SFU."""

from collections.abc import Iterator

from ncutui.analysis.kernel import instructions as opcodes
from ncutui.analysis.kernel.instructions import remaining
from ncutui.analysis.kernel.library_math import Function, overhead
from ncutui.analysis.kernel.units import ALU, FP32, SFU
from ncutui.analysis.rule import Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute

FIRES_AT = 0.1
"""Of all instructions."""
BUSY_SFU = 0.6
NAMED_FUNCTIONS = 2
FEWEST_LEFT = 0.15

CONVERSION_ADVICE = "Keep values in one type: convert once outside the loop, or count with a float."
TRITON_ADVICE = "Multiply by a reciprocal, use tl.exp2 and tl.rsqrt, and make divisors tl.constexpr."


@rule(
    "math",
    requires=[compute.INSTRUCTIONS_BY_VARIANT],
    kind=Kind.MATH,
    section="InstructionStats",
    ncu_option="--set full",
)
def costly_math(subject: Subject) -> Iterator[Finding]:
    yield from _precise_functions(subject)
    yield from _conversions(subject)


def _precise_functions(subject: Subject) -> Iterator[Finding]:
    mix = subject.kernel.mix
    calls = subject.kernel.library_calls
    left = remaining(mix.total, overhead(calls), FEWEST_LEFT)
    if 1 - left < FIRES_AT:
        return
    costliest = sorted(calls, key=lambda function: -function.overhead * calls[function])[:NAMED_FUNCTIONS]
    names = " and ".join(function.name for function in costliest)
    advice = subject.advice(" ".join(map(_fix, costliest)), TRITON_ADVICE)
    if not all(function.is_exact for function in costliest):
        advice += " That is less accurate, so check the results."
    yield subject.finding(
        f"Costly {costliest[0].name}",
        f"Cheaper forms of {names} would save about {1 - left:.0%} of all instructions. {advice}",
        gain=subject.gain(Relief({FP32: left, ALU: left, SFU: (1 + left) / 2}, instructions=left)),
        hot_spots=code.EXECUTED.name,
        opcodes=costliest[0].marks,
    )


def _fix(function: Function) -> str:
    return f"For {function.name}, {function.fast_form}."


def _conversions(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    mix = kernel.mix
    conversions = mix.count(*opcodes.CONVERSIONS) - mix.count_with("F2F", "F64") - 3 * mix.count_with("I2F", "RP")
    on_sfu = mix.count(*opcodes.CONVERSIONS, *opcodes.SPECIAL)
    busy = kernel.utilisation.get(SFU, 0)
    if busy < BUSY_SFU or conversions < on_sfu / 2:
        return
    yield subject.finding(
        "Costly conversions",
        f"Conversions between types keep the SFU {busy:.0%} busy, and it has an eighth of FP32's rate. "
        + CONVERSION_ADVICE,
        gain=subject.gain(Relief({SFU: remaining(on_sfu, 0.75 * conversions)})),
        hot_spots=code.EXECUTED.name,
        opcodes=opcodes.CONVERSIONS,
    )
