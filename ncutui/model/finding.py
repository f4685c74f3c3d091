"""What a rule says about a launch."""

from enum import Enum, IntEnum
from typing import Literal, NamedTuple

from .metric import Value

Origin = Literal["report", "ncutui", "script"]
Scope = Literal["global", "local"]


class Severity(IntEnum):
    """In rising order of urgency."""

    INFO = 0
    OK = 1
    OPTIMIZATION = 2
    WARNING = 3
    ERROR = 4

    @property
    def label(self) -> str:
        return self.name.lower()


class Kind(Enum):
    """What a finding is about. For a problem, it is the kind of fix."""

    COALESCING = "coalescing"
    BANK_CONFLICTS = "bank-conflicts"
    DIVERGENCE = "divergence"
    GRID = "grid"
    OCCUPANCY = "occupancy"
    FP64 = "fp64"
    LOCAL_MEMORY = "local-memory"
    REUSE = "reuse"
    VECTORIZE = "vectorize"
    ATOMICS = "atomics"
    BARRIERS = "barriers"
    PIPELINING = "pipelining"
    MATH = "math"
    TENSOR_CORES = "tensor-cores"
    FUSION = "fusion"
    COPIES = "copies"
    PRECISION = "precision"
    SHAPE = "shape"
    LAUNCH_OVERHEAD = "launch-overhead"
    SYNCHRONISATION = "synchronisation"
    DEBUG_BUILD = "debug-build"
    FLOOR = "floor"
    """That the launch is near the hardware's limit."""
    COMPRESSION = "compression"
    STALL = "stall"
    CAPTURE = "capture"
    """How the profile was taken, and not the kernel."""
    OTHER = "other"


class FocusMetric(NamedTuple):
    """A metric to watch while making the fix."""

    name: str
    value: float | None
    severity: Literal["default", "low", "high"] = "default"
    hint: str = ""


class Marker(NamedTuple):
    """A note on one instruction (by absolute address) or on one source line."""

    text: str
    severity: Severity = Severity.WARNING
    address: int | None = None
    file: str = ""
    line: int | None = None


class Location(NamedTuple):
    """Where in the code a finding is. A part that the report does not have is None."""

    file: str | None = None
    line: int | None = None
    offset: int | None = None


NOWHERE = Location()


class Excess(NamedTuple):
    """Two per-instruction metrics whose difference is waste. Each wasteful instruction and line gets a marker."""

    actual: str
    ideal: str
    noun: str


class FindingTable(NamedTuple):
    """Rows that back a finding. Where `addresses` is given, each row is about the instruction at that address."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    addresses: tuple[int, ...] = ()


class Grade(NamedTuple):
    """All that an overview needs of a finding."""

    kind: Kind
    severity: Severity
    global_estimate: float | None


class Finding(NamedTuple):
    """One rule message. Both percentages are the part of the launch's time that the fix removes."""

    origin: Origin
    rule: str
    title: str
    severity: Severity
    message: str
    """May hold links: `@section:ID:Label@`, `@url:Label:ADDRESS@`, `@source:ADDRESS:Label@` and the like."""
    section: str = ""
    speedup_pct: float | None = None
    speedup_scope: Scope | None = None
    focus_metrics: tuple[FocusMetric, ...] = ()
    tables: tuple[FindingTable, ...] = ()
    markers: tuple[Marker, ...] = ()
    hot_spots: str = ""
    """A per-instruction metric that is largest where this problem is worst."""
    excess: Excess | None = None
    likely_gain_pct: float | None = None
    likely_reason: str = ""
    same_as: tuple[str, ...] = ()
    """ncu's findings for the same problem, best match first: each is a rule's name, or a `topic`."""
    is_headroom: bool = False
    """The estimate is distance to the hardware's peak, which no single fix is promised to close."""
    kind: Kind = Kind.OTHER
    topic: str = ""
    """Which of its rule's messages a stored finding is, as in `SharedMemoryConflicts:Load`."""
    stall: str = ""
    """The stall reason that it is about, as in `long_scoreboard`."""
    opcodes: tuple[str, ...] = ()
    """How the instructions that it is about start, as in `LDG` or `MUFU.RCP`."""
    likely_gain_low_pct: float | None = None
    likely_gain_high_pct: float | None = None
    launches: tuple[int, ...] = ()
    """For a sequence rule's finding, the IDs of all launches that share it. Its percentages are of their time."""
    saved_ns: float | None = None
    """For such a finding, what its fix saves in all."""

    @property
    def likely_range_pct(self) -> tuple[float, float] | None:
        if self.likely_gain_low_pct is None or self.likely_gain_high_pct is None:
            return None
        return self.likely_gain_low_pct, self.likely_gain_high_pct

    @property
    def global_estimate(self) -> float | None:
        """Its estimate, if that may be ranked and filtered on."""
        if self.speedup_scope != "global" or self.is_headroom:
            return None
        return self.speedup_pct
