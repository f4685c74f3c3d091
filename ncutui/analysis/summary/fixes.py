"""The fixes that would save most of a report's time."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..rule import WORTH_FIXING_PCT
from .rows import KernelRow, LaunchRow


class Fix(NamedTuple):
    """One finding across a kernel's launches."""

    kernel: str
    title: str
    saved_ns: float
    likely_gain_pct: float
    best: LaunchRow
    """The launch where it saves most."""


class _Saving(NamedTuple):
    ns: float
    row: LaunchRow


def best_fixes(kernels: Iterable[KernelRow], count: int = 3) -> list[Fix]:
    """Return the fixes that would save most time: one a kernel, as a kernel's findings overlap."""
    fixes = [fix for fix in map(_best_fix, kernels) if fix and fix.likely_gain_pct >= WORTH_FIXING_PCT]
    fixes.sort(key=lambda fix: fix.saved_ns, reverse=True)
    return fixes[:count]


def _best_fix(kernel: KernelRow) -> Fix | None:
    savings: defaultdict[str, list[_Saving]] = defaultdict(list)
    for row in kernel.rows:
        for title, gain_pct in row.gains:
            savings[title].append(_Saving((row.duration_ns or 0) * gain_pct / 100, row))
    if not savings or not kernel.duration_ns:
        return None
    totals = {title: sum([saving.ns for saving in found]) for title, found in savings.items()}
    title = max(totals, key=totals.__getitem__)
    best = max(savings[title], key=lambda saving: saving.ns)
    return Fix(kernel.kernel, title, totals[title], 100 * totals[title] / kernel.duration_ns, best.row)
