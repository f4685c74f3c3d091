"""The rows of `ncutui diff A B C`. Their keys are public, so they may be added to but never changed."""

from collections.abc import Iterator, Sequence

from ...analysis.compare.step_changes import step_changes
from ...analysis.compare.steps import Trail
from ..documents import Record
from .comparison import Assess

STEP_KEYS = (
    *("kernel", "step", "report", "launch", "full_name", "launches", "duration_ns", "cycles"),
    *("change_pct", "beyond_noise", "total_change_pct", "verdict", "findings_gone", "findings_new", "metrics"),
)


def step_records(trails: Sequence[Trail], assess: Assess) -> Iterator[Record]:
    """Yield a record for each step of each kernel."""
    for trail in trails:
        for step in trail:
            changes = step_changes(step, assess)
            is_compared = step.times.change_pct is not None
            yield {
                "kernel": trail[-1].kernel,
                "step": step.letter,
                "report": step.row.report.name,
                "launch": step.row.id,
                "full_name": step.row.full_name,
                "launches": step.times.new.launches,
                "duration_ns": step.times.new.ns,
                "cycles": step.times.new.cycles,
                "change_pct": step.times.change_pct,
                "beyond_noise": step.times.is_beyond_noise if is_compared else None,
                "total_change_pct": 100 * (step.time_ratio - 1) if step.before and step.time_ratio else None,
                "verdict": step.row.verdict or None,
                "findings_gone": changes.gone,
                "findings_new": changes.new,
                "metrics": [
                    {"name": each.name, "before": each.before, "after": each.after} for each in changes.metrics
                ],
            }
