"""The forms of a kernel's name that a file leaves out."""

import re
from functools import lru_cache

from ..model.text import inert
from .demangling import Demangler

_SYMBOL = re.compile(r"_Z[!-~]{1,65536}")
_BEFORE_ARGUMENTS = re.compile(r"\b(\w+)(?:\[[^][]*\])?[<(]")
_DEMANGLER = Demangler()


def is_mangled(name: str) -> bool:
    """Return whether it is a C++ symbol. CUTLASS has some whose names are too long for PyTorch and for us to spell."""
    return bool(_SYMBOL.fullmatch(name))


@lru_cache(maxsize=4096)
def demangled(name: str) -> str:
    """Return the C++ name of a valid symbol, and any other name as it is. A very long one loses its parameters."""
    if not is_mangled(name):
        return name
    return inert(_DEMANGLER.name_of(name))


@lru_cache(maxsize=4096)
def function_name(full_name: str) -> str:
    """Return the name without namespaces, template arguments or parameters, as ncu's --kernel-name takes it."""
    # A kernel returns void, so the first name that is followed by a bracket is its own.
    function = _BEFORE_ARGUMENTS.search(full_name)
    return function[1] if function else full_name
