"""The rows of `ncutui advise`. Their keys are public, so they may be added to but never changed."""

import json
import math
import textwrap
from typing import TYPE_CHECKING, TypedDict

from ...analysis.engine.assessment import Assessment
from ...analysis.kernel.arithmetic import share
from ...analysis.summary.advice import Remedy, remedies, telling_launch
from ...analysis.summary.rows import KernelRow
from ...analysis.summary.summary import Summary
from ...model import Kind
from ...model.finding import NOWHERE, Location
from ...session import Inspector
from ..links import linked_message
from ..text import shorten
from .overview import MORE_TO_COLLECT

if TYPE_CHECKING:
    from ...code.listing import Listing

_MOST_FIXES = 3
_MOST_CHARACTERS = 2400
"""Of one kernel's record as JSON. Whoever reads it pays for each."""
_LONGEST_MESSAGE = 400
_LONGEST_LINE = 160

_NO_COUNTERS = "There are no counters to judge by. To collect them: ncutui profile -k KERNEL -- PROGRAM"
_NOTHING_FOUND = "No rule found a fix that is worth making."


class FixRecord(TypedDict):
    title: str
    likely_gain_pct: float | None
    likely_gain_low_pct: float | None
    likely_gain_high_pct: float | None
    saved_ns: float | None
    message: str
    file: str | None
    line: int | None
    text: str | None


class AdviceRecord(TypedDict):
    report: str
    launch: int
    kernel: str
    launches: int
    duration_ns: float | None
    share_pct: float | None
    verdict: str | None
    floor_ns: float | None
    floor_reason: str | None
    fixes: list[FixRecord]
    note: str | None


ADVICE_KEYS = tuple(AdviceRecord.__annotations__)


def advice_record(summary: Summary, kernel: KernelRow, inspector: Inspector) -> AdviceRecord:
    """Return what matters about a kernel. Finding its fixes' lines takes about a second."""
    row = telling_launch(kernel)
    assessment = inspector.assessment(row)
    best = remedies(summary, kernel, assessment)[:_MOST_FIXES]
    listing = None
    if any(remedy.problem.is_located for remedy in best):
        listing = inspector.listing(row, assessment)

    record = AdviceRecord(
        report=row.report.name,
        launch=row.id,
        kernel=shorten(kernel.kernel, _LONGEST_LINE),
        launches=kernel.launches,
        duration_ns=_whole(kernel.duration_ns),
        share_pct=_tenths(share(kernel.duration_ns, summary.total_ns)),
        verdict=row.verdict or None,
        floor_ns=_whole(kernel.floor_ns),
        floor_reason=kernel.floor_reason or None,
        fixes=[_fix_record(remedy, listing) for remedy in best],
        note=_note(assessment, has_fixes=bool(best)),
    )
    while len(record["fixes"]) > 1 and len(json.dumps(record)) > _MOST_CHARACTERS:
        record["fixes"].pop()
    return record


def _fix_record(remedy: Remedy, listing: "Listing | None") -> FixRecord:
    problem = remedy.problem
    lead = problem.lead
    location = NOWHERE
    text = ""
    if remedy.frame:
        location = Location(remedy.frame.file, remedy.frame.line)
    elif listing and problem.is_located:
        from ...analysis.engine.blame import blamed_location  # It needs numpy, which came with the listing.

        location = blamed_location(listing, problem)
        index = listing.find_line(location.file or "", location.line)
        if index is not None:
            text = listing.lines[index].text or ""
    return FixRecord(
        title=shorten(lead.title or lead.rule, _LONGEST_LINE),
        likely_gain_pct=_tenths(lead.likely_gain_pct),
        likely_gain_low_pct=_tenths(lead.likely_gain_low_pct),
        likely_gain_high_pct=_tenths(lead.likely_gain_high_pct),
        saved_ns=_whole(remedy.saved_ns),
        message=_in_brief(lead.message),
        file=location.file,
        line=location.line,
        text=shorten(text.strip(), _LONGEST_LINE) or None,
    )


def _note(assessment: Assessment, *, has_fixes: bool) -> str | None:
    """Return what the list of fixes leaves unsaid: why it is empty, or that it may be short."""
    for finding in assessment.own:
        if finding.kind is Kind.FLOOR:
            return _in_brief(f"{finding.title}. {finding.message}")
    if assessment.library and not has_fixes:
        return f"The code is a library's ({assessment.library}), and no rule found a fix for the call."
    if not assessment.is_modelled and not has_fixes:
        return _NO_COUNTERS
    if assessment.skipped:
        return MORE_TO_COLLECT.plain
    return None if has_fixes else _NOTHING_FOUND


def _in_brief(message: str) -> str:
    return textwrap.shorten(linked_message(message).text.plain, _LONGEST_MESSAGE, placeholder=" …")


def _tenths(value: float | None) -> float | None:
    return round(value, 1) if value is not None and math.isfinite(value) else None


def _whole(value: float | None) -> float | None:
    return round(value) if value is not None and math.isfinite(value) else None
