"""`ncutui diff --sass`: the instructions of each kernel beside those of its earlier version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..analysis.compare.sides import Sides
from ..analysis.compare.steps import Step
from ..errors import InputError
from ..render.compare.sass_diff import SASS_DIFF_KEYS, sass_diff_page, sass_diff_records
from ..render.documents import Record
from ..render.numbers import counted
from ..render.page import Block
from ..session import Inspector
from .messages import warn
from .options import Printing
from .output import emit


def print_sass_diff(steps: Sequence[Step], warnings: Sequence[str], inspector: Inspector, printing: Printing) -> None:
    """Print each step that has one before it. `--top` counts the changes of each."""
    if not any(step.before for step in steps):
        raise InputError("no kernel has an earlier version, so there is no SASS to compare")
    for warning in warnings:
        warn(warning)

    def page() -> Iterator[Block]:
        for step, sides in _aligned(steps, inspector):
            yield from sass_diff_page(step, sides, printing.top)

    def records() -> Iterator[Record]:
        for step, sides in _aligned(steps, inspector):
            yield from sass_diff_records(step, sides, printing.top)

    emit(replace(printing, top=None), SASS_DIFF_KEYS, records, page)


def _aligned(steps: Sequence[Step], inspector: Inspector) -> Iterator[tuple[Step, Sides]]:
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    for step in steps:
        if step.before is None:
            continue
        before = inspector.listing(step.before)
        after = inspector.listing(step.row)
        if before.has_sass and after.has_sass:
            yield step, Sides(before, after, by_line=False)
        else:
            lacking = after if before.has_sass else before
            left_out[lacking.problem].append(step.kernel)
    for problem, (first, *others) in left_out.items():
        subject = f"{first} and {counted(len(others), 'more kernel')} have" if others else f"{first} has"
        warn(f"{subject} no SASS to compare. {problem}".strip())
