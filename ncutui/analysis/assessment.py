"""Everything that is said about one launch: ncu's findings, ours, and the two numbers that sum them up."""

from collections.abc import Iterable
from typing import NamedTuple

from ..model import Finding, Launch, Marker, Severity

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


class Assessment(NamedTuple):
    launch: Launch
    own: tuple[Finding, ...] = ()
    """From our rules and the user's."""
    skipped: tuple[Skipped, ...] = ()
    verdict: str = ""
    own_markers: tuple[Marker, ...] = ()
    """From scripts, which may mark a line without a message."""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.launch.findings + self.own

    @property
    def markers(self) -> tuple[Marker, ...]:
        of_findings = (mark for found in self.own for mark in found.markers)
        return tuple(dict.fromkeys([*self.launch.markers, *self.own_markers, *of_findings]))

    @property
    def speedup_pct(self) -> float | None:
        """The highest global estimate that ncu stored, or failing that, of ours. Estimates overlap and never add up."""
        stored = _highest(map(global_estimate, self.launch.findings))
        return _highest(map(global_estimate, self.own)) if stored is None else stored

    @property
    def likely_gain_pct(self) -> float | None:
        return _highest(finding.likely_gain_pct for finding in self.own)

    @property
    def severity(self) -> Severity:
        return max(
            [found.severity for found in self.findings if found.rule not in CAPTURE_RULES], default=Severity.INFO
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


def global_estimate(finding: Finding) -> float | None:
    """The finding's estimate, if it may be ranked and filtered on."""
    return finding.speedup_pct if finding.speedup_scope == "global" and not finding.is_headroom else None


def rank(finding: Finding, estimate: Finding) -> tuple[bool, float, float, int]:
    """Sorts by likely gain, then by estimate: ncu's is high for most kernels, healthy ones included."""
    return (
        finding.rule in CAPTURE_RULES,
        -(finding.likely_gain_pct or 0),
        -(global_estimate(estimate) or 0),
        -finding.severity,
    )


def _highest(percentages: Iterable[float | None]) -> float | None:
    return max([percentage for percentage in percentages if percentage is not None], default=None)


def _is_named(stored: Finding, key: str) -> bool:
    rule, _, title = key.partition(":")
    return stored.rule == rule and title in stored.title
