"""A host that waits for the GPU lets its queue run empty, and the GPU then waits for the host."""

from collections import defaultdict
from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import idle_proposal
from ncutui.analysis.sequence.places import frame_place
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule
from ncutui.model import Gap

ADVICE = (
    "Keep the value on the GPU, and read it only every so many steps. item(), cpu(), print(), an if on a tensor, "
    "nonzero() and indexing with a mask all wait, and so does a copy to the GPU without non_blocking=True."
)
EXPLICIT_ADVICE = "Unless it is there to time the step, leave it out, or wait for an event on the other stream."


@sequence_rule("synchronisation", Kind.SYNCHRONISATION)
def synchronisation(program: Program) -> Iterator[Proposal]:
    replay = program.report.replay
    if not replay:
        return
    by_caller: defaultdict[tuple[str, str], list[Gap]] = defaultdict(list)
    for gap in replay.sync_gaps:
        if gap.sync:
            by_caller[gap.sync.caller, frame_place(gap.sync.frame)].append(gap)
    for (caller, place), gaps in by_caller.items():
        first = gaps[0]
        is_explicit = first.sync and not first.sync.call
        when = "before this launch" if len(gaps) == 1 else f"{len(gaps):,} times, first before this launch"
        advice = EXPLICIT_ADVICE if is_explicit else ADVICE
        yield idle_proposal(
            f"Do not wait in {caller}",
            f"{caller} makes the host wait for the GPU, which is then left idle {when}. {advice}",
            program.with_ids(first.next_launch),
            gaps,
            replay,
            place,
        )
