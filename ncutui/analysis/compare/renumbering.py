"""Kernels that a compiler numbers in the order in which it makes them, so that one more renames all that follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ..summary.names import split_name
from ..summary.rows import KernelRow, grid_and_block

# In a name that a person chose, such as gemm_128, the number means something.
_NUMBERED = (
    # TorchInductor. Older Tritons add which arguments are aligned, as in _0d1d2de.
    re.compile(r"(?P<stem>triton(?:_[a-z]{3}(?:_fused\w*?)?)?)_(?P<number>\d{1,9})(?:_0[cde]{0,2}1[\dcde]*)?"),
    # XLA, which leaves the first of a name without a number.
    re.compile(r"(?P<stem>(?:\w+_)?fusion(?:_dot)?|wrapped_[a-z_]*[a-z])(?:[._](?P<number>\d{1,9})(?:_0)?)?"),
    re.compile(r"(?P<stem>nvfuser_[a-z_]+)_f(?P<number>\d{1,9})_c\d+_r\d+_(?P<part>g\d+)"),
)


def pair_renumbered(before: Sequence[KernelRow], after: Sequence[KernelRow]) -> dict[str, KernelRow]:
    """Return the kernel before, by the full name of each numbered kernel after whose number cannot be trusted."""
    old_families = _families(before)
    partners: dict[str, KernelRow] = {}
    for stem, new in _families(after).items():
        old = old_families.get(stem, [])
        if not _kept_numbers(old, new):
            partners |= {now.full_name: was for was, now in _aligned(old, new)}
    return partners


def _families(kernels: Sequence[KernelRow]) -> dict[str, list[KernelRow]]:
    """Return the numbered kernels by the rest of their name, each family in the order of its numbers."""
    numbered = [(*found, kernel) for kernel in kernels if (found := _number_and_stem(kernel))]
    families: defaultdict[str, list[KernelRow]] = defaultdict(list)
    for _, stem, kernel in sorted(numbered, key=lambda each: each[0]):
        families[stem].append(kernel)
    return families


def _number_and_stem(kernel: KernelRow) -> tuple[int, str] | None:
    """Return a compiler's number for the kernel and the rest of its name, if it has such a name."""
    name = split_name(kernel.full_name).base
    for pattern in _NUMBERED:
        if match := pattern.fullmatch(name):
            return int(match["number"] or -1), match["stem"] + match.groupdict().get("part", "")
    return None


def _kept_numbers(old: Sequence[KernelRow], new: Sequence[KernelRow]) -> bool:
    """Return whether the names are the same, or some only came or only went while the others kept their shapes."""
    old_shapes = {kernel.full_name: _shapes(kernel) for kernel in old}
    new_shapes = {kernel.full_name: _shapes(kernel) for kernel in new}
    if old_shapes.keys() == new_shapes.keys():
        return True
    return old_shapes.items() <= new_shapes.items() or new_shapes.items() <= old_shapes.items()


def _aligned(old: Sequence[KernelRow], new: Sequence[KernelRow]) -> Iterator[tuple[KernelRow, KernelRow]]:
    """Yield pairs in order: kernels of the same shapes, and between those, stretches of the same length."""
    matcher = SequenceMatcher(None, list(map(_shapes, old)), list(map(_shapes, new)), autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end - old_start == new_end - new_start:
            yield from zip(old[old_start:old_end], new[new_start:new_end], strict=True)


def _shapes(kernel: KernelRow) -> frozenset[object]:
    return frozenset(map(grid_and_block, kernel.rows))
