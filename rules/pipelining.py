"""A loop that loads, waits, computes and loads again leaves memory and arithmetic idle in turn."""

from collections.abc import Iterator

from ncutui.analysis.kernel.facts import KernelFacts
from ncutui.analysis.kernel.instructions import GLOBAL_LOADS, remaining
from ncutui.analysis.kernel.shape import warp_count
from ncutui.analysis.kernel.units import L1
from ncutui.analysis.rule import Finding, Kind, Relief, Subject, rule
from ncutui.metrics.catalogue import code, compute
from ncutui.metrics.catalogue.memory import GLOBAL, LOAD
from ncutui.metrics.catalogue.scheduler import stall_cycles

FIRES_AT = 0.08
"""Of a warp's time, waiting for loads."""
FEWEST_TURNS = 4
WORK_TO_HIDE_BEHIND = 40
"""Instructions between two waits. A shorter loop has to fetch several iterations ahead."""
ITERATIONS_AHEAD = 4
REGISTER_BYTES = 64
"""What a thread can spare for values that it has fetched ahead."""
LEAST_WAIT_LEFT = 0.15
PREFETCH_WAIT_LEFT = 0.5
"""A warp has only six scoreboards, so it often waits for a prefetch along with the load that it needs."""

TILE_ADVICE = (
    "Keep two tiles in shared memory, and fetch the next with cp.async (cuda::memcpy_async) while working on this one."
)
DEEPER_ADVICE = "The copies are asynchronous, but are awaited too soon. Keep one more tile in flight."
PREFETCH_ADVICE = "Load the next iteration's values into registers before working on this one's."
AHEAD_ADVICE = f"Load the values of {ITERATIONS_AHEAD} iterations into registers before working on the first."
TRITON_ADVICE = "Raise num_stages to 3 or 4, on the kernel or on its tl.range loop."


@rule(
    "pipelining",
    requires=[stall_cycles("long_scoreboard"), compute.INSTRUCTIONS_BY_VARIANT],
    kind=Kind.PIPELINING,
    section="WarpStateStats",
    ncu_option="--set full",
    kernels_only=True,
)
def pipelining(subject: Subject) -> Iterator[Finding]:
    kernel = subject.kernel
    waiting = kernel.stall_share("long_scoreboard")
    trips = kernel.load_trips
    if waiting < FIRES_AT or not trips or kernel.is_warp_specialised:
        return
    if kernel.local_sectors > kernel.l1_sectors(GLOBAL, LOAD):  # Those waits are not for the loop's data.
        return
    fix = _fix(kernel, waiting, trips)
    if fix is None:
        return
    advice, relief = fix
    yield subject.finding(
        "Loads and arithmetic take turns",
        f"A warp spends {waiting:.0%} of its time waiting for the loads of its loop, with nothing else to do. "
        + subject.advice(advice, TRITON_ADVICE),
        gain=subject.gain(relief),
        focus_metrics=(subject.focus(stall_cycles("long_scoreboard"), "Bring this down"),),
        hot_spots=code.CAUSED_STALLS,
        opcodes=GLOBAL_LOADS,
    )


def _fix(kernel: KernelFacts, waiting: float, trips: float) -> tuple[str, Relief] | None:
    """Return the advice that suits the loop and what it would change, or None if there is no loop."""
    mix = kernel.mix
    # Loads hide behind other work only as far as there is any.
    working = 1 - waiting - kernel.stall_share("barrier")
    wait_left = max(LEAST_WAIT_LEFT, 1 - working / waiting)
    if kernel.stages_tiles and mix.count("LDGSTS"):
        return DEEPER_ADVICE, Relief(loads=0.5, barriers=0.8)
    if kernel.stages_tiles:
        # An asynchronous copy passes through L1 once, and not to the registers and back.
        l1 = remaining(kernel.l1_cycles, mix.bytes_per_lane(*GLOBAL_LOADS) / 4)
        left = remaining(mix.total, mix.count("STS"))
        return TILE_ADVICE, Relief({L1: l1}, left, loads=min(0.4, wait_left), barriers=0.5)
    if trips < FEWEST_TURNS * warp_count(kernel.launch):
        return None
    if mix.total / trips >= WORK_TO_HIDE_BEHIND:
        return PREFETCH_ADVICE, Relief(loads=max(PREFETCH_WAIT_LEFT, wait_left))
    if mix.bytes_per_lane(*GLOBAL_LOADS) / trips * ITERATIONS_AHEAD <= REGISTER_BYTES:
        return AHEAD_ADVICE, Relief(loads=1 / ITERATIONS_AHEAD)
    return None
