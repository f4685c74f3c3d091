"""The precise functions that a launch called. Each is inlined, but leaves an instruction that little else uses."""

from typing import NamedTuple

from .instructions import InstructionMix


class Function(NamedTuple):
    name: str
    overhead: int
    """The instructions that a call takes beyond those of its fast form, as nvcc compiles it for Turing to Blackwell."""
    fast_form: str
    marks: tuple[str, ...]
    """How its telling instructions start."""
    is_exact: bool = False
    """Whether the fast form gives the same result."""


DIVISION = Function("float division", 11, "multiply by a reciprocal, or use __fdividef", ("FCHK", "MUFU.RCP"))
SQUARE_ROOT = Function("sqrtf", 12, "use rsqrtf, or compare squares", ("MUFU.RSQ",))
EXPONENTIAL = Function("expf", 5, "use __expf", ("MUFU.EX2",))
POWER = Function("powf", 65, "multiply out a whole power, or use __powf", ("FRND",))
SINE = Function("sinf or cosf", 22, "use __sincosf, on angles within ±π", ("F2I.NTZ",))
LOGARITHM = Function("logf", 22, "use __logf", ("I2FP", "I2F"))
TANH = Function("tanhf", 14, "use __tanhf", ("MUFU.EX2",))
INTEGER_DIVISION = Function(
    "integer division",
    12,
    "make the divisor a constant, shift and mask for a power of two, or count the index up",
    ("IMAD.HI",),
    is_exact=True,
)
WIDE_DIVISION = Function("64-bit integer division", 60, "use 32-bit indices", ("I2F.U64.RP",), is_exact=True)

_POLYNOMIAL_TERMS = 9
"""A logarithm or a sine takes at least as many FFMAs, and a plain conversion none."""
_SPECIAL_CASES_OF_POWER = 6
"""powf tests for so many values such as 0 and infinity, and logf for one."""


def library_calls(mix: InstructionMix) -> dict[Function, float]:
    """Return how often a warp called each function, for those that it did."""
    powers = mix.count_exactly("FRND") if mix.count_exactly("F2I.NTZ") else 0
    divisions = mix.count("FCHK")
    if mix.count_exactly("FADD"):  # Then -ftz is off, and only a reciprocal flushes to zero.
        divisions += mix.count_with("FADD", "FTZ")
    exponentials = mix.count_with("FFMA", "RM")
    roots = min(mix.count_exactly("MUFU.RSQ"), mix.count_with("FMUL", "FTZ") / 2) if mix.count_exactly("FMUL") else 0

    # An integer divisor's reciprocal is worked out once, with one high multiply, and each division takes another.
    wide_divisions = mix.count_exactly("I2F.U64.RP")
    divisors = mix.count_with("I2F", "RP") - wide_divisions
    integer_divisions = mix.count_with("IMAD", "HI") if divisors else 0

    polynomials = max(0, mix.count("FFMA") / _POLYNOMIAL_TERMS - powers)
    conversions = mix.count_exactly("I2FP.F32.S32") + mix.count_exactly("I2F") - powers
    sines = min(mix.count_exactly("F2I.NTZ") - powers, conversions, polynomials)
    special_cases = mix.count_with("FSETP", "NEU") - _SPECIAL_CASES_OF_POWER * powers
    logarithms = min(conversions - sines, polynomials - sines, special_cases)

    other_reciprocals = mix.count_exactly("MUFU.RCP") - divisions - powers - divisors - wide_divisions
    range_tests = mix.count_with("FSETP", "GE") / 2  # These tell tanhf from __expf followed by __fdividef.
    tanhs = min(other_reciprocals, mix.count_exactly("MUFU.EX2") - exponentials, range_tests)

    calls = {
        POWER: powers,
        DIVISION: min(divisions, mix.count_exactly("MUFU.RCP")),
        SQUARE_ROOT: roots,
        EXPONENTIAL: exponentials,
        SINE: sines,
        LOGARITHM: logarithms,
        TANH: tanhs,
        INTEGER_DIVISION: integer_divisions,
        WIDE_DIVISION: wide_divisions,
    }
    return {function: count for function, count in calls.items() if count > 0}


def overhead(calls: dict[Function, float]) -> float:
    """Return the instructions that the fast forms would save."""
    return sum([function.overhead * count for function, count in calls.items()])
