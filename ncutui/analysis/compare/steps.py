"""The versions of a kernel in order, each against the one before it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..summary.names import full_name_of
from ..summary.rows import KernelRow, LaunchRow, kernel_rows
from ..summary.summary import Summary
from .baselines import letter
from .pairing import pair_kernels
from .pairs import ChosenPairs, Pair, TimeChange, pair_of, with_lone_pair
from .timing import Timing, median_launch


class Step(NamedTuple):
    letter: str
    kernel: str
    """Its short name."""
    row: LaunchRow
    """The launch that stands for it."""
    times: TimeChange
    before: LaunchRow | None = None
    """The launch of the step before that does the same work. The first step has none."""
    time_ratio: float | None = 1
    """Its time per launch, as a fraction of the first step's."""
    before_kernel: str = ""
    """The short name of the step before."""


Trail = list[Step]

_Lineage = dict[int, KernelRow]
"""The versions of one kernel in order, by the place of each one's letter in the alphabet."""


def step_of(pair: Pair) -> Step:
    """Return a paired kernel as a step by itself."""
    before, after = pair.typical
    assert pair.before
    return Step(letter(1), pair.kernel, after, pair, before, before_kernel=pair.before.kernel)


def trail_through_launches(rows: Sequence[LaunchRow], names: Mapping[str, str], first_index: int) -> Trail:
    """Return the steps through some launches. Their letters start at this place in the alphabet."""
    return _trail({index: kernel_rows([row], names)[0] for index, row in enumerate(rows, first_index)})


def trail_through_kernels(run: Summary, typed_names: Sequence[str]) -> Trail:
    """Return the steps through some kernels of one run. Raises InputError unless each name finds just one."""
    chosen_names = {kernel.full_name: kernel.kernel for kernel in run.kernels}
    kernels = [run.kernels_by_name[full_name_of(typed, chosen_names, "the profile")] for typed in typed_names]
    return _trail(dict(enumerate(kernels)))


def trails_through(runs: Sequence[Summary], chosen: ChosenPairs) -> list[Trail]:
    """Return each kernel's steps through the runs, those that won or lost most time first.

    A kernel that is missing from a run goes on from the last run that had it. Under a filter, a kernel stays if it is
    chosen in any run: a fix may change the very name or figure that it was chosen by.
    """
    trails = []
    for lineage in _lineages(runs, chosen):
        selected = {index: runs[index].kernels_by_name.get(kernel.full_name) for index, kernel in lineage.items()}
        if any(selected.values()):
            trails.append(_trail({index: selected[index] or kernel for index, kernel in lineage.items()}))
    return sorted(trails, key=_impact, reverse=True)


def _lineages(runs: Sequence[Summary], chosen: ChosenPairs) -> list[_Lineage]:
    lineages: list[_Lineage] = []
    for index, run in enumerate(runs):
        unlinked = {kernel.full_name: kernel for kernel in run.all_kernels}
        for earlier in reversed(range(index)):
            ending_there = {each[earlier].full_name: each for each in lineages if max(each) == earlier}
            if not ending_there or not unlinked:
                continue
            pairs = with_lone_pair(runs[earlier], run, chosen)
            for name, partner in pair_kernels(runs[earlier].all_kernels, run.all_kernels, pairs).items():
                if name in unlinked and partner.full_name in ending_there:
                    ending_there.pop(partner.full_name)[index] = unlinked.pop(name)
        lineages += [{index: kernel} for kernel in unlinked.values()]
    return lineages


def _trail(lineage: _Lineage) -> Trail:
    first_index, first = next(iter(lineage.items()))
    times = TimeChange(Timing(), pair_of(first, first).new)  # With its shapes weighed as the later steps' are.
    trail = [Step(letter(first_index), first.kernel, median_launch(first.rows), times)]
    for earlier, index in pairwise(lineage):
        pair = pair_of(lineage[earlier], lineage[index])
        if _shapes(lineage[index]) == _shapes(first):  # The steps between may have weighed their shapes otherwise.
            time_ratio = _time_ratio(trail[0], pair_of(first, lineage[index]))
        else:
            time_ratio = _time_ratio(trail[-1], pair)
        trail.append(step_of(pair)._replace(letter=letter(index), time_ratio=time_ratio))
    return trail


def _shapes(kernel: KernelRow) -> set[object]:
    return {(row.grid, row.block) for row in kernel.rows}


def _time_ratio(previous: Step, times: TimeChange) -> float | None:
    """Return the product of the changes so far, as each compares only the shapes that both its sides have."""
    if previous.time_ratio is None or times.change_pct is None:
        return None
    return previous.time_ratio * (1 + times.change_pct / 100)


def _impact(trail: Trail) -> float:
    """Return the time won or lost along a trail. A kernel of one run comes after all that have a change."""
    if len(trail) == 1:
        return -1
    return sum(step.times.impact for step in trail[1:])
