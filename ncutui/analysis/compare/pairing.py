"""Which kernel of one run is which kernel of another, and which of its launch shapes is which."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from ..summary.names import split_name
from ..summary.rows import KernelRow, LaunchRow, grid_and_block
from ..summary.spellings import without_casts
from .renumbering import pair_renumbered

Item = TypeVar("Item")
Rows = list[LaunchRow]
Likeness = Callable[[KernelRow], Hashable]
"""Gives the same value for kernels that are alike."""

_CONSTANT = re.compile(r"\d+|\b(?:true|false)\b")


def pair_kernels(
    before: Sequence[KernelRow], after: Sequence[KernelRow], chosen: Mapping[str, str]
) -> dict[str, KernelRow]:
    """Return the kernel before, by the full name of each kernel after that has one."""
    old = {kernel.full_name: kernel for kernel in before}
    new = {kernel.full_name: kernel for kernel in after}
    partners = pair_renumbered(before, after)
    renumbered = {kernel.full_name for kernel in partners.values()}
    partners |= {name: old[name] for name in new if name in old and name not in partners and name not in renumbered}
    for new_name, old_name in chosen.items():
        if new_name in new and old_name in old:
            partners[new_name] = old[old_name]

    for likeness in _likenesses(before, after):
        taken = {kernel.full_name for kernel in partners.values()}
        removed = [kernel for name, kernel in old.items() if name not in new and name not in taken]
        added = [kernel for name, kernel in new.items() if name not in partners]
        if not removed or not added:
            break
        partners |= _unique_matches(removed, added, likeness)
    return partners


def same_signature(before: KernelRow, after: KernelRow) -> bool:
    """Return whether two names differ at most in spelling.

    An export writes `k<1>` for `k<(int)1>`, and may omit the parameters.
    """
    if _base(before) != _base(after) or _template(before) != _template(after):
        return False
    old_parameters = _parameters(before)
    new_parameters = _parameters(after)
    return not old_parameters or not new_parameters or old_parameters == new_parameters


def pair_shapes(before: Sequence[LaunchRow], after: Sequence[LaunchRow]) -> list[tuple[Rows, Rows]]:
    """Return the launches that do the same work. One side is empty for a shape that only the other run has."""
    old = _grouped(before, grid_and_block)
    new = _grouped(after, grid_and_block)
    if old.keys() != new.keys() and _scaled_alike(list(old.values()), list(new.values())):
        return list(zip(old.values(), new.values(), strict=True))

    pairs = [(old[shape], rows) for shape, rows in new.items() if shape in old]
    removed = [rows for shape, rows in old.items() if shape not in new]
    added = [rows for shape, rows in new.items() if shape not in old]
    if len(removed) == len(added):
        pairs += zip(removed, added, strict=True)
    elif removed and added:  # Such as many grids that became one persistent grid.
        all_removed = [row for row in before if grid_and_block(row) not in new]
        all_added = [row for row in after if grid_and_block(row) not in old]
        pairs.append((all_removed, all_added))
    else:
        pairs += [(rows, []) for rows in removed]
        pairs += [([], rows) for rows in added]
    return pairs


def _likenesses(before: Sequence[KernelRow], after: Sequence[KernelRow]) -> list[Likeness]:
    """Return the ways in which kernels of different names may be the same, in the order in which they are tried.

    In a family such as elementwise_kernel<Functor>, another type is another kernel. Another constant is tuning.
    """
    family_sizes = Counter(map(_base, before)) | Counter(map(_base, after))

    def but_for_parameters(kernel: KernelRow) -> Hashable:
        return _base(kernel), _template(kernel)

    def but_for_tuning(kernel: KernelRow) -> Hashable:
        if family_sizes[_base(kernel)] == 1:
            return _base(kernel), ""
        return _base(kernel), _template_types(kernel)

    def by_types_and_shapes(kernel: KernelRow) -> Hashable:
        return _base(kernel), _template_types(kernel), frozenset(map(grid_and_block, kernel.rows))

    return [but_for_parameters, but_for_tuning, by_types_and_shapes]


def _unique_matches(
    removed: Sequence[KernelRow], added: Sequence[KernelRow], likeness: Likeness
) -> dict[str, KernelRow]:
    """Return the removed kernel by the full name of the added one, where just one on each side is alike."""
    old = _grouped(removed, likeness)
    matches = {}
    for key, new_kernels in _grouped(added, likeness).items():
        old_kernels = old.get(key, [])
        if len(old_kernels) == 1 and len(new_kernels) == 1:
            matches[new_kernels[0].full_name] = old_kernels[0]
    return matches


def _scaled_alike(old: Sequence[Rows], new: Sequence[Rows]) -> bool:
    """Return whether every grid changed by one factor.

    Halving grids of 512 and 1024 blocks must not pair 512 with 512.
    """
    old_counts = [_launches_per_run(rows) for rows in old]
    new_counts = [_launches_per_run(rows) for rows in new]
    old_blocks = [_blocks(rows[0]) for rows in old]
    new_blocks = [_blocks(rows[0]) for rows in new]
    if old_counts != new_counts or 0 in old_blocks:
        return False
    factors = set(map(Fraction, new_blocks, old_blocks))
    return len(factors) == 1


def _launches_per_run(rows: Rows) -> Fraction:
    return Fraction(len(rows), len({row.report for row in rows}))


def _blocks(row: LaunchRow) -> int:
    """Return the size of a launch's grid, or 0 if that is unknown."""
    if not row.grid:
        return 0
    return math.prod(row.grid)


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups: defaultdict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _base(kernel: KernelRow) -> str:
    return split_name(kernel.full_name).base


def _template(kernel: KernelRow) -> str:
    return without_casts(split_name(kernel.full_name).template).replace(" ", "")


def _template_types(kernel: KernelRow) -> str:
    """Return a kernel's template arguments without their constants."""
    return _CONSTANT.sub("", _template(kernel))


def _parameters(kernel: KernelRow) -> str:
    return split_name(kernel.full_name).arguments.replace(" ", "")
