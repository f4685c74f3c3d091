"""Everything that is said about one launch: ncu's findings, ours, and the two numbers that sum them up."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...model import Finding, Grade, Kind, Launch, Marker, Severity
from ..kernel.floor import Floor
from ..kernel.owner import is_library
from ..rule import WORTH_FIXING_PCT

WORTH_A_MARK_PCT = 10
"""The overview marks a launch only for a likely gain of this much, since ncu has something to say of every one."""

KEEP_THE_REPORT = "--export FILE"
"""The option for what only a report holds. Printed output has the total of each metric, and not its parts."""

_SAID_FIRST = (Kind.DEBUG_BUILD, Kind.FLOOR)
"""Either of these changes what all other findings are worth."""


class Skipped(NamedTuple):
    """A rule that could not run for want of metrics."""

    rule: str
    ncu_option: str
    """What to add to the ncu command to collect them."""


class Problem(NamedTuple):
    """One entry of the explorer: a finding, joined with those that ncu stored for the same cause."""

    lead: Finding
    stored: tuple[Finding, ...] = ()
    is_minor: bool = False
    """Whether our model expects next to nothing of its fix."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (self.lead, *self.stored)

    @property
    def estimate(self) -> Finding:
        """The finding whose estimate stands for the entry: ncu's best match where it has one."""
        for finding in self.stored:
            if finding.speedup_pct is not None:
                return finding
        return self.lead

    @property
    def severity(self) -> Severity:
        if self.is_minor:
            return Severity.INFO
        return max(finding.severity for finding in self.findings)

    @property
    def is_located(self) -> bool:
        """Whether it is about particular instructions, and not the launch as a whole."""
        return any(
            each.markers or each.excess or each.hot_spots or each.stall or each.kind is Kind.FP64
            for each in self.findings
        )

    @property
    def is_capture_note(self) -> bool:
        return self.lead.kind is Kind.CAPTURE


class Potential(NamedTuple):
    """What a launch's findings come to. They overlap, so each figure is the highest and never a sum."""

    speedup_pct: float | None
    """The best of the global estimates that ncu stored, or failing that, of ours."""
    likely_gain_pct: float | None
    likely_range_pct: tuple[float, float] | None
    severity: Severity


