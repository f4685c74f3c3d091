"""What a rule is written with. docs/rules.md shows how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from ..code.disassembler import Disassembly
from ..model import Code, Excess, Finding, FindingTable, FocusMetric, Launch, Marker, Origin, Severity
from .kernel.gain import Gain, Relief, likely_gain
from .kernel.utilisation import UNITS, Load, memory_load, whole_load

__all__ = ["Finding", "FindingTable", "FocusMetric", "Gain", "Marker", "Relief", "Severity", "Subject", "rule"]

WORTH_FIXING_PCT = 2
"""A problem whose fix gains less is only information."""
_LISTED_INSTRUCTIONS = 5

Check = Callable[["Subject"], Iterable[Finding] | None]


class Rule(NamedTuple):
    name: str
    check: Check
    requires: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    section: str = ""
    ncu_option: str = ""
    kernels_only: bool = False
    origin: Origin = "ncutui"


class MissingMetrics(KeyError):
    """Skips the rule that raises it. The arguments are the metrics' names."""


def rule(
    name: str,
    *,
    requires: Sequence[str] = (),
    optional: Sequence[str] = (),
    parents: Sequence[str] = (),
    section: str = "",
    ncu_option: str = "",
    kernels_only: bool = False,
) -> Callable[[Check], Rule]:
    """Makes a rule of a function that is given a `Subject` and yields findings.

    It is skipped where a required metric has no number, and `ncu_option` (by default `--metrics` with all that it
    declares) then tells the user what to collect. It runs after its `parents`. Its findings go under `section`.
    """
    if not isinstance(name, str) or any(isinstance(names, str) for names in (requires, optional, parents)):
        raise TypeError('write @rule("name", requires=["metric", ...])')
    return lambda check: Rule(
        name, check, tuple(requires), tuple(optional), tuple(parents), section, ncu_option, kernels_only
    )


class Subject:
    """One launch, as each rule in turn sees it."""

    rule: Rule

    def __init__(self, launch: Launch, code: Callable[[], Code], disassembly: Callable[[], Disassembly]) -> None:
        self.launch = launch
        self.get = launch.metrics.number
        """An optional metric's value, or None."""
        self.code = code
        self.disassembly = disassembly
        self.memory_load = memory_load(launch.metrics)
        self.markers: list[Marker] = []
        self._shared: dict[str, dict[str, Any]] = {}
        self._load: Load | None = None

    def __getitem__(self, name: str) -> float:
        """A required metric's value."""
        number = self.get(name)
        if number is None:
            raise MissingMetrics(name)
        return number

    @property
    def load(self) -> Load:
        """How busy each unit was, from 0 to 1. Empty if that was not measured."""
        if self._load is None:
            self._load = whole_load(self.launch, self.memory_load)
        return self._load

    def share(self, values: Mapping[str, Any]) -> None:
        """Hands results to the rules that name this one as a parent."""
        self._shared.setdefault(self.rule.name, {}).update(values)

    def parent(self, name: str) -> dict[str, Any]:
        """What a parent shared. Empty if it shared nothing, or did not run."""
        return dict(self._shared.get(name, {})) if name in self.rule.parents else {}

    def gain(self, relief: Relief) -> Gain | None:
        if unknown := relief.work.keys() - UNITS:
            raise ValueError(f"there is no unit {min(unknown)}; the units are {', '.join(UNITS)}")
        return likely_gain(self.launch, self.load, relief)

    def finding(
        self, title: str, message: str, severity: Severity | None = None, *, gain: Gain | None = None, **fields: Any
    ) -> Finding:
        """`fields` are those of `Finding`."""
        if gain is not None and not isinstance(gain, Gain):
            raise TypeError('gain takes subject.gain(Relief(...)), or Gain(20, "the reason")')
        if isinstance(severity, str):
            raise TypeError(f"severity takes one of Severity.{', '.join(Severity.__members__)}")
        if gain:
            fields["likely_gain_pct"], fields["likely_reason"] = gain
        if severity is None:
            severity = Severity.INFO if gain and gain.pct < WORTH_FIXING_PCT else Severity.OPTIMIZATION
        fields.setdefault("section", self.rule.section)
        return Finding(self.rule.origin, self.rule.name, title, severity, message, **fields)

    def worst_instructions(self, excess: Excess, unit: str) -> tuple[FindingTable, ...]:
        """A table of the instructions that waste most, if any does."""
        actual, ideal = (self.launch.metrics.instances(name).numbers() for name in (excess.actual, excess.ideal))
        wasteful = [
            (count - ideal[address], count, address)
            for address, count in actual.items()
            if isinstance(address, int) and count > ideal.get(address, count)
        ]
        worst = nlargest(_LISTED_INSTRUCTIONS, wasteful, key=lambda row: row[0])
        rows = tuple([(count, wasted, f"{wasted / count:.1%}") for wasted, count, _ in worst])
        addresses = tuple([address for _, _, address in worst])
        return (FindingTable("Worst instructions", (unit, "Excessive", "Share"), rows, addresses),) if rows else ()
