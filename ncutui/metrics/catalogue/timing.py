"""Time, cycles and clocks."""

from ...model import DURATION_METRIC
from ..quantity import Quantity

DURATION = Quantity("Duration", DURATION_METRIC)
ELAPSED_CYCLES = Quantity("Elapsed cycles", "gpc__cycles_elapsed.max")
SM_ACTIVE_CYCLES = Quantity("Active cycles of the average SM", "sm__cycles_active.avg")
BUSIEST_SM_ACTIVE_CYCLES = Quantity("Active cycles of the busiest SM", "sm__cycles_active.max")
SM_CLOCK = Quantity("SM clock", "gpc__cycles_elapsed.avg.per_second")
MEMORY_CLOCK = Quantity("memory clock", "dram__cycles_elapsed.avg.per_second")
PROTON_CYCLES = Quantity("Cycles, over all warps", "proton__cycles.sum")
