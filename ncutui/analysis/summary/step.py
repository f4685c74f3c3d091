"""What bounds a traced step: the GPU, launching, synchronisation or communication."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from ...model import Gap, Report, Span
from ..kernel.owner import owner_of

Bound = Literal["gpu", "launching", "synchronisation", "communication"]

GPU_BOUND_SHARE = 0.75
"""A GPU that computes for this much of the time leaves at most a quarter to gain elsewhere."""


class StepTime(NamedTuple):
    """Where the GPUs' time went, in nanoseconds. No moment counts twice."""

    computing: float = 0
    """Running anything but a collective."""
    communication: float = 0
    """Running only collectives, which includes waiting for other ranks."""
    launching: float = 0
    """Idle until the host issued the next launch, or between two that were queued."""
    synchronisation: float = 0
    """Idle because the host had waited for the GPU."""

    @property
    def total(self) -> float:
        return sum(self)

    @property
    def parts(self) -> dict[Bound, float]:
        return {
            "gpu": self.computing,
            "launching": self.launching,
            "synchronisation": self.synchronisation,
            "communication": self.communication,
        }

    @property
    def bound(self) -> Bound:
        if self.computing >= GPU_BOUND_SHARE * self.total:
            return "gpu"
        losses = {bound: time for bound, time in self.parts.items() if bound != "gpu"}
        return max(losses, key=losses.__getitem__)


class Step(NamedTuple):
    """All the steps of one trace. Time that the profiler itself held them up is left out."""

    report: Report
    time: StepTime
    gpus: int

    @property
    def duration_ns(self) -> float:
        """The length of the mean step, or of the whole trace if its steps are not marked."""
        return self.time.total / self.gpus / max(1, self.report.steps)

    def unprofiled(self) -> "Step | None":
        """Return it as it would go without the profiler. How long it would wait for other ranks cannot be told."""
        replay = self.report.replay
        if not replay or self.time.communication:
            return None
        synchronisation = self.gpus * sum([gap.duration for gap in replay.sync_gaps])
        launching = max(0, self.gpus * replay.elapsed - self.time.computing - synchronisation)
        return self._replace(time=StepTime(self.time.computing, 0, launching, synchronisation))


class Idling(NamedTuple):
    """All the gaps that have one cause, and during which the host did the same."""

    cause: str
    host: str
    gaps: Sequence[Gap]
    duration: float


def step_of(report: Report) -> Step | None:
    """Return where a trace's time went, or None if none of it was measured."""
    leftovers = report.leftovers
    by_device: defaultdict[int, list[Span]] = defaultdict(list)
    for span in report.spans:
        if span.launch is not None and span.launch not in leftovers:  # Without a launch it is a scope.
            by_device[span.device].append(span)
    is_collective = cache(lambda name: owner_of(name) == "nccl")
    busy = 0.0
    computing = 0.0
    for spans in by_device.values():
        busy += _covered(spans)
        computing += _covered(span for span in spans if not is_collective(span.name))

    idle: defaultdict[str, float] = defaultdict(float)
    for gap in report.gaps:
        idle[gap.cause] += gap.duration
    time = StepTime(computing, busy - computing, idle["launch"] + idle["queue"], idle["sync"])
    return Step(report, time, len(by_device)) if time.total else None


def total_of(steps: Iterable[Step]) -> StepTime:
    """Return the time of all ranks together."""
    return StepTime(*map(sum, zip(*[step.time for step in steps], strict=True)))


def idlings(gaps: Iterable[Gap]) -> list[Idling]:
    """Return the gaps in groups, the longest in total first."""
    groups: defaultdict[tuple[str, str], list[Gap]] = defaultdict(list)
    for gap in gaps:
        groups[gap.cause, _host_activity(gap)].append(gap)
    found = [Idling(*key, group, sum([gap.duration for gap in group])) for key, group in groups.items()]
    return sorted(found, key=lambda idling: idling.duration, reverse=True)


def _host_activity(gap: Gap) -> str:
    """Return the wait that caused a gap, or else what the host was busy with."""
    sync = gap.sync
    if not sync:
        return gap.host
    if not sync.frame:
        return sync.caller
    return f"{sync.caller} in {sync.frame.place}"


def _covered(spans: Iterable[Span]) -> float:
    """Return for how long any of the spans ran. They are in order of their starts."""
    covered = 0.0
    reached = 0.0
    for span in spans:
        end = span.start + span.duration
        if end > reached:
            covered += end - max(reached, span.start)
            reached = end
    return covered
