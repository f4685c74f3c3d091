"""The answer to "did the fix work?": two runs, kernel by kernel."""

from collections.abc import Callable, Iterator

from rich.text import Text

from ...analysis.compare.comparison import Diff, Outcome
from ...analysis.compare.pairs import Pair
from ...analysis.engine.assessment import Assessment
from ...analysis.summary.rows import LaunchRow
from ...model import Severity
from ...session import Inspector
from .. import style
from ..labels import run_name
from ..numbers import counted
from ..page import Block, Heading, Page, Prose, ToLaunch
from .code_changes import code_changes
from .kernel_tables import paired_table, unpaired_table
from .launch_changes import changes_in_brief, launch_changes
from .times import before_and_after, time_change

EXPLAINED_KERNELS = 3

Assess = Callable[[LaunchRow], Assessment]


def comparison_page(diff: Diff, assess: Assess, explained: int = EXPLAINED_KERNELS) -> Page:
    """Return the times of all kernels, and what changed in those few that moved most.

    Only those are decoded again, so it is quick at any size.
    """
    page: Page = [Heading(_title(diff), 1)]
    for warning in diff.differing_settings():
        page.append(Prose(Text.assemble(style.severity_tag(Severity.WARNING), " ", warning)))

    paired = diff.with_status("paired")
    if paired:
        page.append(Prose(_outcome(diff.outcome(), len(paired))))
        page += [Heading("Time per launch", 2), paired_table(paired)]
    elif diff.pairs:
        page.append(Prose("No kernel is in both runs. Pair two of different names to compare them."))
    else:
        page.append(Prose("No kernel matches."))

    for status in ("new", "vanished"):
        if unpaired := diff.with_status(status):
            page += [Heading(f"{status.capitalize()} kernels", 2), unpaired_table(unpaired)]

    changed = [pair for pair in paired if pair.is_beyond_noise]
    for pair in changed[:explained]:
        page += _explanation(pair, assess)
    return page


def diff_page(diff: Diff, inspector: Inspector) -> Iterator[Block]:
    """Yield the comparison, and where it is of one kernel, that kernel down to its source lines."""
    if len(diff.pairs) != 1 or diff.pairs[0].status != "paired":
        yield from comparison_page(diff, inspector.assessment)
        return
    pair = diff.pairs[0]
    old, new = pair.typical
    yield from comparison_page(diff, inspector.assessment, explained=0)
    yield Heading(f"{pair.kernel} #{old.id} → #{new.id}", 2)
    yield from launch_changes(inspector.assessment(old), inspector.assessment(new))
    yield from code_changes(inspector.listing(old), inspector.listing(new))


def _title(diff: Diff) -> str:
    reports = diff.before.reports + diff.after.reports
    return f"{run_name(diff.before.reports, reports)} → {run_name(diff.after.reports, reports)}"


def _outcome(outcome: Outcome, paired: int) -> Text:
    """Return `3 kernels paired: 2 faster, 1 unchanged.` and their time in all."""
    counts = {
        "faster": outcome.faster,
        "slower": outcome.slower,
        "unchanged": outcome.unchanged,
        "with no time to compare": outcome.untimed,
    }
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    text = Text(f"{counted(paired, 'kernel')} paired: {tally}.")
    if outcome.total:
        text.append("\nIn all")
        if not outcome.has_same_counts:
            text.append(", at the later run's launch counts")
        text.append(": ")
        text.append(before_and_after(outcome.total))
    return text


def _explanation(pair: Pair, assess: Assess) -> Page:
    """Return what changed in a kernel's typical launch, or nothing if the profiles do not tell."""
    old, new = pair.typical
    target = ToLaunch(new)
    changes = changes_in_brief(assess(old), assess(new), target)
    if not changes:
        return []
    title = Text.assemble(f"{pair.kernel}  ", time_change(pair))
    return [Heading(title, 2, target), *changes]
