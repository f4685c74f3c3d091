"""Each of a run of memory-bound kernels writes a tensor for the next to read. Fused, they keep it in registers."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import median_low

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.dispatch import Dispatch, by_call, time_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.roles import Role
from ncutui.analysis.sequence.rule import Proposal, Saving, sequence_rule
from ncutui.analysis.sequence.runs import Run, runs_of

FUSED_EFFICIENCY = 0.75
"""A fused kernel's rate over a plain pass's. It does the whole run's arithmetic, and waits for its reductions."""
MOST_SPEEDUP_UNSIZED = 5
"""Without shapes, a long run may well be several runs on different tensors."""
MOST_OPERATORS_NAMED = 10

COMPILE = "Compile it with torch.compile"

# What a run is, the signs of it in its operators or kernels' names, and the advice. The first with all signs counts.
PURPOSES: Sequence[tuple[str, list[str], str]] = (
    ("the loss", ["nll_?loss|cross_?entropy|mse_?(loss|kernel)"], f"{COMPILE}, along with the model"),
    ("the softmax", ["softmax"], f"If it is attention, call F.scaled_dot_product_attention. {COMPILE} otherwise"),
    ("the norm", ["(layer|rms|group|batch)_?norm|\\bbn_[fb]w"], COMPILE),
    ("the norm", ["sqrt", "mean|var|reduce_kernel"], f"{COMPILE}, or call F.rms_norm or F.layer_norm"),
    ("the gated activation", ["silu|gelu|sigmoid", "::mul\\b|BinaryFunctor<[^()]*MulFunctor"], COMPILE),
    ("the activation", ["silu|gelu|sigmoid|relu|tanh|threshold|clamp_?min"], COMPILE),
    ("the elementwise operations", [], COMPILE),
)


@sequence_rule("fusion", Kind.FUSION, after=["tensor-loop"])
def fusion(program: Program) -> Iterator[Proposal]:
    for run in runs_of(program):
        saving, reason = _from_bytes(program, run) or _from_times(program, run)
        purpose, advice = _purpose(frozenset(map(_description, run.launches)))
        message = f"These kernels hand their results to each other through memory{_operators(run.launches)}. {advice}."
        yield Proposal(f"Fuse {purpose}", message, run.launches, saving, reason)


def _from_bytes(program: Program, run: Run) -> tuple[Saving, str] | None:
    """Return the saving if one kernel moves only the run's inputs and outputs."""
    if not run.needed_bytes:
        return None
    own_rates = [launch.bytes / launch.duration_ns for launch in run.launches if launch.bytes and launch.duration_ns]
    # The report's plain passes may be missing, or smaller and so slower than the run's own kernels.
    rate = max(program.rates.at(run.needed_bytes) or 0, median_low(own_rates or [0]))
    if not rate:
        return None
    one_pass = run.needed_bytes / rate
    has_second_pass = any(launch.role is Role.BATCH_NORM for launch in run.launches)
    fixed = program.fixed_ns * (1 + has_second_pass)
    likely = fixed + one_pass / FUSED_EFFICIENCY
    saving = _saving(run, likely, at_best=max(fixed, one_pass), at_worst=2 * likely)
    return saving, f"fused, they move {run.needed_bytes / 1e6:,.1f} MB"


def _from_times(program: Program, run: Run) -> tuple[Saving, str]:
    """Return the saving if one kernel takes as long as the longest does now, which also makes one pass."""
    measured = time_of(run.launches)
    longest = max(map(time_of, by_call(run.launches)))
    likely = max(longest, measured / MOST_SPEEDUP_UNSIZED, program.fixed_ns)
    saving = _saving(run, likely, at_best=likely / 2, at_worst=(likely + measured) / 2)
    return saving, "a guess from their times, as their tensors' sizes are not known"


def _saving(run: Run, likely: float, *, at_best: float, at_worst: float) -> Saving:
    measured = time_of(run.launches)
    return Saving(*[max(0, measured - fused) for fused in (likely, at_worst, at_best)])


def _description(launch: Dispatch) -> str:
    if not launch.call:
        return launch.full_name
    return " ".join([call.operator for call in launch.call.chain()])


@lru_cache(maxsize=1024)
def _purpose(descriptions: frozenset[str]) -> tuple[str, str]:
    text = " ".join(descriptions)
    matching = (each for each in PURPOSES if all(re.search(sign, text, re.IGNORECASE) for sign in each[1]))
    purpose, _, advice = next(matching)
    return purpose, advice


def _operators(launches: Sequence[Dispatch]) -> str:
    """Return `: pow, mean, rsqrt`, or nothing if the operators are not known."""
    names = [call[0].operator.removeprefix("aten::") for call in by_call(launches) if call[0].operator]
    if len(names) > MOST_OPERATORS_NAMED:
        names[MOST_OPERATORS_NAMED:] = [f"and {len(names) - MOST_OPERATORS_NAMED} more"]
    return f": {', '.join(names)}" if names else ""
