"""Everything that is said about one launch: ncu's findings, ours, and the two numbers that sum them up."""

from collections.abc import Iterable
from typing import NamedTuple

from ...model import Finding, Grade, Launch, Marker, Severity

# These speak of how the profile was taken, not of the kernel.
CAPTURE_RULES = frozenset(["PMSamplingData", "PCSamplingData", "short-launch"])


class Skipped(NamedTuple):
    """A rule that could not run for want of metrics."""

    rule: str
    missing: tuple[str, ...]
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
        return next((finding for finding in self.stored if finding.speedup_pct is not None), self.lead)

    @property
    def severity(self) -> Severity:
        return max(finding.severity for finding in self.findings)

    @property
    def is_capture_note(self) -> bool:
        return self.lead.rule in CAPTURE_RULES


class Outlook(NamedTuple):
    """What a launch's findings come to. They overlap, so each figure is the highest and never a sum."""

    speedup_pct: float | None
    """Of the global estimates that ncu stored, or failing that, of ours."""
    likely_gain_pct: float | None
    severity: Severity


class Assessment(NamedTuple):
    launch: Launch
    own: tuple[Finding, ...] = ()
    """From our rules and the user's."""
    skipped: tuple[Skipped, ...] = ()
    verdict: str = ""
    own_markers: tuple[Marker, ...] = ()
    """From scripts, which may mark a line without a message."""
    failures: tuple[Finding, ...] = ()
    """Those of our own findings that say that a rule raised."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.launch.findings + self.own

    @property
    def markers(self) -> tuple[Marker, ...]:
        of_findings = (mark for found in self.own for mark in found.markers)
        return tuple(dict.fromkeys([*self.launch.markers, *self.own_markers, *of_findings]))

    def outlook(self) -> Outlook:
        stored = self.launch.grades()
        estimate = _highest([grade.global_estimate for grade in stored])
        graded: list[Grade | Finding] = [*stored, *self.own]
        return Outlook(
            _highest([found.global_estimate for found in self.own]) if estimate is None else estimate,
            _highest([found.likely_gain_pct for found in self.own]),
            max([each.severity for each in graded if each.rule not in CAPTURE_RULES], default=Severity.INFO),
        )

    def problems(self) -> list[Problem]:
        """The findings joined by cause, the most promising first."""
        unclaimed = list(self.launch.findings)
        joined = []
        for finding in self.own:
            twins = [stored for key in finding.same_as for stored in unclaimed if _is_named(stored, key)]
            unclaimed = [stored for stored in unclaimed if stored not in twins]
            joined.append(Problem(finding, tuple(dict.fromkeys(twins))))
        return sorted([*joined, *map(Problem, unclaimed)], key=lambda problem: rank(problem.lead, problem.estimate))


def rank(finding: Finding, estimate: Finding) -> tuple[bool, float, float, int]:
    """Sorts by likely gain, then by estimate: ncu's is high for most kernels, healthy ones included."""
    return (
        finding.rule in CAPTURE_RULES,
        -(finding.likely_gain_pct or 0),
        -(estimate.global_estimate or 0),
        -finding.severity,
    )


def _highest(percentages: Iterable[float | None]) -> float | None:
    return max([percentage for percentage in percentages if percentage is not None], default=None)


def _is_named(stored: Finding, key: str) -> bool:
    rule, _, title = key.partition(":")
    return stored.rule == rule and title in stored.title
