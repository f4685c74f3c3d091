"""What bounds a traced step, in a line that comes before all else and in a table by rank."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from ...analysis.kernel.arithmetic import share
from ...analysis.summary.step import Bound, Step, total_of
from ...analysis.summary.summary import Summary
from .. import style
from ..documents import Record
from ..labels import file_name, headline
from ..numbers import duration, percent
from ..page import Cells, Grid, Heading, Page, Prose, blank_line, note

STEP_KEYS = (
    "report",
    "rank",
    "bound",
    "steps",
    "duration_ns",
    "gpu_pct",
    "launching_pct",
    "synchronisation_pct",
    "communication_pct",
)

_VERDICTS: dict[Bound, str] = {
    "gpu": "Bound by the GPU",
    "launching": "Bound by launching",
    "synchronisation": "Bound by synchronisation",
    "communication": "Bound by communication",
}
_PARTS: dict[Bound, str] = {"gpu": "GPU", "launching": "launch", "synchronisation": "sync", "communication": "comms"}
_LEAST_NAMED_PCT = 0.5
_NOTABLY_SHORTER = 0.95
_LAGGING_SHARE = 0.1
_HOST_LAGS = "; the host may absorb GPU savings"
_TIMES = "Times are the trace's; ncu's are with cold caches and one kernel at a time."
_INCOMPLETE = "The trace is incomplete, and any launches that it lost count as idle time."
_NO_STEP = "Only a trace by torch.profiler, with GPU activity, tells what bounds a step."


def verdict_lines(summary: Summary) -> list[Text]:
    """Return the verdict on all ranks together, and what limits its worth. Without a trace there is none."""
    steps = summary.steps
    if not steps:
        return []
    time = total_of(steps)
    length = _mean_length(steps)
    if all(step.report.steps for step in steps):
        length += " a step"
    shares = {_PARTS[bound]: 100 * part / time.total for bound, part in time.parts.items()}
    parts = ", ".join(f"{name} {percent(pct, 0)}" for name, pct in shares.items() if pct >= _LEAST_NAMED_PCT)
    unprofiled = _unprofiled(steps)
    proviso = " as traced" if unprofiled and total_of(unprofiled).bound != time.bound else ""
    lines = [Text.assemble((_VERDICTS[time.bound], style.HEADING), f"{proviso} · {length} · {parts}")]
    if warning := _about_slowdown(steps, unprofiled):
        lines.append(style.muted(warning))
    if any(step.report.incomplete for step in steps):
        lines.append(style.muted(_INCOMPLETE))
    if summary.joined and any(row.counters for row in summary.all_rows):
        lines.append(style.muted(_TIMES))
    return lines


def _mean_length(steps: Sequence[Step]) -> str:
    return duration(sum([step.duration_ns for step in steps]) / len(steps))


def _unprofiled(steps: Sequence[Step]) -> list[Step]:
    """Return the steps without the profiler, or none unless all are known and that makes a difference."""
    estimates = [estimate for step in steps if (estimate := step.unprofiled())]
    if len(estimates) < len(steps) or total_of(estimates).total > _NOTABLY_SHORTER * total_of(steps).total:
        return []
    return estimates


def _about_slowdown(steps: Sequence[Step], unprofiled: Sequence[Step]) -> str:
    recorded = max((step.report.session.facts.get("Recorded", "") for step in steps), key=len)
    cause = f"Recording {recorded}" if recorded else "Profiling"
    if unprofiled:
        time = total_of(unprofiled)
        gpu = percent(share(time.computing, time.total), 0)
        return f"{cause} slows the host. Unprofiled: ~{_mean_length(unprofiled)}, GPU {gpu}."
    return f"{cause} slows the host, so the GPU idles more than usual." if recorded else ""


def fixes_title(summary: Summary) -> str:
    """Return the heading of the best fixes, with a warning where shorter kernels may not shorten the step."""
    time = total_of(_unprofiled(summary.steps) or summary.steps)
    warning = _HOST_LAGS if time.launching > _LAGGING_SHARE * time.total else ""
    return f"Fixes that save most time{_scope(summary)}{warning}"


def _scope(summary: Summary) -> str:
    """Return how many steps the fixes add up, as the verdict is about one."""
    if len(summary.rows) < len(summary.all_rows):  # A filter may have chosen one step.
        return ""
    steps = {step.report.steps for step in summary.steps}
    if len(summary.steps) < 2:
        return f", over {max(steps):,} steps" if max(steps, default=0) > 1 else ""
    each = f" of {max(steps):,} steps" if len(steps) == 1 and max(steps) > 1 else ""
    return f", over {len(summary.steps):,} traces{each}"


def verdict_page(summary: Summary) -> Page:
    """Return the verdict, to stand above a table."""
    lines = verdict_lines(summary)
    return [*map(Prose, lines), blank_line()] if lines else []


def steps_page(summary: Summary) -> Page:
    """Return the verdict, and the figures of each trace."""
    if not summary.steps:
        return [Heading(headline(summary), 1), note(_NO_STEP)]
    return [Heading(headline(summary), 1), *verdict_page(summary), steps_grid(summary.steps)]


def steps_grid(steps: Sequence[Step]) -> Grid:
    reports = [step.report for step in steps]
    rows: list[Cells] = []
    for step in steps:
        rank = step.report.rank
        name = file_name(step.report, reports) if rank is None else f"rank {rank}"
        shares = [percent(share(part, step.time.total)) for part in step.time.parts.values()]
        rows.append([name, duration(step.duration_ns), *shares, _VERDICTS[step.time.bound].removeprefix("Bound by ")])
    return Grid(("Trace", "Step", "GPU", "Launch", "Sync", "Comms", "Bound by"), rows, "lrrrrrl", names=0)


def step_records(summary: Summary) -> Iterator[Record]:
    """Yield a record for each trace."""
    for step in summary.steps:
        yield {
            "report": step.report.name,
            "rank": step.report.rank,
            "bound": step.time.bound,
            "steps": step.report.steps or None,
            "duration_ns": step.duration_ns,
            **{f"{bound}_pct": share(part, step.time.total) for bound, part in step.time.parts.items()},
        }
