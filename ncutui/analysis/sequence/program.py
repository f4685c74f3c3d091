"""One report's launches in the order of the program, as a sequence rule sees them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ...metrics.catalogue.device import SM_COUNT
from ...metrics.chips import Chip, chip_of
from ...model import Contents, Report
from ...model.launch import capability
from ..kernel.gain import LAUNCH_NS
from .dispatch import Dispatch
from .roles import Role
from .speeds import StreamingRates

_TRACED_LAUNCH_NS = 1500
"""What a kernel costs besides its work, when the caches are warm: it starts, waits once for memory, and drains."""

_LEAVES_LAUNCHES_OUT = re.compile(r"\s(-k|--kernel-name[\s=]|--kernel-id|--nvtx-exclude|--filter-mode)")


class Gpu(NamedTuple):
    chip: Chip | None
    sms: int
    """0 if the report does not say."""


class Program:
    def __init__(self, report: Report, launches: Sequence[Dispatch]) -> None:
        self.report = report
        self.launches = launches
        self.taken: set[int] = set(report.leftovers)
        """The launches that belong to no step, or already have advice. No rule counts them, so savings add up."""
        self.fixed_ns = LAUNCH_NS if Contents.COUNTERS in report.contents else _TRACED_LAUNCH_NS
        """The part of any launch's time that no fix removes."""
        self._gpus: dict[tuple[int | None, int | None], Gpu] = {}

    @cached_property
    def roles(self) -> set[Role]:
        """Those that occur. A rule asks first, so that a program without library kernels costs it nothing."""
        return {launch.role for launch in self.launches}

    @cached_property
    def rates(self) -> StreamingRates:
        return StreamingRates(self.launches)

    @cached_property
    def streams(self) -> list[list[Dispatch]]:
        """The launches of each stream. There are none unless the report has every launch, in order."""
        is_ordered = self.report.contents & (Contents.COUNTERS | Contents.TIMELINE)
        if not is_ordered or _LEAVES_LAUNCHES_OUT.search(self.report.session.command):
            return []
        streams: defaultdict[object, list[Dispatch]] = defaultdict(list)
        for launch in self.launches:
            streams[launch.pid, launch.device, launch.stream].append(launch)
        return list(streams.values())

    def gpu(self, launch: Dispatch) -> Gpu:
        """Return the GPU that a launch ran on."""
        key = launch.pid, launch.device
        if key not in self._gpus:
            decoded = launch.launch()
            self._gpus[key] = Gpu(chip_of(capability(decoded.metrics)), int(decoded.get(SM_COUNT) or 0))
        return self._gpus[key]

    def with_ids(self, *ids: int) -> list[Dispatch]:
        return [launch for launch in self.launches if launch.id in ids]

    def is_open(self, launch: Dispatch) -> bool:
        """Return whether advice can be given on a launch: it was timed by itself, and has none yet."""
        # Older traces count whole microseconds, so a short kernel takes 0. It still belongs to its run.
        return launch.duration_ns is not None and launch.launches == 1 and launch.id not in self.taken

    def fixed_parts(self, launches: Sequence[Dispatch]) -> list[float]:
        """Return how much of each launch's time is the fixed cost."""
        return [min(launch.duration_ns or 0, self.fixed_ns) for launch in launches]

    def stretches(self, belongs: Callable[[Dispatch], bool]) -> Iterator[list[Dispatch]]:
        """Yield each longest stretch of open launches that belong, and follow each other on one stream."""
        for stream in self.streams:
            for is_inside, stretch in groupby(stream, lambda launch: belongs(launch) and self.is_open(launch)):
                if is_inside:
                    yield list(stretch)
