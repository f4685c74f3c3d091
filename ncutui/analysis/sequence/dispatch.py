"""What a sequence rule knows of one launch, and the ways to group launches."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Protocol

from ...model import Launch
from ...model.call import Call
from ...model.launch import Shape, Workload
from .roles import Role


class Dispatch(Protocol):
    """A launch without its counters. A summary's row is one."""

    @property
    def id(self) -> int: ...
    @property
    def full_name(self) -> str: ...
    @property
    def kind(self) -> Workload: ...
    @property
    def launches(self) -> int: ...
    @property
    def duration_ns(self) -> float | None: ...
    @property
    def grid(self) -> Shape | None: ...
    @property
    def ranges(self) -> tuple[str, ...]: ...
    @property
    def call(self) -> Call | None: ...
    @property
    def operator(self) -> str: ...
    @property
    def role(self) -> Role: ...
    @property
    def bytes(self) -> float | None: ...
    @property
    def flops(self) -> float | None: ...
    @property
    def pid(self) -> int | None: ...
    @property
    def device(self) -> int | None: ...
    @property
    def stream(self) -> int | None: ...
    def launch(self) -> Launch: ...


def time_of(launches: Iterable[Dispatch]) -> float:
    return sum([launch.duration_ns or 0 for launch in launches])


def by_call(launches: Sequence[Dispatch]) -> list[list[Dispatch]]:
    """Return the launches of each call in turn. One that has no operator stands alone."""
    return [list(group) for _, group in groupby(launches, _call_key)]


def _call_key(launch: Dispatch) -> tuple[bool, int]:
    if launch.call:
        return True, launch.call.id
    return False, launch.id
