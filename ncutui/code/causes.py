"""Infers what an instruction waits for. A stall is recorded where a result is used, not where it is made."""

from collections import deque
from collections.abc import Collection, Iterator

from ..model import Scoreboards
from . import sass
from .flow import Flow

_LOADS = ["LDG", "LD", "LDL", "ATOM", "ATOMG", "TEX", "TLD", "TLD4", "TXD", "TXQ", "SULD", "SUATOM"]
# A warp waits for a store too, before it may overwrite the registers that hold its address or data.
_STORES = ["STG", "ST", "STL", "RED", "REDG", "SUST", "SURED"]
_TMA_LOADS = ["UTMALDG", "UTMAPF", "UBLKPF"]
_TMA_STORES = ["UTMASTG", "UTMAREDG", "UBLKCP", "UBLKRED"]
_SYNCHRONISATION = ["SYNCS", "ARRIVES", "FENCE", "MEMBAR", "CCTL"]
_SHARED = ["LDS", "LDSM", "ATOMS", "STS", "STSM"]

_COMMITTED_BY = {"LDGDEPBAR": frozenset(["LDGSTS"]), "UTMACMDFLUSH": frozenset(_TMA_STORES)}
"""Asynchronous copies are awaited in groups, through the instruction that closes the group."""

AWAITED = {
    "long_scoreboard": frozenset(
        [*_LOADS, *_STORES, "LDGSTS", *_TMA_LOADS, *_TMA_STORES, *_SYNCHRONISATION, *_COMMITTED_BY]
    ),
    "short_scoreboard": frozenset([*_SHARED, "LDC", "MUFU", "S2R", "S2UR", "SHFL", "F2F", "F2I", "I2F"]),
}
"""The instructions that each kind of stall waits for."""

_SEARCH_LIMIT = 4000


def cause_of(flow: Flow, index: int, opcodes: Collection[str]) -> int | None:
    """Return the instruction, of these opcodes, that this one waits for.

    A wait on an mbarrier leads to its SYNCS. Which copy or warp completes that barrier is not in the code.
    """
    if flow.instructions[index].scoreboards is None:
        cause = _cause_by_text(flow, index, opcodes)
    else:
        cause = _cause_by_scoreboard(flow, index, opcodes)
    if cause is None or flow.operation(cause).opcode not in _COMMITTED_BY:
        return cause
    copy = _nearest(flow, cause, _COMMITTED_BY[flow.operation(cause).opcode])
    if copy is None:
        return cause
    return copy


def barrier_before(flow: Flow, index: int) -> int | None:
    """Return the barrier at which this instruction waits. The stall is recorded a few instructions after it."""
    return _nearest(flow, index, ["BAR"])


def producer_of(flow: Flow, index: int, opcodes: Collection[str] | None = None) -> int | None:
    """Return the nearest earlier instruction, of these opcodes if given, whose result this one reads."""
    paths = deque([(index, flow.operation(index).reads)])
    seen: set[int] = set()
    while paths and len(seen) < _SEARCH_LIMIT:
        later, awaited = paths.popleft()
        for earlier in flow.predecessors(later):
            if earlier in seen:
                continue
            seen.add(earlier)
            operation = flow.operation(earlier)
            is_suspect = opcodes is None or operation.opcode in opcodes
            if is_suspect and operation.writes & awaited:
                return earlier
            if operation.is_conditional:
                paths.append((earlier, awaited))
            elif remaining := awaited - operation.writes:
                paths.append((earlier, remaining))
    return None


def _cause_by_text(flow: Flow, index: int, opcodes: Collection[str]) -> int | None:
    if _awaited_by_depbar(flow, index):
        return _nearest(flow, index, _COMMITTED_BY.keys() & set(opcodes))
    return producer_of(flow, index, opcodes)


def _cause_by_scoreboard(flow: Flow, index: int, opcodes: Collection[str]) -> int | None:
    """Return, of those that may hold the awaited scoreboards, one whose result is read, or else the nearest."""
    reads = flow.operation(index).reads
    nearest = None
    for holder in _holders(flow, index):
        operation = flow.operation(holder)
        if operation.opcode not in opcodes:
            continue
        if operation.writes & reads:
            return holder
        if nearest is None:
            nearest = holder
    return nearest


def _holders(flow: Flow, index: int) -> Iterator[int]:
    """Yield the instructions that raised a scoreboard which this one is the first to wait for, nearest first."""
    paths = deque([(index, _scoreboards(flow, index).awaited | _awaited_by_depbar(flow, index))])
    seen: set[tuple[int, int]] = set()
    while paths and len(seen) < _SEARCH_LIMIT:
        later, awaited = paths.popleft()
        for earlier in flow.predecessors(later):
            if (earlier, awaited) in seen:
                continue
            seen.add((earlier, awaited))
            scoreboards = _scoreboards(flow, earlier)
            if scoreboards.raised & awaited:
                yield earlier
            if remaining := awaited & ~scoreboards.awaited:
                paths.append((earlier, remaining))


def _awaited_by_depbar(flow: Flow, index: int) -> int:
    """Return the scoreboard of a DEPBAR just before, as a mask. Its stall is recorded on the next instruction."""
    if index == 0:
        return 0
    return sass.depbar_mask(flow.instructions[index - 1].sass)


def _nearest(flow: Flow, index: int, opcodes: Collection[str]) -> int | None:
    """Return the nearest instruction of these opcodes on a path to this one."""
    paths = deque([index])
    seen: set[int] = set()
    while paths and len(seen) < _SEARCH_LIMIT:
        for earlier in flow.predecessors(paths.popleft()):
            if flow.operation(earlier).opcode in opcodes:
                return earlier
            if earlier not in seen:
                seen.add(earlier)
                paths.append(earlier)
    return None


def _scoreboards(flow: Flow, index: int) -> Scoreboards:
    return flow.instructions[index].scoreboards or Scoreboards(raised=0, awaited=0)
