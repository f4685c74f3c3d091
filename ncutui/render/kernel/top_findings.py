"""The few findings, of any launch, that would save most time."""

import heapq
from collections.abc import Iterator
from itertools import islice

from ...analysis.summary.summary import Summary
from ...session import Inspector
from ..documents import Record
from ..labels import launch_title
from ..page import Block, Heading
from ..records import findings
from .findings import problems_page


def top_records(summary: Summary, inspector: Inspector, count: int) -> list[Record]:
    """Return the records of the findings that save most."""
    candidates: list[Record] = []
    for row in summary.rows:
        candidates += islice(findings(summary.selecting([row]), inspector), count)
    return heapq.nlargest(count, candidates, key=_saved_ns)


def top_findings_page(summary: Summary, inspector: Inspector, count: int) -> Iterator[Block]:
    """Yield the problems whose fixes save most, each under its launch's title."""
    candidates = []
    for row in summary.rows:
        assessment = inspector.assessment(row)
        for problem in assessment.problems()[:count]:
            candidates.append((assessment.saved_ns(problem.lead) or 0, row, assessment, problem))

    for _, row, assessment, problem in heapq.nlargest(count, candidates, key=lambda candidate: candidate[0]):
        listing = inspector.listing(row, assessment) if problem.is_located else None
        yield Heading(launch_title(summary, row), 1)
        yield from problems_page(assessment.launch, [problem], listing)


def _saved_ns(record: Record) -> float:
    saved = record["saved_ns"]
    return saved if isinstance(saved, float) else 0
