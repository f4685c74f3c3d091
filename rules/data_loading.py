"""While the main process loads a batch, it launches nothing."""

from collections.abc import Iterator

from ncutui.analysis.rule import Kind
from ncutui.analysis.sequence.idle import assumption_of, saving_of
from ncutui.analysis.sequence.program import Program
from ncutui.analysis.sequence.rule import Proposal, sequence_rule
from ncutui.model.timeline import LOADER_RANGE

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
    if not replay:
        return
    loaders = {gap.next_launch: gap.host for gap in program.report.gaps if gap.host.startswith(LOADER_RANGE)}
    gaps = [gap for gap in replay.other_gaps if gap.next_launch in loaders]
    if not gaps:
        return
    longest = max(gaps, key=lambda gap: gap.duration)
    title, message = WITHOUT_WORKERS if "SingleProcess" in loaders[longest.next_launch] else WITH_WORKERS
    launches = program.with_ids(longest.next_launch)
    yield Proposal(
        title, message, launches, saving_of(gaps, replay), assumption_of(replay), replay.elapsed, "DataLoader"
    )
