"""One launch against its baseline: its time, verdict, metrics and findings."""

from collections.abc import Sequence

from rich.text import Text

from ...analysis.compare.finding_changes import finding_changes, notable_finding_changes
from ...analysis.compare.launch_pair import has_other_limit, launch_times
from ...analysis.compare.metric_changes import executed_opcodes, metric_changes
from ...analysis.compare.pairs import NOISE_PCT
from ...analysis.engine.assessment import Assessment, Problem
from ...metrics.bounds import is_impossible
from ...model import Launch
from .. import style
from ..change import BETTER, WORSE, change_text
from ..numbers import brief_figure
from ..page import Cells, Grid, Heading, Page, Prose, Target, ToMetric, ToProblem
from ..replay_errors import EXPLANATION
from .opcodes import opcode_mix
from .times import before_and_after

_FEW_METRICS = 5
_MANY_METRICS = 14
_FEW_FINDINGS = 4

_GONE = (f"{BETTER} gone  ", style.GOOD)
_NEW = (f"{WORSE} new   ", style.BAD)


def launch_changes(before: Assessment, after: Assessment, noise_pct: float = NOISE_PCT) -> Page:
    """Return all that changed, apart from the code. A change of time below `noise_pct` is not judged."""
    page: Page = [Prose(_times(before.launch, after.launch, noise_pct))]
    page += _verdicts(before, after, indent=0)

    page.append(Heading("What moved most"))
    page += _metrics(before, after, _MANY_METRICS) or [Prose("No metric that both have moved notably.", 2)]

    if before.findings or after.findings:
        page.append(Heading("Findings"))
        page += _all_findings(before, after) or [Prose("None went away, and none appeared.", 2)]

    old_opcodes = executed_opcodes(before.launch)
    new_opcodes = executed_opcodes(after.launch)
    if old_opcodes and new_opcodes:
        page += opcode_mix("Opcode mix: warp instructions executed", old_opcodes, new_opcodes)
    return page


def changes_in_brief(before: Assessment, after: Assessment, target: Target) -> Page:
    """Return the few things that changed most. The findings lead to `target`."""
    gone, new = notable_finding_changes(before, after)
    return [
        *_verdicts(before, after, indent=2),
        *_metrics(before, after, _FEW_METRICS),
        *_first_findings(gone, _GONE, target),
        *_first_findings(new, _NEW, target),
    ]


def _times(before: Launch, after: Launch, noise_pct: float) -> Text:
    times = launch_times(before, after)
    if times.old.time is None and times.new.time is None:
        return Text("Neither launch has a duration.")
    is_average = before.count > 1 or after.count > 1
    label = "Time per launch" if is_average else "Time"
    return Text.assemble((label, style.HEADING), " ", before_and_after(times, noise_pct))


def _verdicts(before: Assessment, after: Assessment, indent: int) -> Page:
    if not has_other_limit(before, after):
        return []
    return [Prose(f"Was {before.verdict}; now {after.verdict}.", indent)]


def _metrics(before: Assessment, after: Assessment, most: int) -> Page:
    changes = metric_changes(before.launch, after.launch)[:most]
    if not changes:
        return []
    rows: list[Cells] = []
    for change in changes:
        old = brief_figure(change.before, change.unit)
        new = brief_figure(change.after, change.unit)
        rows.append([change.label, old, new, change_text(change.name, change.before, change.after)])
    targets = [ToMetric(change.name) for change in changes]
    page: Page = [Grid(("Metric", "Before", "After", "Change"), rows, "lrrr", targets, indent=2)]
    if any(is_impossible(change.name, value) for change in changes for value in (change.before, change.after)):
        page.append(Prose(style.muted(EXPLANATION), 2))
    return page


def _all_findings(before: Assessment, after: Assessment) -> Page:
    findings = finding_changes(before, after)
    gone = [_finding(problem, _GONE, None) for problem in findings.gone]
    new = [_finding(problem, _NEW, ToProblem(problem)) for problem in findings.new]
    return [*gone, *new]


def _first_findings(problems: Sequence[Problem], tag: tuple[str, str], target: Target) -> Page:
    if len(problems) <= _FEW_FINDINGS:
        return [_finding(problem, tag, target) for problem in problems]
    shown = problems[: _FEW_FINDINGS - 1]
    rest = Text.assemble(tag, (f"{len(problems) - len(shown)} more", style.MUTED))
    return [*_first_findings(shown, tag, target), Prose(rest, 2, target)]


def _finding(problem: Problem, tag: tuple[str, str], target: Target | None) -> Prose:
    return Prose(Text.assemble(tag, problem.lead.title or problem.lead.rule), 2, target)
