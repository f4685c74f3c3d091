"""The warp schedulers, and why their warps stall."""

import re
from functools import cache

from ..quantity import OF_PEAK_WHILE_ACTIVE, Formula, Quantity

SCHEDULER_WARP_SLOTS = Quantity("Warp slots per scheduler", "smsp__warps_active.avg.peak_sustained")
SCHEDULER_THEORETICAL_WARPS = Quantity("Theoretical warps per scheduler", "smsp__maximum_warps_avg_per_active_cycle")
SCHEDULER_ACTIVE_WARPS = Quantity("Active warps per scheduler", "smsp__warps_active.avg.per_cycle_active")
SCHEDULER_READY_WARPS = Quantity("Ready warps per scheduler", "smsp__warps_eligible.avg.per_cycle_active")

CYCLES_WITH_ISSUE = Quantity("Cycles with an issue", f"smsp__issue_active{OF_PEAK_WHILE_ACTIVE}")
CYCLES_WITHOUT_ISSUE = Quantity(
    "Cycles without an issue",
    f"smsp__issue_inst0{OF_PEAK_WHILE_ACTIVE}",
    formulas=[Formula(lambda issuing: 100 - issuing, (CYCLES_WITH_ISSUE,))],
)
WARPS_ISSUED_PER_CYCLE = Quantity(
    "Warps issued per cycle",
    "smsp__issue_active.avg.per_cycle_active",
    formulas=[Formula(lambda issuing: issuing / 100, (CYCLES_WITH_ISSUE,))],
)
CYCLES_PER_INSTRUCTION = Quantity("Warp cycles per instruction", "smsp__average_warp_latency_per_inst_issued.ratio")

# Being selected, or waiting only for a turn, is no stall.
TRUE_STALL_CYCLES = re.compile(r"smsp__average_warps_issue_stalled_(?!(not_)?selected)\w+_per_issue_active\.ratio")


@cache
def stall_cycles(reason: str) -> Quantity:
    """Return the cycles that a warp spends on a reason such as `long_scoreboard`, for each instruction."""
    return Quantity(f"Stall cycles: {reason}", f"smsp__average_warps_issue_stalled_{reason}_per_issue_active.ratio")
