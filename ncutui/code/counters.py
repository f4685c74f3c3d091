"""Per-instruction figures as columns: the report's own metrics, and a few that we work out from them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..metrics.catalogue import code as catalogue
from ..metrics.catalogue.launch import REGISTERS_PER_THREAD
from ..metrics.chips import WARP_SIZE
from ..model import Excess, Launch
from . import sass
from .blocks import Block, basic_blocks
from .causes import AWAITED, cause_of
from .flow import Flow
from .liveness import live_registers

Column = NDArray[np.float64]

SAMPLES = catalogue.SAMPLES.name
STALL_PREFIX = catalogue.STALL_SAMPLES_PREFIX
EXECUTED = catalogue.EXECUTED.name
THREADS_EXECUTED = catalogue.THREADS_EXECUTED.name
THREADS_REACHED = catalogue.THREADS_REACHED.name
ACCESS_SIZE = catalogue.ACCESS_SIZE.name
LOCAL_SECTORS = catalogue.LOCAL_SECTORS.name
# Ours, named so that they cannot clash with a metric.
EXCESS_SECTORS = "excessive sectors"
EXCESS_WAVEFRONTS = "excessive wavefronts"
IDLE_THREADS = "idle threads"
CAUSED_STALLS = catalogue.CAUSED_STALLS
ACCESS_BITS = "access bits"
LIVE_REGISTERS = "live registers"
SPILLS = "spills"
LOCAL_ACCESSES = "local accesses"
"""1 for each load or store of local memory, be it a spill or an array's."""

FIRST_SHOWN = (
    SAMPLES,
    EXECUTED,
    THREADS_EXECUTED,
    LOCAL_SECTORS,
    catalogue.GLOBAL_SECTORS.name,
    catalogue.SHARED_WAVEFRONTS.name,
    EXCESS_SECTORS,
    EXCESS_WAVEFRONTS,
    IDLE_THREADS,
    CAUSED_STALLS,
    ACCESS_BITS,
    LIVE_REGISTERS,
    SPILLS,
)
"""The columns that the source screen shows or explains at once."""


class Counters:
    """The columns of one launch. A column has a value for each instruction."""

    def __init__(self, launch: Launch, flow: Flow) -> None:
        self._metrics = launch.metrics
        self._allocated_registers = launch.get(REGISTERS_PER_THREAD)
        self._flow = flow
        self._columns: dict[str, Column | None] = {}

    def column(self, name: str) -> Column | None:
        """Return the column of a metric or of one of our figures, or None if it was not collected."""
        if name not in self._columns:
            self._columns[name] = self._work_out(name)
        return self._columns[name]

    def excess(self, pair: Excess) -> Column | None:
        """Return by how much each instruction passes its ideal."""
        actual = self.column(pair.actual)
        ideal = self.column(pair.ideal)
        if actual is None or ideal is None:
            return None
        return np.maximum(actual - ideal, 0)

    @cached_property
    def blocks(self) -> list[Block]:
        return basic_blocks(self._flow)

    @cached_property
    def stall_reasons(self) -> list[str]:
        """The reasons that some sample was stalled for, such as `long_scoreboard`."""
        reasons = []
        for name in self._metrics:
            is_stall = name.startswith(STALL_PREFIX) and not name.endswith("_not_issued")
            if is_stall and self._metrics.number(name):
                reasons.append(name.removeprefix(STALL_PREFIX))
        return reasons

    @cached_property
    def stall_reasons_by_samples(self) -> list[str]:
        """The same reasons, the commonest first."""
        return sorted(self.stall_reasons, key=lambda reason: -(self._metrics.number(STALL_PREFIX + reason) or 0))

    @cached_property
    def names(self) -> list[str]:
        """The names of the report's metrics that have a value for some instruction."""
        addresses = self._flow.index_of.keys()
        candidates = filter(catalogue.may_be_by_instruction, self._metrics)
        return [name for name in candidates if not addresses.isdisjoint(self._metrics.instances(name).keys)]

    def _work_out(self, name: str) -> Column | None:
        if name == EXCESS_SECTORS:
            return self.excess(catalogue.GLOBAL_EXCESS)
        if name == EXCESS_WAVEFRONTS:
            return self.excess(catalogue.SHARED_EXCESS)
        if name == IDLE_THREADS:
            return self._idle_threads()
        if name == CAUSED_STALLS:
            return self._caused_stalls()
        if name == ACCESS_BITS:
            return self._access_bits()
        if name == LIVE_REGISTERS:
            return self._live_registers()
        if name == SPILLS:
            return np.array([each.is_spill for each in self._flow.instructions], dtype=float)
        if name == LOCAL_ACCESSES:
            return np.array([sass.opcode(each.sass) in ("LDL", "STL") for each in self._flow.instructions], dtype=float)
        if name in self._metrics:
            return self._stored(name)
        return None

    def _stored(self, name: str) -> Column:
        index_of = self._flow.index_of
        column = np.zeros(len(index_of))  # A metric skips the instructions that it does not apply to.
        addresses, values = self._metrics.instances(name)
        for address, value in zip(addresses, values, strict=True):
            if isinstance(address, int) and address in index_of and isinstance(value, int | float):
                column[index_of[address]] += value
        return column

    def _idle_threads(self) -> Column | None:
        warps = self.column(EXECUTED)
        threads = self.column(THREADS_EXECUTED)
        if warps is None or threads is None:
            return None
        return WARP_SIZE * warps - threads

    def _live_registers(self) -> Column | None:
        if not any(instruction.sass for instruction in self._flow.instructions):
            return None
        return np.array(live_registers(self._flow, self.blocks, self._allocated_registers), dtype=float)

    def _access_bits(self) -> Column:
        """Return each access's width. Below 32 bits ncu stores a code (8 for 16 bits), so those come from the SASS."""
        bits = self._stored(ACCESS_SIZE)
        is_narrow = (bits > 0) & (bits < 32)
        for index in np.flatnonzero(is_narrow).tolist():
            bits[index] = sass.narrow_bits(self._flow.instructions[index].sass) or 0
        return bits

    def _caused_stalls(self) -> Column | None:
        """Return the long-scoreboard samples, moved from the instruction that waits to the one that it waits for."""
        waits = self.column(STALL_PREFIX + "long_scoreboard")
        if waits is None:
            return None
        caused = np.zeros_like(waits)
        for waiting in np.flatnonzero(waits).tolist():
            cause = cause_of(self._flow, waiting, AWAITED["long_scoreboard"])
            if cause is not None:
                caused[cause] += waits[waiting]
        return caused
