"""No rule, but what two of them share: how much of L2's and DRAM's traffic a fix leaves."""

from ncutui.analysis.kernel.utilisation import DRAM, L2
from ncutui.analysis.rule import Subject

SECTORS = {
    (space, op): f"l1tex__t_sectors_pipe_lsu_mem_{space}_op_{op}.sum"
    for space in ("global", "local")
    for op in ("ld", "st")
}
SHARED_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"
SECTORS_PER_WAVEFRONT = 4
_TRAFFIC = {
    L2: {"ld": "lts__t_sectors_srcunit_tex_op_read.sum", "st": "lts__t_sectors_srcunit_tex_op_write.sum"},
    DRAM: {"ld": "dram__sectors_read.sum", "st": "dram__sectors_write.sum"},
}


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
            asked = max(
                sectors(subject, "global", op) + sectors(subject, "local", op), subject.get(_TRAFFIC[L2][op]) or 0
            )
            moved = subject.get(name) or 0
            now, after = now + moved, after + min(moved, max(0, asked - saved[op]))
        if now and any(saved.values()):
            factors[unit] = after / now
    return factors
