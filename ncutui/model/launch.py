"""One profiled piece of GPU work."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .call import Call, Frame
from .finding import Finding, Grade, Marker
from .metric import Measurable, Metrics
from .section import Section

DURATION_METRIC = "gpu__time_duration.sum"

Workload = Literal["kernel", "range", "command list", "graph", "copy", "memset"]
Shape = tuple[int, int, int]


class Process(NamedTuple):
    pid: int = 0
    name: str = ""
    host: str = ""
    rank: int | None = None
    """Where a file with several processes tells theirs."""


class NvtxDomain(NamedTuple):
    """The names of a domain's ranges that are open at a launch."""

    name: str
    pushed: tuple[str, ...] = ()
    started: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Launch:
    """A kernel, range, command list, graph, copy or memset, with what was measured of it."""

    id: int
    full_name: str
    metrics: Metrics
    kind: Workload = "kernel"
    function_name: str = ""
    mangled_name: str = ""
    grid: Shape | None = None
    block: Shape | None = None
    process: Process = field(default=Process())
    stream: int | None = None
    count: int = 1
    """How many launches the metrics add up, where a profiler keeps only totals."""
    ranges: tuple[str, ...] = ()
    """The NVTX ranges or Proton scopes around it, outermost first."""
    stack: tuple[Frame, ...] = ()
    call: Call | None = None
    """The innermost operator that launched it."""
    start_ns: float | None = None
    """When the GPU began it, in a trace."""
    # These are most of a launch's bytes, so they are decoded on first use.
    load_sections: Callable[[], tuple[Section, ...]] = tuple
    load_findings: Callable[[], tuple[Finding, ...]] = tuple
    load_markers: Callable[[], tuple[Marker, ...]] = tuple
    load_grades: Callable[[], Sequence[Grade]] | None = None
    """For a reader that can tell them without decoding the findings."""

    get: Callable[[Measurable | str], float | None] = field(init=False, repr=False)
    """Gives the value of a quantity, or of the metric with a raw name. It is None unless that is a finite number."""
    duration_ns: float | None = field(init=False)

    def __post_init__(self) -> None:
        # Rules ask dozens of times for each of thousands of launches, so this is a plain look-up.
        object.__setattr__(self, "get", self.metrics.numbers().__getitem__)
        object.__setattr__(self, "duration_ns", self.get(DURATION_METRIC))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """Its sections, in display order."""
        return self.load_sections()

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The findings that the profiler stored."""
        return self.load_findings()

    @cached_property
    def markers(self) -> tuple[Marker, ...]:
        return self.load_markers()

    @cached_property
    def grades(self) -> Sequence[Grade]:
        """What an overview needs of each stored finding."""
        if self.load_grades:
            return self.load_grades()
        return [Grade(finding.kind, finding.severity, finding.global_estimate) for finding in self.findings]

    @property
    def is_unmeasured(self) -> bool:
        """Whether the profiler tried to time it and failed, as when it crashes."""
        if self.duration_ns is not None:
            return False
        duration = self.metrics.value(DURATION_METRIC)
        return isinstance(duration, float) and math.isnan(duration)

    @property
    def device(self) -> str:
        return str(self.metrics.value("device__attribute_display_name") or "")

    @property
    def device_index(self) -> int | None:
        """The GPU's number in its process."""
        index = self.get("device__attribute_device_index")
        return None if index is None else int(index)

    @cached_property
    def function_starts(self) -> tuple[int, ...]:
        """Where its code begins: one address for a kernel, several for a range or graph."""
        starts = self.metrics.instances("launch__function_pcs").values
        if not any(starts):
            starts = self.metrics.instances("inst_executed").keys[:1]
        addresses = [start for start in starts if isinstance(start, int) and start]
        return tuple(dict.fromkeys(addresses))

    def offset(self, address: int) -> int:
        """Return an instruction's distance from the start of its function, which is the same in every run."""
        earlier_starts = [start for start in self.function_starts if start <= address]
        return address - max(earlier_starts, default=0)


def capability(metrics: Metrics) -> tuple[int, int] | None:
    """Return the GPU's compute capability: major and minor."""
    major = metrics.number("device__attribute_compute_capability_major")
    minor = metrics.number("device__attribute_compute_capability_minor")
    if major is None or minor is None:
        return None
    return int(major), int(minor)
