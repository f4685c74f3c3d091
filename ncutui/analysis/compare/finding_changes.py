"""The problems that a change has mended, and those that it has brought."""

from typing import NamedTuple

from ...model import Finding, Kind, Severity
from ..engine.assessment import Assessment, Problem
from ..summary.advice import is_worth_fixing


class FindingChanges(NamedTuple):
    gone: list[Problem]
    new: list[Problem]


def finding_changes(before: Assessment, after: Assessment) -> FindingChanges:
    """Return the problems that went away and those that appeared, as far as both profiles could have shown them."""
    return FindingChanges(_only_in(before, after), _only_in(after, before))


def notable_finding_changes(before: Assessment, after: Assessment) -> FindingChanges:
    """Return those of them that are, or were, worth fixing."""
    gone, new = finding_changes(before, after)
    return FindingChanges(
        gone=[problem for problem in gone if is_worth_fixing(problem, before)],
        new=[problem for problem in new if is_worth_fixing(problem, after)],
    )


def _only_in(one: Assessment, other: Assessment) -> list[Problem]:
    # A problem that has merely become cheap, or has another title, is still there.
    in_other = {_identity(finding) for finding in other.findings}
    problems = [problem for problem in one.problems() if _is_to_do(problem)]
    absent = [problem for problem in problems if _identity(problem.lead) not in in_other]
    return [problem for problem in absent if _could_show(other, problem.lead)]


def _identity(finding: Finding) -> tuple[object, ...]:
    """Return what makes two findings the same problem: for ours its kind, and for others' their title."""
    if finding.origin == "ncutui" and finding.kind is not Kind.OTHER:
        return (finding.kind,)
    return finding.rule, finding.title


def _is_to_do(problem: Problem) -> bool:
    return problem.lead.severity >= Severity.OPTIMIZATION and not (problem.is_minor or problem.is_capture_note)


def _could_show(assessment: Assessment, finding: Finding) -> bool:
    """Return whether a profile has the metrics, or the stored findings, that would show this one."""
    launch = assessment.launch
    if finding.origin != "report":
        return all(skipped.rule != finding.rule for skipped in assessment.skipped)
    if not launch.findings:
        return False
    return not finding.section or any(section.id == finding.section for section in launch.sections)
