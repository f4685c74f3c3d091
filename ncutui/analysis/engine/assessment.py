"""Everything that is said about one launch: ncu's findings, ours, and the two numbers that sum them up."""

from collections.abc import Iterable
from typing import NamedTuple

from ...model import Finding, Grade, Kind, Launch, Marker, Severity


class Skipped(NamedTuple):
    """A rule that could not run for want of metrics."""

    rule: str
    ncu_option: str
    """What to add to the ncu command to collect them."""


class Problem(NamedTuple):
    """One entry of the explorer: a finding, joined with those that ncu stored for the same cause."""

    lead: Finding
    stored: tuple[Finding, ...] = ()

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
        return max(finding.severity for finding in self.findings)

    @property
    def is_capture_note(self) -> bool:
        return self.lead.kind is Kind.CAPTURE


class Potential(NamedTuple):
    """What a launch's findings come to. They overlap, so each figure is the highest and never a sum."""

    speedup_pct: float | None
    """The best of the global estimates that ncu stored, or failing that, of ours."""
    likely_gain_pct: float | None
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
    awaits_user_rules: bool = False
    """Whether it is a stand-in, made without the user's rules while they are still running."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.launch.findings + self.own

    @property
    def markers(self) -> tuple[Marker, ...]:
        of_findings = [marker for finding in self.own for marker in finding.markers]
        return tuple(dict.fromkeys([*self.launch.markers, *self.own_markers, *of_findings]))

    def potential(self) -> Potential:
        stored = self.launch.grades()
        estimate = _highest([grade.global_estimate for grade in stored])
        if estimate is None:
            estimate = _highest([finding.global_estimate for finding in self.own])
        likely_gain = _highest([finding.likely_gain_pct for finding in self.own])
        graded: list[Grade | Finding] = [*stored, *self.own]
        severities = [each.severity for each in graded if each.kind is not Kind.CAPTURE]
        return Potential(estimate, likely_gain, max(severities, default=Severity.INFO))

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
            problems.append(Problem(finding, tuple(dict.fromkeys(twins))))
        problems += map(Problem, unclaimed)
        return sorted(problems, key=_rank)


def _rank(problem: Problem) -> tuple[bool, float, float, int]:
    """Sort by likely gain, then by estimate: ncu's is high for most kernels, healthy ones included."""
    return (
        problem.is_capture_note,
        -(problem.lead.likely_gain_pct or 0),
        -(problem.estimate.global_estimate or 0),
        -problem.lead.severity,
    )


def _highest(percentages: Iterable[float | None]) -> float | None:
    known = [percentage for percentage in percentages if percentage is not None]
    return max(known, default=None)
