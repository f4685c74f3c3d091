"""What fixes would gain for one launch: the gain model, bounded by the floor."""

from functools import cached_property

from .facts import KernelFacts
from .floor import floor_of
from .gain import Doubt, RangedGain, Relief, TimeModel, on_busy_sms
from .utilisation import Utilisation
from .waits import Waits, guessed_waits, measured_waits

_BEST_SHARE = 0.92
"""Of a peak. Refresh, turn-arounds between reads and writes, and a launch's first and last waves take the rest."""


class Prospects:
    def __init__(self, kernel: KernelFacts) -> None:
        self._kernel = kernel
        self.floor = floor_of(kernel)

    def gain(self, relief: Relief, doubt: Doubt, *, above_floor: bool = True) -> RangedGain | None:
        """Return a fix's gain, or None if the report does not say how busy the units were.

        A fix that is not held `above_floor` claims that some of the bytes or arithmetic are not necessary after all.
        """
        if self._model is None:
            return None
        if not self._kernel.stalls and doubt is Doubt.MEASURED:
            doubt = Doubt.ASSUMED
        if not above_floor or self.floor is None:
            return self._model.gain(relief, doubt, floor_ns=0)
        floor_ns = self.floor.time_of(self._kernel.launch) or 0
        gain = self._model.gain(relief, doubt, floor_ns / _BEST_SHARE)
        if not self.floor.is_near:
            return gain
        return no_gain(f"it is already at {self.floor.share:.0%} of {self.floor.reason}", high_pct=gain.high_pct)

    def loss(self, relief: Relief, doubt: Doubt) -> RangedGain | None:
        """Return what a change for the worse costs, as a gain below 0, or None if it is not for the worse."""
        if self._model is None:
            return None
        return self._model.loss(relief, doubt)

    @cached_property
    def _model(self) -> TimeModel | None:
        kernel = self._kernel
        duration = kernel.launch.duration_ns
        if not kernel.utilisation or not duration or duration < 0:
            return None
        busy = on_busy_sms(kernel.launch, kernel.utilisation)
        return TimeModel(kernel.launch, kernel.utilisation, busy, self._waits(busy))

    def _waits(self, busy: Utilisation) -> Waits:
        kernel = self._kernel
        if kernel.is_warp_specialised:  # Its stalls are those of idle warps, and say nothing of its time.
            return Waits(instructions=0, loads=0, other=1, queues={})
        measured = kernel.stalls and measured_waits(kernel.launch, kernel.stalls, busy, kernel.mix, kernel.load_trips)
        return measured or guessed_waits(kernel.launch, busy)


def no_gain(reason: str, high_pct: float = 0) -> RangedGain:
    gain = RangedGain(0, reason)
    gain.low_pct = 0
    gain.high_pct = high_pct
    return gain
