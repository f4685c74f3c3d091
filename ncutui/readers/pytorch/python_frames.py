"""The Python functions and modules that `with_stack` records, as in `model.py(18): forward`."""

import re
from functools import lru_cache

from ...model import Frame
from ...model.text import inert

_MODULE_PREFIX = "nn.Module: "
_FUNCTION = re.compile(r"(.+)\((\d{1,9})\): (.+)")
# PyTorch, the code that it generates, and the standard library's wrappers, through which every call passes.
_NOT_THE_USERS = re.compile(
    r"^<(?!ipython|stdin)|(^|-packages/)(torch|triton)/|torchinductor_"
    r"|(^|/python[\d.]+/)(contextlib|functools|threading|typing|runpy|queue|selectors|enum|inspect)\.py"
    r"|(^|/python[\d.]+/)(multiprocessing|logging|concurrent|importlib|collections)/"
)


def is_worth_keeping(name: str) -> bool:
    """Return whether an event is a module's call or a function of the user's."""
    # The name of a built-in holds an address, so these would flood the cache.
    return not name.startswith("<built-in") and (name.startswith(_MODULE_PREFIX) or users_frame(name) is not None)


def module_name(name: str) -> str:
    """Return the module that an event is a call of, or an empty string."""
    return inert(name.removeprefix(_MODULE_PREFIX)) if name.startswith(_MODULE_PREFIX) else ""


@lru_cache(maxsize=1 << 14)
def users_frame(name: str) -> Frame | None:
    """Return the function, unless it is part of PyTorch or Python."""
    function = _FUNCTION.fullmatch(name)
    if not function or _NOT_THE_USERS.search(function[1].replace("\\", "/")):
        return None
    return Frame("python", inert(function[3]), "", inert(function[1]), int(function[2]))


def users_frames(stack: str) -> tuple[Frame, ...]:
    """Return the user's part of the stack that PyTorch 1.x stores with an operator, innermost first."""
    return tuple(filter(None, map(users_frame, stack.split(";"))))
