"""What limits a launch, in one short phrase."""

from ...model import Launch
from . import utilisation as units
from .stalls import STALLS, stall_cycles
from .utilisation import Load

BOUND = 0.6
"""A unit that is busier than this is called the limit. Below it, warps mostly wait."""
_BLOCK_LAUNCH_BOUND = 0.9
_SMALL_GRID = 0.8
"""Of the SMs. A library's 128 blocks on 132 of them is no limit worth naming."""
_NO_STALLS = ("selected", "not_selected")


def verdict(launch: Launch, memory: Load) -> str:
    """Empty if the report cannot tell."""
    metrics = launch.metrics
    compute_pct = metrics.number(units.COMPUTE_THROUGHPUT)
    if compute_pct is None or not memory:
        return "not measured" if launch.is_unmeasured else ""
    unit, compute, blocks = units.busiest(memory), compute_pct / 100, units.blocks(launch)
    if compute >= max(BOUND, memory[unit]):
        return f"compute-bound ({units.busiest_pipe(metrics)} {compute:.0%})"
    if memory[unit] >= BOUND:
        return f"memory-bound ({unit} {memory[unit]:.0%})"
    if launch.kind != "kernel":
        return "no unit is saturated"  # The figures include the gaps between its kernels.
    if 0 < blocks < _SMALL_GRID * (sms := units.sm_count(metrics)):
        return f"small grid ({blocks} of {sms} SMs)"
    if (cycles := metrics.number(units.CYCLES)) and blocks * units.BLOCK_CYCLES / cycles >= _BLOCK_LAUNCH_BOUND:
        return "bound by starting blocks"
    stalls = {reason: cycles for reason, cycles in stall_cycles(metrics).items() if reason not in _NO_STALLS}
    if any(stalls.values()):
        return f"latency: {STALLS[max(stalls, key=stalls.__getitem__)].cause}"
    return "latency-bound"
