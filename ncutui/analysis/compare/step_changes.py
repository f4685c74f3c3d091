"""What one step changed, in brief."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..engine.assessment import Assessment, Problem
from ..summary.rows import LaunchRow
from .finding_changes import notable_finding_changes
from .metric_changes import MetricChange, metric_changes
from .steps import Step

_FEW_METRICS = 3


class StepChanges(NamedTuple):
    gone: Sequence[str] = ()
    """The titles of the findings that it mended."""
    new: Sequence[str] = ()
    metrics: Sequence[MetricChange] = ()
    """Those that moved most."""


def step_changes(step: Step, assess: Callable[[LaunchRow], Assessment]) -> StepChanges:
    if not step.before:
        return StepChanges()
    before = assess(step.before)
    after = assess(step.row)
    gone, new = notable_finding_changes(before, after)
    moved = metric_changes(before.launch, after.launch)
    return StepChanges(_titles(gone), _titles(new), moved[:_FEW_METRICS])


def _titles(problems: Sequence[Problem]) -> list[str]:
    return [problem.lead.title or problem.lead.rule for problem in problems]
