"""The occupancy calculator: how a launch would fit the GPU with other blocks, and what that would do to its time."""

from math import ceil
from typing import NamedTuple

from ...errors import InputError
from ...metrics.catalogue import device
from ...metrics.catalogue import launch as settings
from ...metrics.chips import WARP_SIZE
from ...model import Launch
from . import units
from .facts import KernelFacts
from .gain import Doubt, RangedGain, Relief
from .occupancy import SHARED_MEMORY, Block, Sm
from .prospects import Prospects
from .residency import REGISTERS_KEPT
from .shape import block_count, sm_count


class Fit(NamedTuple):
    """How a grid of blocks fits a GPU."""

    block: Block
    sm: Sm
    grid: int
    sms: int
    """0 where the report does not tell."""

    @property
    def limits(self) -> dict[str, int]:
        return self.sm.limits(self.block)

    @property
    def blocks(self) -> int:
        """Those that an SM holds at a time. With 0 the launch would fail."""
        return self.sm.blocks(self.block)

    @property
    def limiters(self) -> list[str]:
        """The resources that allow no more blocks. A carve-out that was only made to measure is none."""
        limiters = [resource for resource, limit in self.limits.items() if limit == self.blocks]
        could_carve_more = self.sm.with_largest_carve_out().limits(self.block)[SHARED_MEMORY] > self.blocks
        if could_carve_more or not self.block.shared_memory:
            return [resource for resource in limiters if resource != SHARED_MEMORY] or limiters
        return limiters

    @property
    def warps(self) -> int:
        return self.blocks * self.block.warps

    @property
    def occupancy_pct(self) -> float:
        return 100 * self.warps / self.sm.warp_slots

    @property
    def waves(self) -> float | None:
        if not self.blocks or not self.sms:
            return None
        return self.grid / (self.blocks * self.sms)

    @property
    def busy_sms(self) -> int:
        return min(self.grid, self.sms)

    @property
    def running_warps(self) -> int:
        """Those of the whole GPU at one time. A small grid leaves slots empty."""
        return min(self.grid, self.blocks * self.sms) * self.block.warps


class Forecast(NamedTuple):
    """What a change would do to the time. It has a gain, or the reason why it has none."""

    gain: RangedGain | None = None
    """It is below 0 for a change that costs time."""
    reason: str = ""


def obstacle(launch: Launch) -> str:
    """Return why a launch's occupancy cannot be worked out, or nothing if it can."""
    if launch.kind != "kernel":
        return f"a {launch.kind} has no blocks of its own"
    sm = Sm.of(launch)
    block = Block.of(launch)
    if min(sm.warp_slots, sm.block_slots, block.threads, block.registers, block_count(launch)) <= 0:
        return "the report lacks the occupancy limits: profile with ncu --set basic"
    if sm.blocks(block) <= 0:
        return "the report's launch settings do not fit its own GPU"
    return ""


class Calculator:
    """Answers "what if" for one launch. The work stays the same, so smaller blocks make a larger grid."""

    def __init__(self, launch: Launch, *, is_debug_build: bool = False) -> None:
        if reason := obstacle(launch):
            raise InputError(reason)
        self.now = Fit(Block.of(launch), Sm.of(launch), block_count(launch), sm_count(launch))
        self.achieved_pct = launch.get(settings.ACHIEVED_OCCUPANCY)
        self.has_clusters = (launch.get(settings.CLUSTER_SIZE) or 0) > 1
        self._knows_largest_carve_out = bool(launch.get(device.SHARED_MEMORY_PER_SM))
        self._is_debug_build = is_debug_build
        self._kernel = KernelFacts(launch)
        self._prospects = Prospects(self._kernel)

    @property
    def has_small_carve_out(self) -> bool:
        """Whether the carve-out costs blocks. The driver would not choose that, so the program must have."""
        block, sm, _, _ = self.now
        return sm.blocks(block) < sm.with_largest_carve_out().blocks(block)

    def fit(self, block: Block) -> Fit:
        threads = self.now.grid * self.now.block.threads
        return Fit(block, self._sm_for(block), ceil(threads / block.threads), self.now.sms)

    def is_unsure(self, fit: Fit) -> bool:
        """Return whether shared memory sets the limit, and the report does not say how much there can be."""
        return not self._knows_largest_carve_out and fit.limiters == [SHARED_MEMORY] and fit != self.now

    def forecast(self, fit: Fit) -> Forecast:
        now = self.now
        if self.is_unsure(fit):
            return Forecast(reason="the export does not say how far the shared memory carve-out can grow")
        if not fit.blocks:
            return Forecast(reason=f"the launch would fail, for want of {' and '.join(fit.limiters)}")
        if not now.sms or self._is_debug_build:
            return Forecast(reason="this is a debug build" if now.sms else "the report does not count the SMs")
        relief = self._relief(fit)
        if reason := self._hidden_cost(fit, relief):
            return Forecast(reason=reason)

        doubt = self._doubt(fit)
        gain = self._prospects.loss(relief, doubt) or self._prospects.gain(relief, doubt)
        if gain is None:
            return Forecast(reason="the report does not say how busy the units were")
        return Forecast(gain)

    def _sm_for(self, block: Block) -> Sm:
        """Return the SM with the carve-out that the driver would choose: a larger one, if that fits more blocks."""
        sm = self.now.sm
        largest = sm.with_largest_carve_out()
        if self.has_small_carve_out:  # A preference holds as long as one block fits.
            one_block = min(sm.allocated_shared_memory(block), sm.shared_memory)
            return sm._replace(carve_out=max(sm.carve_out, one_block))
        if sm.blocks(block) < largest.blocks(block):
            return largest
        return sm

    def _relief(self, fit: Fit) -> Relief:
        now = self.now
        warp_count = _lanes_filled(now.block) / _lanes_filled(fit.block)
        crowding = now.busy_sms / fit.busy_sms
        work = {unit: crowding for unit in units.UNITS if unit not in units.SHARED_UNITS}
        for unit in (*units.LANE_PIPES, units.ISSUE, units.SM):
            work[unit] = warp_count * crowding
        work[units.BLOCK_LAUNCH] = fit.grid / now.grid
        return Relief(work, instructions=warp_count, loads=warp_count, warps=fit.running_warps / now.running_warps)

    def _hidden_cost(self, fit: Fit, relief: Relief) -> str:
        """Return why the change would alter the code so much that these counters say nothing of it."""
        old = self.now.block
        new = fit.block
        if new.registers < REGISTERS_KEPT * old.registers and relief.warps <= 1:
            no_use = (
                "the grid is too small to fill the room" if fit.warps > self.now.warps else "they bring no more warps"
            )
            return f"so few registers are likely to spill, and {no_use}"
        is_tiled = self._kernel.uses_tensor_cores or self._kernel.is_register_tiled
        has_other_tiles = new.threads != old.threads or new.registers < old.registers
        if is_tiled and (has_other_tiles or new.shared_memory < old.shared_memory):
            return "the kernel trades warps for large tiles on purpose, and this would change its tiles"
        return ""

    def _doubt(self, fit: Fit) -> Doubt:
        if fit.block.registers < self.now.block.registers:  # They may come back as spills or recomputation.
            return Doubt.GUESSED
        return Doubt.MEASURED


def _lanes_filled(block: Block) -> float:
    return block.threads / (block.warps * WARP_SIZE)
