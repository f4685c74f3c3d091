"""What limits a launch, in one short phrase."""

from ...metrics.catalogue.compute import BUSIEST_PIPE_THROUGHPUT
from . import units
from .facts import KernelFacts
from .shape import block_count, sm_count
from .stalls import STALLS
from .utilisation import busiest, busiest_pipe

BOUND = 0.6
"""A unit that is busier than this is called the limit. Below it, warps mostly wait."""

_BLOCK_LAUNCH_BOUND = 0.9
_SMALL_GRID = 0.8
"""Of the SMs. A library's 128 blocks on 132 of them is no limit worth naming."""

_NO_STALLS = ("selected", "not_selected")


def verdict(kernel: KernelFacts) -> str:
    """Return the phrase, which is empty if the report cannot tell."""
    launch = kernel.launch
    memory = kernel.memory_utilisation
    compute_pct = launch.get(BUSIEST_PIPE_THROUGHPUT)
    if compute_pct is None or not memory:
        return "not measured" if launch.is_unmeasured else ""
    unit = busiest(memory)
    if kernel.is_warp_specialised and memory.get(units.DRAM, 0) < BOUND:
        return _tensor_verdict(kernel)
    compute = compute_pct / 100
    if compute >= max(BOUND, memory[unit]):
        return f"compute-bound ({busiest_pipe(launch)} {compute:.0%})"
    if memory[unit] >= BOUND:
        return f"memory-bound ({unit} {memory[unit]:.0%})"
    if launch.kind != "kernel":
        return "no unit is saturated"  # The figures include the gaps between its kernels.
    return _small_grid(kernel) or _why_idle(kernel)


def _tensor_verdict(kernel: KernelFacts) -> str:
    """Judge a warp-specialised kernel by its tensor pipe. Its stalls, and a busy L1 or L2, only feed that."""
    busy = kernel.utilisation.get(units.TENSOR, 0)
    if busy >= BOUND:
        return f"compute-bound (tensor {busy:.0%})"
    return _small_grid(kernel) or f"tensor pipeline ({busy:.0%} busy)"


def _small_grid(kernel: KernelFacts) -> str:
    blocks = block_count(kernel.launch)
    sms = sm_count(kernel.launch)
    if 0 < blocks < _SMALL_GRID * sms:
        return f"small grid ({blocks} of {sms} SMs)"
    return ""


def _why_idle(kernel: KernelFacts) -> str:
    if kernel.utilisation.get(units.BLOCK_LAUNCH, 0) >= _BLOCK_LAUNCH_BOUND:
        return "bound by starting blocks"
    stalls = {reason: waited for reason, waited in kernel.stalls.items() if reason not in _NO_STALLS}
    if not any(stalls.values()):
        return "latency-bound"
    top_reason = max(stalls, key=stalls.__getitem__)
    return f"latency: {STALLS[top_reason].cause}"
