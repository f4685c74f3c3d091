"""When the host issues kernels more slowly than the GPU runs them, faster kernels change nothing."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import assumption_of, saving_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule

FEWEST_GAPS = 10

ADVICE = (
    'Replay the step as a CUDA graph, with torch.compile(mode="reduce-overhead") or torch.cuda.graph, '
    "or give each launch more work with a larger batch."
)


@sequence_rule("launch-bound", Kind.LAUNCH_OVERHEAD)
def launch_bound(program: Program) -> Iterator[Proposal]:
    replay = program.report.replay
    if not replay or len(replay.dispatch_gaps) < FEWEST_GAPS:
        return
    gaps = replay.dispatch_gaps
    longest = max(gaps, key=lambda gap: gap.duration)
    yield Proposal(
        "Launch with a CUDA graph",
        f"Even without the profiler, the GPU would run out of work some {len(gaps):,} times because the host has yet "
        f"to issue the next launch. It waits longest for this one. {ADVICE}",
        program.with_ids(longest.next_launch),
        saving_of(gaps, replay),
        assumption_of(replay),
        replay.elapsed,
        "the whole step",
    )
