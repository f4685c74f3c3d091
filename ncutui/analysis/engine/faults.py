"""Puts an exception from a rule into one line."""

import traceback
from pathlib import Path

from ...model.text import inert
from .rule_thread import RuleStopped

_PACKAGE = str(Path(__file__).parents[2])


class NotLoaded(Exception):
    """A file of rules could not be loaded. Its text says where and why."""


def describe(error: BaseException) -> str:
    """Return `file:line: cause`, for the last place in the rule's own folder."""
    if isinstance(error, RuleStopped | NotLoaded):
        return str(error)
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename:
        return inert(f"{error.filename}:{error.lineno}: {kind}: {error.msg}")
    cause = f"{kind}: {error}".removesuffix(": ")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_PACKAGE)]
    if not frames:
        return inert(cause)
    folder = Path(frames[0].filename).parent
    last = [frame for frame in frames if Path(frame.filename).parent == folder][-1]
    return inert(f"{last.filename}:{last.lineno}: {cause}")