class Assessment(NamedTuple):
    launch: Launch
    own: tuple[Finding, ...] = ()
    """The findings of our rules and the user's."""
    skipped: tuple[Skipped, ...] = ()
    verdict: str = ""
    own_markers: tuple[Marker, ...] = ()
    """The markers of scripts, which may mark a line without a message."""
    failures: tuple[Finding, ...] = ()
    """Those of our own findings that say that a rule raised."""
    is_modelled: bool = False
    """Whether the report has what it takes to predict gains."""
    floor: Floor | None = None
    checked_kinds: frozenset[Kind] = frozenset()
    """The kinds of problem that our rules have looked for."""
    awaits_user_rules: bool = False
    """Whether it is a stand-in, made without the user's rules while they are still running."""
    owner: str = ""
    """Whose code it is. Empty where no rule has run."""
    traced_ns: float | None = None
    """How long the launch took in a trace, where ncu has measured it too."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.launch.findings + self.own

    @property
    def library(self) -> str:
        """The library whose kernel it is, if the user can change only the call."""
        return self.owner if self.owner and is_library(self.owner) else ""

    @property
    def markers(self) -> tuple[Marker, ...]:
        of_findings = [marker for finding in self.own for marker in finding.markers]
        return tuple(dict.fromkeys([*self.launch.markers, *self.own_markers, *of_findings]))

    @property
    def floor_ns(self) -> float | None:
        return self.floor.time_of(self.launch) if self.floor else None

    def saved_ns(self, finding: Finding) -> float | None:
        """Return the time that a finding's likely gain comes to."""
        if finding.saved_ns is not None:
            return finding.saved_ns
        duration = self.traced_ns or self.launch.duration_ns
        if finding.likely_gain_pct is None or duration is None:
            return None
        return duration * finding.likely_gain_pct / 100

    def with_advice(self, advice: Sequence[Finding]) -> "Assessment":
        """Return it with the findings of sequence rules. They change its work, so its floor no longer says to stop."""
        if not advice:
            return self
        own = [finding for finding in self.own if finding.kind is not Kind.FLOOR]
        return self._replace(own=(*advice, *own), floor=None)

    def potential(self) -> Potential:
        stored = self.launch.grades
        estimate = _highest([grade.global_estimate for grade in stored])
        if estimate is None:
            estimate = _highest([finding.global_estimate for finding in self.own])
        rated = [finding for finding in self.own if finding.likely_gain_pct is not None]
        best = max(rated, key=lambda finding: finding.likely_gain_pct or 0, default=None)
        likely_gain = best.likely_gain_pct if best else None
        # Once every rule has looked, finding nothing means that there is nothing to gain.
        if self.is_modelled and not (self.skipped or self.failures or self.library):
            estimate = estimate or 0.0
            likely_gain = likely_gain or 0.0
        elif self.is_modelled and self.floor and self.floor.is_near:
            likely_gain = likely_gain or 0.0
        return Potential(estimate, likely_gain, best.likely_range_pct if best else None, self._mark(stored))

    def _mark(self, stored: Iterable[Grade]) -> Severity:
        """Return the severity that the launch is marked with among the others."""
        about_launch = [finding for finding in self.own if finding not in self.failures]  # A failure is the rule's.
        severities = [finding.severity for finding in about_launch if _is_worth_a_mark(finding)]
        defers_to_ncu = not self.is_modelled and not self.library
        for grade in stored:
            if grade.kind is not Kind.CAPTURE and (grade.severity is Severity.ERROR or defers_to_ncu):
                severities.append(grade.severity)
        return max(severities, default=Severity.INFO)

    def ranked_findings(self) -> list[Finding]:
        """Return all findings, the most promising first."""
        return sorted(self.findings, key=lambda finding: _rank(Problem(finding)))

    def problems(self) -> list[Problem]:
        """Return the findings joined by cause, the most promising first."""
        unclaimed = list(self.launch.findings)
        problems = []
        for finding in self.own:
            twins = [stored for name in finding.same_as for stored in unclaimed if name in (stored.rule, stored.topic)]
            unclaimed = [stored for stored in unclaimed if stored not in twins]
            problems.append(Problem(finding, tuple(dict.fromkeys(twins)), _gains_nothing(finding)))
        problems += [Problem(stored, is_minor=self._is_dismissed(stored)) for stored in unclaimed]
        return sorted(problems, key=_rank)

    def _is_dismissed(self, stored: Finding) -> bool:
        """Return whether one of ncu's findings, which no rule of ours shares, can be worth only little."""
        if stored.severity is Severity.ERROR or stored.kind is Kind.CAPTURE:
            return False
        if self.library:
            return True
        if stored.severity not in (Severity.OPTIMIZATION, Severity.WARNING):
            return False
        if stored.kind is Kind.COMPRESSION:  # It applies only to memory that was allocated as compressible.
            return True
        if self.floor and self.floor.is_near and self.floor.is_exact:
            return True
        return self.is_modelled and stored.kind in self.checked_kinds


def _gains_nothing(finding: Finding) -> bool:
    gain = finding.likely_gain_pct
    return gain is not None and gain < WORTH_FIXING_PCT and finding.severity < Severity.OPTIMIZATION


def _is_worth_a_mark(finding: Finding) -> bool:
    if finding.kind is Kind.CAPTURE:
        return False
    if finding.origin == "script" or finding.severity is not Severity.OPTIMIZATION:
        return True
    return finding.likely_gain_pct is None or finding.likely_gain_pct >= WORTH_A_MARK_PCT


def _rank(problem: Problem) -> tuple[bool, bool, bool, float, float, int]:
    """Sort by likely gain, then by estimate: ncu's is high for most kernels, healthy ones included."""
    return (
        problem.is_capture_note,
        problem.is_minor,
        problem.lead.kind not in _SAID_FIRST,
        -(problem.lead.likely_gain_pct or 0),
        -(problem.estimate.global_estimate or 0),
        -problem.lead.severity,
    )


def _highest(percentages: Iterable[float | None]) -> float | None:
    known = [percentage for percentage in percentages if percentage is not None]
    return max(known, default=None)
