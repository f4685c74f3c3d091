"""The forms of a kernel's name that a file leaves out."""

import re
from functools import lru_cache

from cpp_demangle import demangle  # type: ignore[import-not-found]

from ..model.text import inert

_BEFORE_ARGUMENTS = re.compile(r"\b(\w+)(?:\[[^][]*\])?[<(]")


@lru_cache(maxsize=4096)
def demangled(name: str) -> str:
    """The name itself, unless it is a valid C++ symbol."""
    try:
        return inert(demangle(name)) if name.startswith("_Z") else name
    except ValueError:
        return name


@lru_cache(maxsize=4096)
def function_name(full_name: str) -> str:
    """Without namespaces, template arguments or parameters, as ncu's --kernel-name takes it."""
    # A kernel returns void, so the first name that is followed by a bracket is its own.
    function = _BEFORE_ARGUMENTS.search(full_name)
    return function[1] if function else full_name
