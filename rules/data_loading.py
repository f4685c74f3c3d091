"""While the main process loads a batch, it launches nothing."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import idle_proposal
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule

WITHOUT_WORKERS = (
    "Load data in worker processes",
    "The GPU idles while the DataLoader makes each batch in the main process. Give it num_workers and pin_memory=True.",
)
WITH_WORKERS = (
    "Load data faster",
    "The GPU idles while the DataLoader waits for its workers. Give it more of them, or less to do for each sample. "
    "If it waits only as an epoch begins, pass persistent_workers=True.",
)


@sequence_rule("data-loading", Kind.LAUNCH_OVERHEAD)
def data_loading(program: Program) -> Iterator[Proposal]:
    replay = program.report.replay
    if not replay or not replay.loader_gaps:
        return
    gaps = replay.loader_gaps
    longest = max(gaps, key=lambda gap: gap.duration)
    title, message = WITHOUT_WORKERS if "SingleProcess" in longest.host else WITH_WORKERS
    launches = program.with_ids(longest.next_launch)
    yield idle_proposal(title, message, launches, gaps, replay, "DataLoader")
