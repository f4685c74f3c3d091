"""A kernel, copy or memset of a trace in ncu's terms."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...metrics.catalogue.launch import BLOCK_SIZE, GRID_SIZE, REGISTERS_PER_THREAD
from ...metrics.catalogue.timing import DURATION
from ...metrics.catalogue.trace import BYTES_WRITTEN, SHARED_MEMORY
from ...model import DURATION_METRIC, Device, Instances, MetricRef, Metrics, Section, Value
from ...model.launch import Shape, Workload
from ...model.metric import Measurable, Numbers
from ...model.text import inert
from ..kernel_names import demangled, function_name
from .tables import Setup

_SHOWN = (DURATION, GRID_SIZE, BLOCK_SIZE, REGISTERS_PER_THREAD, SHARED_MEMORY, BYTES_WRITTEN)
_NUMBER = re.compile(r"[0-9]{1,18}")
# Older versions on ROCm store these as kernels.
_ROCM_COPY = re.compile(r"Copy(Host|Device)To(Host|Device)")
_ROCM_MEMSET = "FillBuffer"


class Kernel(NamedTuple):
    """A setup as the model wants it."""

    kind: Workload
    full_name: str
    function_name: str
    device: int
    stream: int | None
    grid: Shape | None
    block: Shape | None
    values: Mapping[str, Value]
    sections: tuple[Section, ...]
    numbers: dict[Measurable | str, float | None]
    """What has been asked of any of its launches, and holds for all."""

    def load_sections(self) -> tuple[Section, ...]:
        return self.sections


class TraceMetrics(Metrics):
    """One launch's duration, and the values that it shares with every launch of the same setup."""

    def __init__(self, kernel: Kernel, duration: float | None) -> None:
        self.kernel = kernel
        self.duration_reads = 0
        self._shared = kernel.values
        self._duration = duration

    def value(self, name: str) -> Value:
        if name != DURATION_METRIC:
            return self._shared.get(name)
        self.duration_reads += 1
        return self._duration

    def numbers(self) -> Numbers:
        return _SharedNumbers(self)

    def instances(self, name: str) -> Instances:
        return Instances()

    def __contains__(self, name: object) -> bool:
        return name in self._shared

    def __iter__(self) -> Iterator[str]:
        return iter(self._shared)

    def __len__(self) -> int:
        return len(self._shared)


class _SharedNumbers(Numbers):
    """Works each quantity out once for all launches of a setup, unless it depends on the duration."""

    __slots__ = ()
    _metrics: TraceMetrics

    def __init__(self, metrics: TraceMetrics) -> None:
        super().__init__(metrics)
        self.update(metrics.kernel.numbers)

    def __missing__(self, key: Measurable | str) -> float | None:
        metrics = self._metrics
        reads_before = metrics.duration_reads
        number = super().__missing__(key)
        if metrics.duration_reads == reads_before:
            metrics.kernel.numbers[key] = number
        return number


def describe(setup: Setup, devices: Mapping[int, Device]) -> Kernel:
    full_name = demangled(inert(setup.name).removesuffix(" [clone .kd]").removesuffix(".kd")) or "(no name)"
    kind = _kind(setup)
    device = _number_in(setup.device) or 0
    grid = _shape(setup.grid)
    block = _shape(setup.block)
    measured = {
        GRID_SIZE.name: grid and math.prod(grid),
        BLOCK_SIZE.name: block and math.prod(block),
        REGISTERS_PER_THREAD.name: setup.registers,
        SHARED_MEMORY.name: setup.shared_memory,
        BYTES_WRITTEN.name: setup.size,
    }
    values: dict[str, Value] = {DURATION_METRIC: None, f"{ATTRIBUTE_PREFIX}device_index": device}
    values |= {name: value for name, value in measured.items() if isinstance(value, int) and 0 <= value < 1 << 96}
    if device in devices:
        values |= {ATTRIBUTE_PREFIX + name: value for name, value in devices[device].attributes.items()}
    header = tuple(MetricRef(quantity.name, quantity.label) for quantity in _SHOWN if quantity.name in values)
    return Kernel(
        kind=kind,
        full_name=full_name,
        function_name=function_name(full_name) if kind == "kernel" else full_name,
        device=device,
        stream=_number_in(setup.stream),
        grid=grid,
        block=block,
        values=values,
        sections=(Section("Trace", "Trace", header),),
        numbers={},
    )


def _kind(setup: Setup) -> Workload:
    if _ROCM_COPY.fullmatch(setup.name):
        return "copy"
    return "memset" if setup.name == _ROCM_MEMSET else setup.kind


def _number_in(stored: int | str) -> int | None:
    """Return the number of a device or a stream, which PyTorch 1.x writes as `stream 7`."""
    number = _NUMBER.search(str(stored))
    return int(number[0]) if number else None


def _shape(sizes: tuple[int, ...] | str) -> Shape | None:
    if isinstance(sizes, str) or len(sizes) != 3 or not all(0 < size < 1 << 32 for size in sizes):
        return None
    return sizes[0], sizes[1], sizes[2]
