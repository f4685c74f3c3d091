"""One launch against its baseline: its time, verdict, metrics and findings."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...analysis.compare.finding_changes import finding_changes
from ...analysis.compare.metric_changes import executed_opcodes, metric_changes, per_launch
from ...analysis.engine.assessment import Assessment, Problem
from ...metrics.catalogue.timing import DURATION, PROTON_CYCLES
from ...model import Launch
from .. import style
from ..change import BETTER, WORSE, change_text
from ..numbers import brief, number, percent
from ..page import Block, Grid, Heading, Page, Prose, Target, ToMetric, ToProblem
from .code_changes import opcode_mix

_MANY_METRICS = 14


def launch_changes(before: Assessment, after: Assessment) -> Page:
    executed = executed_opcodes(before.launch), executed_opcodes(after.launch)
    metrics = metrics_table(before, after, _MANY_METRICS) or [Prose("No metric that both have moved notably.", 2)]
    findings = findings_list(before, after) or [Prose("None went away, and none appeared.", 2)]
    return [
        Prose(_times(before.launch, after.launch)),
        *verdict_change(before, after, indent=0),
        Heading("What moved most"),
        *metrics,
        *([Heading("Findings"), *findings] if before.findings or after.findings else []),
        *(opcode_mix("Opcode mix: warp instructions executed", *executed) if all(executed) else []),
    ]


def time_text(time: float | None, unit: str) -> str:
    return brief(time, unit) if unit == "ns" or time is None else f"{brief(time)} cycles"


def _times(before: Launch, after: Launch) -> Text:
    quantity, unit = DURATION, "ns"
    if PROTON_CYCLES.is_in(after.metrics) and not DURATION.is_in(after.metrics):
        quantity, unit = PROTON_CYCLES, "cycle"
    old, new = per_launch(before, quantity), per_launch(after, quantity)
    if old is None and new is None:
        return Text("Neither launch has a duration.")
    label = "Time per launch" if max(before.count, after.count) > 1 else "Time"
    return Text.assemble(
        (label, style.HEADING),
        f" {time_text(old, unit)} → {time_text(new, unit)}  ",
        change_text(quantity.name, old, new),
    )


def verdict_change(before: Assessment, after: Assessment, indent: int = 2) -> Page:
    kinds = {side.verdict.partition(" (")[0] for side in (before, after)}  # The figures are among the metrics.
    differ = len(kinds - {""}) == 2
    return [Prose(f"Was {before.verdict}; now {after.verdict}.", indent)] if differ else []


def metrics_table(before: Assessment, after: Assessment, most: int) -> Page:
    moved = metric_changes(before.launch, after.launch)[:most]
    rows: list[list[str | Text]] = [
        [label, _figure(old, unit), _figure(new, unit), change_text(name, old, new)]
        for name, label, unit, old, new, _ in moved
    ]
    targets = [ToMetric(metric.name) for metric in moved]
    return [Grid(("Metric", "Before", "After", "Change"), rows, "lrrr", targets, indent=2)] if rows else []


def _figure(value: float, unit: str) -> str:
    """The label says what is counted."""
    if unit == "%":
        return percent(value)
    if unit.startswith(("byte", "ns", "hz")):
        return brief(value, unit.removesuffix("/block"))
    return number(value) if value == int(value) and abs(value) < 10_000 else brief(value)


def findings_list(before: Assessment, after: Assessment, most: int | None = None, target: Target | None = None) -> Page:
    def lines(problems: Sequence[Problem], tag: tuple[str, str], is_new: bool) -> Iterator[Block]:
        shown = problems[: most - 1] if most and len(problems) > most else problems
        for problem in shown:
            leads_to = target or (ToProblem(problem) if is_new else None)
            yield Prose(Text.assemble(tag, problem.lead.title or problem.lead.rule), 2, leads_to)
        if rest := len(problems) - len(shown):
            yield Prose(Text.assemble(tag, (f"{rest} more", style.MUTED)), 2, target)

    gone, new = finding_changes(before, after)
    return [*lines(gone, (f"{BETTER} gone  ", style.GOOD), False), *lines(new, (f"{WORSE} new   ", style.BAD), True)]
