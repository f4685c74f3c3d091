"""The versions of a kernel in one table: what each step gained, and what it changed."""

from collections.abc import Container, Sequence
from itertools import pairwise

from rich.text import Text

from ...analysis.compare.baselines import letter
from ...analysis.compare.comparison import Comparison, Diff
from ...analysis.compare.step_changes import StepChanges, step_changes
from ...analysis.compare.steps import Step, Trail
from ...analysis.summary.summary import Summary
from ...metrics.catalogue.launch import REGISTERS_PER_THREAD
from ...model import Report, Severity
from .. import style
from ..change import BETTER, WORSE, change_text
from ..labels import file_name
from ..numbers import UNKNOWN, brief, counted, number
from ..page import Cells, Grid, Heading, Page, Prose, Target, ToLaunch, note
from .comparison import EXPLAINED_KERNELS, Assess, side_name
from .times import time_change, time_text

_FEW_FINDINGS = 3


def steps_page(comparison: Comparison, assess: Assess, top: int | None = None) -> Page:
    """Return the steps through the marked launches, or else each kernel's through the runs."""
    trails = comparison.trails
    if len(comparison.pinned) > 1:
        return trail_page(trails[0], assess)

    runs = comparison.runs
    page: Page = [Heading(" → ".join(_run_names(runs)), 1)]
    tag = style.severity_tag(Severity.WARNING)
    page += [Prose(Text.assemble(tag, " ", warning)) for warning in step_warnings(runs)]
    if not trails:
        return [*page, Prose("No kernel matches.")]
    shown = trails[:top]
    if len(trails) > 1:
        page += [Heading("Time per launch", 2), _times_table(shown, len(runs), runs[-1].reports)]
    if len(shown) < len(trails):
        page.append(note(counted(len(trails) - len(shown), "more kernel")))
    changed = [trail for trail in shown if len(trails) == 1 or any(step.times.is_beyond_noise for step in trail)]
    for trail in changed[:EXPLAINED_KERNELS]:
        page += [Heading(trail[-1].kernel, 2), _steps_table(trail, assess, runs[-1].reports)]
    return page


def trail_page(trail: Trail, assess: Assess) -> Page:
    """Return the steps through launches or kernels of one run."""
    reports = {step.row.report for step in trail}
    return [Heading("What each step changed", 1), _steps_table(trail, assess, reports)]


def step_warnings(runs: Sequence[Summary]) -> list[str]:
    """Return a sentence for each reason to doubt that one run's times compare with the next's."""
    warnings = []
    for index, (before, after) in enumerate(pairwise(runs)):
        step = f"{letter(index)} → {letter(index + 1)}"
        warnings += [f"{step}: {warning}" for warning in Diff.of(before, after, {}).warnings()]
    return warnings


def _steps_table(trail: Trail, assess: Assess, openable: Container[Report]) -> Grid:
    """Return a row for each step. Those in the `openable` reports lead to their launches."""
    rows: list[Cells] = []
    for previous, step, name in zip([None, *trail], trail, step_names(trail), strict=False):
        registers = step.row.launch().get(REGISTERS_PER_THREAD)
        change = time_change(step.times) if step.before else ""
        figures: Cells = [time_text(step.times.new), change, _speedup(step), number(registers)]
        remarks = _remarks(step, step_changes(step, assess), _other_start(previous, step))
        rows.append([Text(step.letter, style.ACCENT), name, *figures, remarks])
    headers = ("", "Step", "Time", "Change", "Speedup", "Registers", "What changed")
    targets = [_target(step, openable) for step in trail]
    return Grid(headers, rows, "llrrrrl", targets, names=1, has_remarks=True)


def step_names(trail: Trail, *, with_kernel: bool = False) -> list[str]:
    """Return what tells the steps apart: their kernels, their reports or their launches."""
    reports = list({step.row.report.name: step.row.report for step in trail}.values())
    has_several_kernels = len({step.kernel for step in trail}) > 1
    has_twins = len({(step.kernel, step.row.report.name) for step in trail}) < len(trail)
    names = []
    for step in trail:
        parts = []
        if len(reports) > 1:
            parts.append(file_name(step.row.report, reports))
        if has_several_kernels or with_kernel or len(reports) == 1:
            parts.append(step.kernel)
        if has_twins:
            parts.append(f"#{step.row.id}")
        names.append(" ".join(parts))
    return names


def _run_names(runs: Sequence[Summary]) -> list[str]:
    reports = [report for run in runs for report in run.reports]
    return [f"{letter(index)} {side_name(run.reports, reports)}" for index, run in enumerate(runs)]


def _times_table(trails: Sequence[Trail], run_count: int, openable: Container[Report]) -> Grid:
    """Return a row for each kernel, with its time in each run."""
    letters = [letter(index) for index in range(run_count)]
    rows: list[Cells] = []
    for trail in trails:
        times = {step.letter: time_text(step.times.new) for step in trail}
        rows.append([trail[-1].kernel, *(times.get(each, UNKNOWN) for each in letters), _speedup(trail[-1])])
    targets = [_target(trail[-1], openable) for trail in trails]
    return Grid(("Kernel", *letters, "Speedup"), rows, "l" + "r" * (run_count + 1), targets, names=0)


def _target(step: Step, openable: Container[Report]) -> Target | None:
    return ToLaunch(step.row) if step.row.report in openable else None


def _speedup(step: Step) -> str:
    """Return how many times as fast as the first step it is."""
    if not step.before:
        return ""
    if not step.time_ratio:
        return UNKNOWN
    speedup = 1 / step.time_ratio
    return f"{speedup:.2f}×" if speedup < 10 else f"{brief(speedup)}×"


def _other_start(previous: Step | None, step: Step) -> str:
    """Return the time that a step's change is from, if that is not the one in the row above."""
    if previous is None or step.times.change_pct is None:
        return ""
    start = time_text(step.times.old)
    return "" if start == time_text(previous.times.new) else f"from {start} at this step's shapes"


def _remarks(step: Step, changes: StepChanges, other_start: str) -> Text:
    """Return a step's verdict, the findings that went and came, and the metrics that moved most."""
    findings = [style.muted(words) for words in (other_start, step.row.verdict) if words]
    findings += [Text(f"{BETTER} gone: {title}", style.GOOD) for title in changes.gone[:_FEW_FINDINGS]]
    findings += [Text(f"{WORSE} new: {title}", style.BAD) for title in changes.new[:_FEW_FINDINGS]]
    metrics = [
        Text.assemble(f"{moved.label} ", change_text(moved.name, moved.before, moved.after))
        for moved in changes.metrics
    ]
    lines = [Text(" · ").join(parts) for parts in (findings, metrics) if parts]
    return Text("\n").join(lines)
