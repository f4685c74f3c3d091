"""The answer to "did the fix work?": two runs, kernel by kernel."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from rich.text import Text

from ...analysis.compare.comparison import Diff
from ...analysis.compare.pairs import Pair
from ...analysis.compare.totals import is_start_of
from ...analysis.engine.assessment import Assessment
from ...analysis.summary.rows import LaunchRow
from ...model import Report, Severity
from ...session import Inspector
from .. import style
from ..labels import file_name, run_name
from ..numbers import counted
from ..page import Block, Heading, Page, Prose, ToLaunch, note
from .code_changes import code_changes
from .kernel_tables import paired_table, unpaired_table
from .launch_changes import changes_in_brief, launch_changes
from .times import before_and_after, interval_text, time_change

EXPLAINED_KERNELS = 3

Assess = Callable[[LaunchRow], Assessment]


def comparison_page(diff: Diff, assess: Assess, explained: int = EXPLAINED_KERNELS, top: int | None = None) -> Page:
    """Return the times of all kernels or the `top` ones, and what changed in those few that moved most.

    Only those are decoded again, so it is quick at any size.
    """
    page: Page = [Heading(diff_title(diff), 1), *warnings_page(diff), Prose(outcome_text(diff))]
    page += kernel_tables(diff.pairs, top)
    changed = [pair for pair in diff.pairs[:top] if pair.is_beyond_noise]
    for pair in changed[:explained]:
        page += explanation(pair, assess)
    return page


def diff_page(diff: Diff, inspector: Inspector, top: int | None = None) -> Iterator[Block]:
    """Yield the comparison, and where it is of one kernel, that kernel down to its source lines."""
    if not is_of_one_kernel(diff):
        yield from comparison_page(diff, inspector.assessment, top=top)
        return
    yield from comparison_page(diff, inspector.assessment, explained=0)
    yield from kernel_in_full(diff, inspector)


def is_of_one_kernel(diff: Diff) -> bool:
    return len(diff.pairs) == 1 and diff.pairs[0].status == "paired"


def kernel_in_full(diff: Diff, inspector: Inspector) -> Iterator[Block]:
    """Yield all that changed in the typical launch of the first kernel."""
    pair = diff.pairs[0]
    old, new = pair.typical
    yield Heading(f"{pair.kernel} #{old.id} → #{new.id}", 2)
    yield from launch_changes(inspector.assessment(old), inspector.assessment(new), diff.noise_by_launch[new.key])
    yield from code_changes(inspector.listing(old), inspector.listing(new))


def diff_title(diff: Diff) -> str:
    reports = diff.before.reports + diff.after.reports
    return f"{side_name(diff.before.reports, reports)} → {side_name(diff.after.reports, reports)}"


def side_name(reports: Sequence[Report], among: Sequence[Report]) -> str:
    """Return `zoo.ncu-rep`; for a folder, `before (3 reports)`; or for a part of one, `a-rank0.ncu-rep and 3 more`."""
    name = run_name(reports, among)
    names = {report.name for report in reports}
    others = {PurePosixPath(other.name).parent for other in among if other.name not in names}
    if len(reports) > 1 and PurePosixPath(reports[0].name).parent in others:
        return f"{file_name(reports[0], among)} and {len(reports) - 1:,} more"
    folders = {PurePosixPath(report.name).parent.name for report in reports}
    if len(reports) > 1 and len(folders) == 1 and all(folders):
        return f"{folders.pop()} ({name})"
    return name


def warnings_page(diff: Diff) -> Page:
    tag = style.severity_tag(Severity.WARNING)
    return [Prose(Text.assemble(tag, " ", warning)) for warning in diff.warnings()]


def kernel_tables(pairs: Sequence[Pair], top: int | None = None) -> Page:
    """Return a table each of the paired, new and vanished kernels, as far as they are among the `top` ones."""
    shown = pairs[:top]
    page: Page = []
    if paired := [pair for pair in shown if pair.status == "paired"]:
        page += [Heading("Time per launch", 2), paired_table(paired)]
    for status in ("new", "vanished"):
        if unpaired := [pair for pair in shown if pair.status == status]:
            page += [Heading(f"{status.capitalize()} kernels", 2), unpaired_table(unpaired)]
    if len(shown) < len(pairs):
        page.append(note(counted(len(pairs) - len(shown), "more kernel")))
    return page


def outcome_text(diff: Diff) -> Text:
    """Return how the kernels went, and their time together."""
    return Text("\n").join([Text(tally(diff)), *total_lines(diff)])


def tally(diff: Diff) -> str:
    """Return `3 kernels paired: 2 faster, 1 unchanged.`"""
    paired = diff.with_status("paired")
    if not diff.pairs:
        return "No kernel matches."
    if not paired:
        return "No kernel is in both runs. Pair two of different names to compare them."
    outcome = diff.outcome()
    counts = {
        "faster": outcome.faster,
        "slower": outcome.slower,
        "unchanged": outcome.unchanged,
        "with no time to compare": outcome.untimed,
    }
    listed = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    return f"{counted(len(paired), 'kernel')} paired: {listed}."


def total_lines(diff: Diff) -> list[Text]:
    """Return the time of the paired kernels, and that of all launches where it is another figure."""
    outcome = diff.outcome()
    totals = diff.totals
    lines = []
    if outcome.total and not totals.has_repeats:
        label = "In all: " if outcome.has_same_counts else "In all, at the later run's launch counts: "
        lines.append(Text.assemble(label, before_and_after(outcome.total)))

    has_same_launches = outcome.has_same_counts and all(pair.status == "paired" for pair in diff.pairs)
    is_known = totals.change_pct is not None and not totals.old.untimed and not totals.new.untimed
    if is_known and (totals.has_repeats or not has_same_launches):
        label = "Total time of a run: " if totals.has_repeats else "Total time, paired or not: "
        line = Text.assemble(label, before_and_after(totals))
        if interval := interval_text(totals):
            line.append(f" (95% interval {interval})", style.MUTED)
        lines += [line, *_early_endings(diff)]
    return lines


def _early_endings(diff: Diff) -> list[Text]:
    """Return why the total may be no gain or loss, if one run may be unfinished."""
    sides = {"earlier": (diff.before, diff.after), "later": (diff.after, diff.before)}
    return [
        Text(
            f"The {side} run has just the first {len(run.all_rows):,} of the other's {len(other.all_rows):,} launches. "
            "If it is unfinished, that total says nothing.",
            style.ATTENTION,
        )
        for side, (run, other) in sides.items()
        if not diff.totals.has_repeats and is_start_of(run, other)
    ]


def explanation(pair: Pair, assess: Assess) -> Page:
    """Return what changed in a kernel's typical launch, or nothing if the profiles do not tell."""
    old, new = pair.typical
    target = ToLaunch(new)
    changes = changes_in_brief(assess(old), assess(new), target)
    if not changes:
        return []
    title = Text.assemble(f"{pair.kernel}  ", time_change(pair))
    return [Heading(title, 2, target), *changes]
