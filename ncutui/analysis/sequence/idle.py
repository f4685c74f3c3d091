"""How much of a trace's idle time the program would have without the profiler."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...model import Gap
from .dispatch import time_of
from .program import Program
from .rule import Saving

_SLOWDOWN_BY_PROFILING = 1.5
_SLOWDOWN_BY_STACKS = 3
"""How many times longer the host takes. With stacks, every call of a Python function is recorded."""


class Idleness(NamedTuple):
    elapsed_ns: float
    """The launches and the gaps between them."""
    slowdown: float
    real_share: float
    """The part of the host's delays that would remain."""

    def saving(self, gaps: Iterable[Gap], share: float) -> Saving:
        idle = sum([gap.duration for gap in gaps])
        return Saving(idle * share, idle * share / 2, idle)


def certain_gaps(program: Program) -> Sequence[Gap]:
    """Return the gaps, or none if the trace has lost launches, which would pass for idle time."""
    return () if program.report.incomplete else program.report.gaps


def idleness(program: Program) -> Idleness:
    gaps = program.report.gaps
    has_stacks = any(launch.call and (launch.call.frame or launch.call.modules) for launch in program.launches)
    slowdown = _SLOWDOWN_BY_STACKS if has_stacks else _SLOWDOWN_BY_PROFILING
    delays = sum([gap.duration for gap in gaps if gap.cause in ("launch", "sync")])
    unhindered = time_of(program.launches) + sum([gap.duration for gap in gaps if gap.cause == "queue"])
    # A host that holds the GPU up is busy for the whole time. Faster, it holds it up only for what still sticks out.
    elapsed = unhindered + delays
    remaining = max(0, elapsed / slowdown - unhindered)
    return Idleness(elapsed, slowdown, remaining / delays if delays else 0)
