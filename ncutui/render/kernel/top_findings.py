"""The few findings, of any launch, that would save most time."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

from ...analysis.engine.assessment import Problem
from ...analysis.summary.advised import said_once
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
    for row in said_once(summary.rows):
        candidates += islice(findings(summary.selecting([row]), inspector), count)
    return heapq.nlargest(count, candidates, key=_saved_ns)


def top_findings_page(summary: Summary, inspector: Inspector, count: int) -> Iterator[Block]:
    """Yield the problems whose fixes save most, under one title for each launch."""
    assessments = [inspector.assessment(row) for row in said_once(summary.rows)]
    candidates = []
    for index, assessment in enumerate(assessments):
        for problem in assessment.problems()[:count]:
            candidates.append((assessment.saved_ns(problem.lead) or 0, index, problem))

    by_launch: defaultdict[int, list[Problem]] = defaultdict(list)
    for _, index, problem in heapq.nlargest(count, candidates, key=itemgetter(0)):
        by_launch[index].append(problem)

    for index, problems in by_launch.items():
        row, assessment = summary.rows[index], assessments[index]
        listing = None
        if any(problem.is_located for problem in problems):
            listing = inspector.listing(row, assessment)
        yield Heading(launch_title(summary, row), 1)
        yield from problems_page(assessment.launch, problems, listing, library=assessment.library)


def _saved_ns(record: Record) -> float:
    saved = record["saved_ns"]
    return saved if isinstance(saved, float) else 0
