"""What the profiler notes about the work that it replayed, and about its replays."""

from ..quantity import Quantity

KERNEL_NAMES = Quantity("The kernels of a range or graph", "launch__kernel_name")
OPCODES_WITH_MODIFIERS = Quantity(
    "Warp instructions by opcode and modifiers", "sass__inst_executed_per_opcode_with_modifier_all"
)

TRIAL_COUNTER = Quantity("SM cycles", "sm__cycles_elapsed.max")
"""Every GPU counts it in one pass, so it serves to try whether counters can be read at all."""

SAMPLED_BY_REPLAY = Quantity("The metrics that PM sampling took in each replay", "profiler__pmsampler_pass_groups")


def replay_start(replay: object) -> Quantity:
    """Return the quantity whose first instance is keyed by the time when the launch began in this replay."""
    return Quantity("Start of the launch", f"profiler__timestamp_workload_start_{replay}")


def replay_end(replay: object) -> Quantity:
    """Return the quantity whose last instance is keyed by the time when the launch ended in this replay."""
    return Quantity("End of the launch", f"profiler__timestamp_workload_end_{replay}")


def without_sampling_prefix(name: str) -> str:
    """Return a sampled metric's name as reports store it when they leave its prefix out."""
    return name.removeprefix("pmsampling:")
