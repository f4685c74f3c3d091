"""Where in the user's program launches come from, in words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from ...model.call import Call, Frame
from .dispatch import Dispatch

_INSTANCE = re.compile(r"_\d+$")
_FOLDERS = re.compile(r".*[/\\]")


def place_of(launches: Sequence[Dispatch]) -> str:
    """Return the module or function that most of their time is spent in, or an empty string if none is known."""
    times: defaultdict[str, float] = defaultdict(float)
    for launch in launches:
        times[call_place(launch.call)] += launch.duration_ns or 0
    return max(times, key=times.__getitem__)


def call_place(call: Call | None) -> str:
    """Return a call's place, which is the same for every instance of a module: `Norm (model.py:18)`."""
    return _place(call.module, call.frame) if call else ""


def frame_place(frame: Frame | None) -> str:
    return _place("", frame)


def span_of(ids: Sequence[int]) -> str:
    """Return `#47–52`."""
    if len(ids) == 1:
        return f"#{ids[0]}"
    return f"#{ids[0]}–{ids[-1]}"


@lru_cache(maxsize=4096)
def _place(module: str, frame: Frame | None) -> str:
    kind_of_module = _INSTANCE.sub("", module)
    if not frame:
        return kind_of_module
    return f"{kind_of_module or frame.function} ({_FOLDERS.sub('', frame.file)}:{frame.line})"
