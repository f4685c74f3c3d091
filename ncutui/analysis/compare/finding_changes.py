"""The problems that a change has mended, and those that it has brought."""

from typing import NamedTuple

from ...model import Finding, Severity
from ..engine.assessment import Assessment, Problem


class FindingChanges(NamedTuple):
    gone: list[Problem]
    new: list[Problem]


def finding_changes(before: Assessment, after: Assessment) -> FindingChanges:
    """Return the problems that went away and those that appeared, as far as both profiles could have shown them."""
    return FindingChanges(_only_in(before, after), _only_in(after, before))


def _only_in(one: Assessment, other: Assessment) -> list[Problem]:
    in_other = {(finding.rule, finding.title) for finding in other.findings if _is_to_do(finding)}
    problems = [problem for problem in one.problems() if _is_to_do(problem.lead) and not problem.is_capture_note]
    absent = [problem for problem in problems if (problem.lead.rule, problem.lead.title) not in in_other]
    return [problem for problem in absent if _could_show(other, problem.lead)]


def _is_to_do(finding: Finding) -> bool:
    return finding.severity >= Severity.OPTIMIZATION


def _could_show(assessment: Assessment, finding: Finding) -> bool:
    """Return whether a profile has the metrics, or the stored findings, that would show this one."""
    launch = assessment.launch
    if finding.origin != "report":
        return all(skipped.rule != finding.rule for skipped in assessment.skipped)
    if not launch.findings:
        return False
    return not finding.section or any(section.id == finding.section for section in launch.sections)
