"""What limits a launch, in one short phrase."""

from ...metrics.catalogue.compute import COMPUTE_THROUGHPUT
from ...metrics.catalogue.timing import ELAPSED_CYCLES
from ...model import Launch
from .shape import block_count, sm_count
from .stalls import STALLS, stall_cycles
from .utilisation import BLOCK_CYCLES, Utilisation, busiest, busiest_pipe

BOUND = 0.6
"""A unit that is busier than this is called the limit. Below it, warps mostly wait."""

_BLOCK_LAUNCH_BOUND = 0.9
_SMALL_GRID = 0.8
"""Of the SMs. A library's 128 blocks on 132 of them is no limit worth naming."""

_NO_STALLS = ("selected", "not_selected")


def verdict(launch: Launch, memory: Utilisation) -> str:
    """Return the phrase, which is empty if the report cannot tell."""
    compute_pct = launch.get(COMPUTE_THROUGHPUT)
    if compute_pct is None or not memory:
        return "not measured" if launch.is_unmeasured else ""
    unit = busiest(memory)
    compute = compute_pct / 100
    if compute >= max(BOUND, memory[unit]):
        return f"compute-bound ({busiest_pipe(launch)} {compute:.0%})"
    if memory[unit] >= BOUND:
        return f"memory-bound ({unit} {memory[unit]:.0%})"
    if launch.kind != "kernel":
        return "no unit is saturated"  # The figures include the gaps between its kernels.
    return _why_idle(launch)


def _why_idle(launch: Launch) -> str:
    blocks = block_count(launch)
    sms = sm_count(launch)
    if 0 < blocks < _SMALL_GRID * sms:
        return f"small grid ({blocks} of {sms} SMs)"
    cycles = launch.get(ELAPSED_CYCLES)
    if cycles and blocks * BLOCK_CYCLES / cycles >= _BLOCK_LAUNCH_BOUND:
        return "bound by starting blocks"
    stalls = {reason: waited for reason, waited in stall_cycles(launch).items() if reason not in _NO_STALLS}
    if not any(stalls.values()):
        return "latency-bound"
    top_reason = max(stalls, key=stalls.__getitem__)
    return f"latency: {STALLS[top_reason].cause}"
