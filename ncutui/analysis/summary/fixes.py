"""The fixes that would save most of a report's time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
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
    saves_idle_time: bool = False


class _Saving(NamedTuple):
    ns: float
    row: LaunchRow


@dataclass(slots=True)
class _Share:
    """The part of a piece of advice that is about the chosen launches."""

    advice: Advice
    longest: LaunchRow
    kernel: str
    """The name of the first of them."""
    launches_ns: float = 0

    @property
    def base_ns(self) -> float:
        return self.advice.base_ns if self.advice.saves_idle_time else self.launches_ns

    @property
    def saved_ns(self) -> float:
        return self.advice.saved_ns * self.base_ns / self.advice.base_ns


def best_fixes(kernels: Sequence[KernelRow], count: int = 3) -> list[Fix]:
    """Return the fixes that would save most time: one a kernel, as a kernel's findings overlap.

    A fix to idle time says nothing of the kernels, so one of those comes on top of `count`.
    """
    fixes = [fix for fix in map(_best_fix, kernels) if fix and fix.likely_gain_pct >= WORTH_FIXING_PCT]
    fixes += _advised_fixes(kernels)
    fixes.sort(key=lambda fix: fix.saved_ns, reverse=True)
    has_idle_fix = any(fix.saves_idle_time for fix in fixes[:count])
    return fixes[: count + has_idle_fix]


def _advised_fixes(kernels: Sequence[KernelRow]) -> Iterator[Fix]:
    """Yield a fix for each title and place. Of a run that is partly filtered out, only the rest counts."""
    alike: defaultdict[tuple[str, str], list[_Share]] = defaultdict(list)
    for share in _shares(kernels):
        alike[share.advice.fix].append(share)
    for (title, place), shares in alike.items():
        saved_ns = sum([share.saved_ns for share in shares])
        base_ns = sum([share.base_ns for share in shares])
        best = max(shares, key=lambda share: (share.advice.saved_ns, -share.longest.id))
        where = place or _stand_in_for_place(best, others=len(shares) - 1)
        yield Fix(where, title, saved_ns, 100 * saved_ns / base_ns, best.longest, best.advice.saves_idle_time)


def _shares(kernels: Sequence[KernelRow]) -> Iterable[_Share]:
    shares: dict[int, _Share] = {}
    for kernel in kernels:
        for row in kernel.rows:
            for advice in row.advice:
                if id(advice) not in shares:
                    shares[id(advice)] = _Share(advice, row, kernel.kernel)
                share = shares[id(advice)]
                duration = row.duration_ns or 0
                share.launches_ns += duration
                if duration > (share.longest.duration_ns or 0):
                    share.longest = row
    return shares.values()


def _stand_in_for_place(best: _Share, others: int) -> str:
    """Return the launches where a fix saves most, and how often it recurs."""
    launches = best.advice.finding.launches
    if best.advice.saves_idle_time:
        return f"before {span_of(launches)}"
    where = span_of(launches) if len(launches) > 1 else best.kernel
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
