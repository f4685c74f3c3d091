"""What a rule is written with. docs/rules.md shows how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..code.disassembler import Disassembler, Disassembly
from ..metrics.quantity import Quantity
from ..model import Code, Finding, FindingTable, FocusMetric, Kind, Launch, Marker, Origin, Report, Severity
from .kernel.facts import KernelFacts
from .kernel.gain import Doubt, Gain, RangedGain, Relief
from .kernel.prospects import Prospects
from .kernel.units import UNITS

__all__ = [
    "Doubt",
    "Finding",
    "FindingTable",
    "FocusMetric",
    "Gain",
    "Kind",
    "Marker",
    "Relief",
    "Severity",
    "Subject",
    "rule",
]

WORTH_FIXING_PCT = 2
"""A problem whose fix gains less is only information."""

MetricKey = Quantity | str
"""A quantity from the catalogue, or a metric's raw name."""

Check = Callable[["Subject"], Iterable[Finding] | None]


class Rule(NamedTuple):
    name: str
    check: Check
    requires: tuple[MetricKey, ...] = ()
    optional: tuple[MetricKey, ...] = ()
    parents: tuple[str, ...] = ()
    section: str = ""
    ncu_option: str = ""
    kernels_only: bool = False
    origin: Origin = "ncutui"
    kind: Kind = Kind.OTHER
    is_remark: bool = False
    """Whether its findings only explain, with no gain, estimate or mark. An overview then does without it."""


class MissingMetrics(KeyError):
    """Skips the rule that raises it. The arguments are the metrics that it lacks."""


def rule(
    name: str,
    *,
    requires: Sequence[MetricKey] = (),
    optional: Sequence[MetricKey] = (),
    parents: Sequence[str] = (),
    section: str = "",
    ncu_option: str = "",
    kernels_only: bool = False,
    kind: Kind = Kind.OTHER,
    is_remark: bool = False,
) -> Callable[[Check], Rule]:
    """Make a rule of a function that is given a `Subject` and yields findings.

    It is skipped where a required metric has no number, and `ncu_option` (by default `--metrics` with all that it
    declares) then tells the user what to collect. It runs after its `parents`. Its findings go under `section`.
    """
    lists = (requires, optional, parents)
    if not isinstance(name, str) or any(isinstance(names, str) for names in lists):
        raise TypeError('write @rule("name", requires=["metric", ...])')

    def decorate(check: Check) -> Rule:
        return Rule(
            name,
            check,
            tuple(requires),
            tuple(optional),
            tuple(parents),
            section,
            ncu_option,
            kernels_only,
            kind=kind,
            is_remark=is_remark,
        )

    return decorate


class Subject:
    """One launch, as each rule in turn sees it."""

    rule: Rule
    """The rule whose turn it is."""

    def __init__(self, report: Report, launch: Launch, disassembler: Disassembler) -> None:
        self.report = report
        self.launch = launch
        self.get = launch.get
        """Gives an optional metric's value, or None."""
        self.kernel = KernelFacts(launch)
        self.prospects = Prospects(self.kernel)
        self.build = report.build(launch)
        self.markers: list[Marker] = []
        self._disassembler = disassembler
        self._shared: dict[str, dict[str, Any]] = {}

    def __getitem__(self, metric: MetricKey) -> float:
        """Return a required metric's value."""
        number = self.get(metric)
        if number is None:
            raise MissingMetrics(metric)
        return number

    @property
    def has_cold_caches(self) -> bool:
        """Whether ncu emptied the caches before each pass, as it does by default."""
        return self.report.session.option("cache-control") != "none"

    def code(self) -> Code:
        return self.report.code(self.launch)

    def disassembly(self) -> Disassembly:
        """Return the launch's instructions, which takes about a second."""
        return self._disassembler.disassemble(self.launch, self.code())

    def share(self, values: Mapping[str, Any]) -> None:
        """Hand results to the rules that name this one as a parent."""
        self._shared.setdefault(self.rule.name, {}).update(values)

    def parent(self, name: str) -> dict[str, Any]:
        """Return what a parent shared, which is empty if it shared nothing or did not run."""
        if name not in self.rule.parents:
            return {}
        return dict(self._shared.get(name, {}))

    def gain(self, relief: Relief, doubt: Doubt = Doubt.ASSUMED) -> Gain | None:
        """Return the likely gain of a fix that brings this relief, or None if the report cannot tell."""
        if unknown := relief.work.keys() - UNITS:
            raise ValueError(f"there is no unit {min(unknown)}; the units are {', '.join(UNITS)}")
        if self.build.is_debug:  # Its counters describe code that nobody will ship.
            return None
        return self.prospects.gain(relief, doubt, above_floor=self.rule.origin == "ncutui")

    def advice(self, cuda: str, triton: str) -> str:
        """Return the one of two pieces of advice that suits the language of the kernel."""
        return triton if self.build.is_triton else cuda

    def focus(self, quantity: Quantity, hint: str, severity: Literal["low", "high"] = "high") -> FocusMetric:
        """Return a quantity as a metric to watch while making the fix."""
        return FocusMetric(quantity.name_in(self.launch.metrics), self.get(quantity), severity, hint)

    def finding(
        self, title: str, message: str, severity: Severity | None = None, *, gain: Gain | None = None, **fields: Any
    ) -> Finding:
        """Return a finding of the current rule. `fields` are those of `Finding`."""
        if gain is not None and not isinstance(gain, Gain):
            raise TypeError('gain takes subject.gain(Relief(...)), or Gain(20, "the reason")')
        if isinstance(severity, str):
            raise TypeError(f"severity takes one of Severity.{', '.join(Severity.__members__)}")
        if gain:
            fields["likely_gain_pct"] = gain.pct
            fields["likely_reason"] = gain.reason
        if isinstance(gain, RangedGain):
            fields["likely_gain_low_pct"] = gain.low_pct
            fields["likely_gain_high_pct"] = gain.high_pct
        if severity is None:
            is_negligible = gain and gain.pct < WORTH_FIXING_PCT
            severity = Severity.INFO if is_negligible else Severity.OPTIMIZATION
        fields.setdefault("section", self.rule.section)
        fields.setdefault("kind", self.rule.kind)
        return Finding(self.rule.origin, self.rule.name, title, severity, message, **fields)
