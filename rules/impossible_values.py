"""ncu prints a hit rate of 163% without remark, and it reads as a very good one."""

from collections.abc import Iterator

from ncutui.analysis.rule import Finding, FocusMetric, Kind, Severity, Subject, rule
from ncutui.metrics.bounds import ceiling, is_impossible

_MOST_NAMED = 5


@rule("impossible-values", kind=Kind.CAPTURE, section="SpeedOfLight", is_remark=True)
def impossible_values(subject: Subject) -> Iterator[Finding]:
    metrics = subject.launch.metrics
    names = [name for name in filter(ceiling, metrics) if is_impossible(name, metrics.value(name))]
    if not names:
        return
    which = "One metric is" if len(names) == 1 else f"{len(names):,} metrics are"
    yield subject.finding(
        "Values that cannot be",
        f"{which} out of bounds, by an error between replay passes: ncu counts the parts of a ratio in different "
        "runs of the kernel, and those differed. Profile a longer launch on a GPU that nothing else uses, or collect "
        "fewer metrics so that they share a pass.",
        Severity.INFO,
        focus_metrics=tuple(FocusMetric(name, metrics.number(name)) for name in names[:_MOST_NAMED]),
    )
