"""What a sequence rule is written with. It sees a whole `Program`, and advises on calls and not on a kernel's code."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ...model import Kind
from .dispatch import Dispatch
from .program import Program


class Saving(NamedTuple):
    """The time that a fix is likely to save, in nanoseconds, and its range."""

    likely: float
    low: float
    high: float


class Proposal(NamedTuple):
    """One fix, for the launches that it would change."""

    title: str
    message: str
    launches: Sequence[Dispatch]
    saving: Saving
    reason: str
    """What the saving rests on."""
    elapsed_ns: float | None = None
    """For a fix that removes idle time, and shortens no launch: the time by the clock that it is a part of."""
    place: str = ""
    """Where in the program to make it, if not where its launches are from."""


Check = Callable[[Program], Iterable[Proposal]]


class SequenceRule(NamedTuple):
    name: str
    check: Check
    kind: Kind
    after: tuple[str, ...]


def sequence_rule(name: str, kind: Kind, *, after: Sequence[str] = ()) -> Callable[[Check], SequenceRule]:
    """Make a rule of a function that yields proposals. It gets the launches that the rules it is `after` have left."""
    return lambda check: SequenceRule(name, check, kind, tuple(after))
