"""No rule, but what two of them share: how much of L2's and DRAM's traffic a fix leaves."""

from ncutui.analysis.kernel.units import DRAM, L2
from ncutui.analysis.rule import Subject
from ncutui.metrics.catalogue import memory
from ncutui.metrics.catalogue.memory import GLOBAL, LOCAL

SECTORS = memory.L1_SECTORS
SHARED_WAVEFRONTS = memory.ALL_SHARED_WAVEFRONTS
SECTORS_PER_WAVEFRONT = 4
_TRAFFIC = {L2: memory.L2_SECTORS, DRAM: memory.DRAM_SECTORS}


def sectors(subject: Subject, space: str, op: str) -> float:
    return subject.get(SECTORS[space, op]) or 0


def remaining_traffic(subject: Subject, saved: dict[str, float], otherwise: float) -> dict[str, float]:
    """A factor for each unit, once L1 is asked for `saved` fewer sectors of `ld` and of `st`.

    No level moves more than is then asked for. One that already moves less, because a cache above it absorbs the
    waste, gains nothing. Where the traffic was not measured, the factor is `otherwise`.
    """
    factors = dict.fromkeys(_TRAFFIC, otherwise)
    for unit, names in _TRAFFIC.items():
        now = after = 0.0
        for op, name in names.items():
            # Textures and bulk copies show only in L2's count.
            asked = max(sectors(subject, GLOBAL, op) + sectors(subject, LOCAL, op), subject.get(_TRAFFIC[L2][op]) or 0)
            moved = subject.get(name) or 0
            now, after = now + moved, after + min(moved, max(0, asked - saved[op]))
        if now and any(saved.values()):
            factors[unit] = after / now
    return factors
