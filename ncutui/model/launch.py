"""One profiled piece of GPU work."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .finding import Finding, Grade, Marker
from .metric import Metrics
from .section import Section

DURATION = "gpu__time_duration.sum"

Kind = Literal["kernel", "range", "command list", "graph"]
Shape = tuple[int, int, int]


class Process(NamedTuple):
    pid: int = 0
    name: str = ""
    host: str = ""


class Frame(NamedTuple):
    """One level of the host's call stack at the launch, innermost first."""

    language: Literal["native", "python"]
    function: str
    module: str
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Launch:
    id: int
    full_name: str
    metrics: Metrics
    kind: Kind = "kernel"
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
    # These are most of a launch's bytes, so they are decoded on first use.
    load_sections: Callable[[], tuple[Section, ...]] = tuple
    load_findings: Callable[[], tuple[Finding, ...]] = tuple
    load_markers: Callable[[], tuple[Marker, ...]] = tuple
    load_grades: Callable[[], Sequence[Grade]] | None = None
    """For a reader that can tell them without decoding the findings."""

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """In display order."""
        return self.load_sections()

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Those that the profiler stored."""
        return self.load_findings()

    @cached_property
    def markers(self) -> tuple[Marker, ...]:
        return self.load_markers()

    def grades(self) -> Sequence[Grade]:
        if self.load_grades:
            return self.load_grades()
        return [Grade(finding.rule, finding.severity, finding.global_estimate) for finding in self.findings]

    @property
    def duration_ns(self) -> float | None:
        return self.metrics.number(DURATION)

    @property
    def is_unmeasured(self) -> bool:
        """Whether the profiler tried to time it and failed, as when it crashes."""
        duration = self.metrics.value(DURATION)
        return isinstance(duration, float) and math.isnan(duration)

    @property
    def device(self) -> str:
        return str(self.metrics.value("device__attribute_display_name") or "")

    @cached_property
    def function_starts(self) -> tuple[int, ...]:
        """Where its code begins: one address for a kernel, several for a range or graph."""
        starts = self.metrics.instances("launch__function_pcs").values
        first_executed = self.metrics.instances("inst_executed").keys[:1] if not any(starts) else ()
        return tuple(dict.fromkeys(start for start in (*starts, *first_executed) if isinstance(start, int) and start))

    def offset(self, address: int) -> int:
        """An instruction's distance from the start of its function, which unlike its address is the same every run."""
        return address - max((start for start in self.function_starts if start <= address), default=0)


def capability(metrics: Metrics) -> tuple[int, int] | None:
    """The GPU's compute capability: major and minor."""
    major, minor = (metrics.number(f"device__attribute_compute_capability_{part}") for part in ("major", "minor"))
    return None if major is None or minor is None else (int(major), int(minor))
