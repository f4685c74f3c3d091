"""When the host issues kernels more slowly than the GPU runs them, faster kernels change nothing."""

import re
from collections.abc import Iterator, Sequence

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import idle_proposal
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule
from ncutui.model import Sync

FEWEST_GAPS = 10

ADVICE = (
    'Replay the step as a CUDA graph, with torch.compile(mode="reduce-overhead") or torch.cuda.graph, '
    "or give each launch more work with a larger batch."
)

_SHAPED_BY_DATA = re.compile(r"aten::(nonzero|masked_select|_?unique\w*|repeat_interleave|bincount)")


@sequence_rule("launch-bound", Kind.LAUNCH_OVERHEAD)
def launch_bound(program: Program) -> Iterator[Proposal]:
    replay = program.report.replay
    if not replay or replay.is_graphed or len(replay.dispatch_gaps) < FEWEST_GAPS:
        return
    gaps = replay.dispatch_gaps
    message = (
        f"Even without the profiler, the GPU would run out of work some {len(gaps):,} times because the host has yet "
        f"to issue the next launch. It waits longest for this one. {ADVICE}"
    )
    launches = program.with_ids(max(gaps, key=lambda gap: gap.duration).next_launch)
    proposal = idle_proposal("Launch with a CUDA graph", message, launches, gaps, replay, "the whole step")
    yield _with_obstacle(proposal, [sync for sync in program.report.syncs if sync.call])


def _with_obstacle(proposal: Proposal, waits: Sequence[Sync]) -> Proposal:
    """Return the proposal with what the step's waits put in a graph's way."""
    if shaping := list(filter(_is_for_a_shape, waits)):
        obstacle = f"First replace {shaping[0].caller}: a graph cannot hold a shape that depends on the data."
        proposal = proposal._replace(
            title="Make shapes static for a CUDA graph", saving=proposal.saving._replace(low=0)
        )
    elif waits:
        obstacle = f"A graph cannot wait for the GPU, so leave {waits[0].caller} outside it."
    else:
        return proposal
    return proposal._replace(message=f"{proposal.message} {obstacle}")


def _is_for_a_shape(sync: Sync) -> bool:
    return sync.call is not None and any(_SHAPED_BY_DATA.fullmatch(call.operator) for call in sync.call.chain())
