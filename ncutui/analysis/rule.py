"""What a rule is written with. docs/rules.md shows how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..code.disassembler import Disassembler, Disassembly
from ..metrics.quantity import Quantity
from ..model import Code, Finding, FindingTable, FocusMetric, Kind, Launch, Marker, Origin, Report, Severity
from .kernel.gain import Gain, Relief, likely_gain
from .kernel.units import UNITS
from .kernel.utilisation import Utilisation, memory_utilisation, whole_utilisation

__all__ = ["Finding", "FindingTable", "FocusMetric", "Gain", "Marker", "Relief", "Severity", "Subject", "rule"]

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
            name, check, tuple(requires), tuple(optional), tuple(parents), section, ncu_option, kernels_only, kind=kind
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
        self.memory_utilisation = memory_utilisation(launch)
        self.markers: list[Marker] = []
        self._disassembler = disassembler
        self._shared: dict[str, dict[str, Any]] = {}
        self._utilisation: Utilisation | None = None

    def __getitem__(self, metric: MetricKey) -> float:
        """Return a required metric's value."""
        number = self.get(metric)
        if number is None:
            raise MissingMetrics(metric)
        return number

    @property
    def utilisation(self) -> Utilisation:
        """How busy each unit was, from 0 to 1. It is empty if that was not measured."""
        if self._utilisation is None:
            self._utilisation = whole_utilisation(self.launch, self.memory_utilisation)
        return self._utilisation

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

    def gain(self, relief: Relief) -> Gain | None:
        """Return the likely gain of a fix that brings this relief, or None if the report cannot tell."""
        if unknown := relief.work.keys() - UNITS:
            raise ValueError(f"there is no unit {min(unknown)}; the units are {', '.join(UNITS)}")
        return likely_gain(self.launch, self.utilisation, relief)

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
        if severity is None:
            is_negligible = gain and gain.pct < WORTH_FIXING_PCT
            severity = Severity.INFO if is_negligible else Severity.OPTIMIZATION
        fields.setdefault("section", self.rule.section)
        fields.setdefault("kind", self.rule.kind)
        return Finding(self.rule.origin, self.rule.name, title, severity, message, **fields)
