"""One name for each kernel of a run, though a report writes `k<(int)0>` and its export `k<0>`."""

import re

_CAST_OF_CONSTANT = re.compile(r"(?<=[<, ])\((?:<unnamed>|[\w: ])+\)(?=-?\d)")


def without_casts(name: str) -> str:
    """Return a demangled name with its template's constants as an export writes them."""
    return _CAST_OF_CONSTANT.sub("", name)


class Spellings:
    """The spelling in which each kernel was first seen."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}

    def usual(self, full_name: str) -> str:
        bare = without_casts(full_name)
        first = self._first.setdefault(bare, full_name)
        if bare in (first, full_name):
            return first
        return full_name  # `k<(int)0>` and `k<(long)0>` are two kernels.
