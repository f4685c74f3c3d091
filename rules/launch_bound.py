"""When the host issues kernels more slowly than the GPU runs them, faster kernels change nothing."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import certain_gaps, idleness
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule

FEWEST_GAPS = 10
LONGEST_GAP_NS = 500_000
"""Dispatching an operator takes tens of microseconds. In a longer gap the host does other work, like loading data."""

ADVICE = (
    'Replay the step as a CUDA graph, with torch.compile(mode="reduce-overhead") or torch.cuda.graph, '
    "or give each launch more work with a larger batch."
)


@sequence_rule("launch-bound", Kind.LAUNCH_OVERHEAD)
def launch_bound(program: Program) -> Iterator[Proposal]:
    gaps = [gap for gap in certain_gaps(program) if gap.cause == "launch" and gap.duration < LONGEST_GAP_NS]
    if len(gaps) < FEWEST_GAPS:
        return
    idle = idleness(program)
    longest = max(gaps, key=lambda gap: gap.duration)
    yield Proposal(
        "Launch with a CUDA graph",
        f"The GPU ran out of work {len(gaps):,} times because the host had yet to issue the next launch. "
        f"It waited longest for this one. {ADVICE}",
        program.with_ids(longest.next_launch),
        idle.saving(gaps, idle.real_share),
        f"of the elapsed time, if profiling slowed the host {idle.slowdown:g} times",
        idle.elapsed_ns,
        "the whole step",
    )
