"""What closing some of the GPU's gaps would save in a program that runs without the profiler."""

from collections.abc import Iterable, Sequence

from ...model import Gap, Replay
from .dispatch import Dispatch
from .rule import Proposal, Saving

_UNCERTAINTY = 2
"""The host's own speed is a guess, so the gaps may be this many times longer or shorter."""


def idle_proposal(
    title: str, message: str, launches: Sequence[Dispatch], gaps: Iterable[Gap], replay: Replay, place: str
) -> Proposal:
    """Return a fix that closes these gaps of the replay. Its launches only show where the GPU was idle."""
    reason = f"of the elapsed time, if profiling slowed the host {replay.slowdown:g} times"
    return Proposal(title, message, launches, _saving(gaps, replay), reason, replay.elapsed, place)


def _saving(gaps: Iterable[Gap], replay: Replay) -> Saving:
    """Return the gaps' time. Longer gaps make a longer step, so its range is worked out as shares of that."""
    likely = sum([gap.duration for gap in gaps])
    rest = replay.elapsed - likely
    low, high = (replay.elapsed * idle / (rest + idle) for idle in (likely / _UNCERTAINTY, likely * _UNCERTAINTY))
    return Saving(likely, low, high)
