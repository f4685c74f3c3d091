"""The fixes that would save most of a report's time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..engine.sequence_rules import Advice
from ..rule import WORTH_FIXING_PCT
from ..sequence.places import span_of
from .rows import KernelRow, LaunchRow


class Fix(NamedTuple):
    """One finding across a kernel's launches, or one piece of advice wherever it recurs."""

    kernel: str
    """For advice, the place in the program."""
    title: str
    saved_ns: float
    likely_gain_pct: float
    best: LaunchRow
    """The launch where it saves most."""


class _Saving(NamedTuple):
    ns: float
    row: LaunchRow


class _Share(NamedTuple):
    """One launch's part in a piece of advice."""

    base_ns: float
    advice: Advice
    row: LaunchRow
    kernel: str

    @property
    def saved_ns(self) -> float:
        return self.advice.saved_ns * self.base_ns / self.advice.base_ns


def best_fixes(kernels: Sequence[KernelRow], count: int = 3) -> list[Fix]:
    """Return the fixes that would save most time: one a kernel, as a kernel's findings overlap."""
    fixes = [fix for fix in map(_best_fix, kernels) if fix and fix.likely_gain_pct >= WORTH_FIXING_PCT]
    fixes += _advised_fixes(kernels)
    fixes.sort(key=lambda fix: fix.saved_ns, reverse=True)
    return fixes[:count]


def _advised_fixes(kernels: Sequence[KernelRow]) -> Iterator[Fix]:
    """Yield a fix for each title and place. Of a run that is partly filtered out, only the rest counts."""
    shares: defaultdict[tuple[str, str], list[_Share]] = defaultdict(list)
    for kernel in kernels:
        for row in kernel.rows:
            for advice in row.advice:
                base_ns = advice.base_ns if advice.saves_idle_time else row.duration_ns or 0
                shares[advice.finding.title, advice.place].append(_Share(base_ns, advice, row, kernel.kernel))
    for (title, place), found in shares.items():
        saved_ns = sum([share.saved_ns for share in found])
        base_ns = sum([share.base_ns for share in found])
        best = max(found, key=lambda share: (share.advice.saved_ns, share.base_ns))
        yield Fix(place or _stand_in_for_place(best, found), title, saved_ns, 100 * saved_ns / base_ns, best.row)


def _stand_in_for_place(best: _Share, found: Sequence[_Share]) -> str:
    """Return the launches where a fix saves most, and how often it recurs."""
    launches = best.advice.finding.launches
    where = span_of(launches) if len(launches) > 1 else best.kernel
    others = len({id(share.advice) for share in found}) - 1
    return f"{where} and {others:,} more" if others else where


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
