"""Which kernel of one run is which kernel of another, and which of its launch shapes is which."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import TypeVar

from ..summary.names import split_name
from ..summary.rows import KernelRow, LaunchRow

Item = TypeVar("Item")
Rows = list[LaunchRow]

_CONSTANT = re.compile(r"\d+|\b(?:true|false)\b")
_shape = attrgetter("grid", "block")


def pair_kernels(
    before: Sequence[KernelRow], after: Sequence[KernelRow], chosen: Mapping[str, str]
) -> dict[str, KernelRow]:
    """The kernel before, by the full name of each kernel after that has one."""
    old = {kernel.full_name: kernel for kernel in before}
    new = {kernel.full_name: kernel for kernel in after}
    paired = {name: old[name] for name in new if name in old}
    paired |= {name: old[was] for name, was in chosen.items() if name in new and was in old}
    taken = {kernel.full_name for kernel in paired.values()}
    gone = [kernel for kernel in before if kernel.full_name not in new and kernel.full_name not in taken]
    come = [kernel for kernel in after if kernel.full_name not in paired]
    if not gone or not come:
        return paired

    # In a family such as elementwise_kernel<Functor>, another type is another kernel. Another constant is tuning.
    families = Counter(map(_base, before)) | Counter(map(_base, after))
    likenesses: list[Callable[[KernelRow], Hashable]] = [
        lambda kernel: (_base(kernel), _template(kernel)),
        lambda kernel: (_base(kernel), _CONSTANT.sub("", _template(kernel)) if families[_base(kernel)] > 1 else ""),
        lambda kernel: (_base(kernel), _CONSTANT.sub("", _template(kernel)), frozenset(map(_shape, kernel.rows))),
    ]
    for likeness in likenesses:
        for was, kernel in _unique_matches(gone, come, likeness):
            paired[kernel.full_name] = was
            taken.add(was.full_name)
        gone = [kernel for kernel in gone if kernel.full_name not in taken]
        come = [kernel for kernel in come if kernel.full_name not in paired]
    return paired


def same_signature(before: KernelRow, after: KernelRow) -> bool:
    """Whether names differ at most in spelling: an export writes `k<1>` for `k<(int)1>`, and may omit parameters."""
    parameters = {split_name(kernel.full_name).arguments.replace(" ", "") for kernel in (before, after)} - {""}
    return (_base(before), _template(before)) == (_base(after), _template(after)) and len(parameters) < 2


def pair_shapes(before: Sequence[LaunchRow], after: Sequence[LaunchRow]) -> list[tuple[Rows, Rows]]:
    """The launches that do the same work. One side is empty for a shape that only the other run has."""
    old, new = _grouped(before, _shape), _grouped(after, _shape)
    if old.keys() != new.keys() and _scaled_alike(list(old.values()), list(new.values())):
        return list(zip(old.values(), new.values(), strict=True))
    same = [(old[shape], rows) for shape, rows in new.items() if shape in old]
    gone = [rows for shape, rows in old.items() if shape not in new]
    come = [rows for shape, rows in new.items() if shape not in old]
    if len(gone) == len(come):
        return [*same, *zip(gone, come, strict=True)]
    if gone and come:  # Such as many grids that became one persistent grid.
        return [
            *same,
            ([row for row in before if _shape(row) not in new], [row for row in after if _shape(row) not in old]),
        ]
    return [*same, *((rows, []) for rows in gone), *(([], rows) for rows in come)]


def _scaled_alike(old: Sequence[Rows], new: Sequence[Rows]) -> bool:
    """Whether every grid changed by one factor. Halving grids of 512 and 1024 blocks must not pair 512 with 512."""
    sizes = [[math.prod(rows[0].grid or (0,)) for rows in side] for side in (old, new)]
    if [*map(len, old)] != [*map(len, new)] or not all(sizes[0]):
        return False
    return len({Fraction(now, was) for was, now in zip(*sizes, strict=True)}) == 1


def _unique_matches(
    gone: Sequence[KernelRow], come: Sequence[KernelRow], likeness: Callable[[KernelRow], Hashable]
) -> Iterator[tuple[KernelRow, KernelRow]]:
    old = _grouped(gone, likeness)
    for key, kernels in _grouped(come, likeness).items():
        if len(kernels) == len(old.get(key, ())) == 1:
            yield old[key][0], kernels[0]


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups: defaultdict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _base(kernel: KernelRow) -> str:
    return split_name(kernel.full_name).base


def _template(kernel: KernelRow) -> str:
    return split_name(kernel.full_name).template.replace(" ", "")
