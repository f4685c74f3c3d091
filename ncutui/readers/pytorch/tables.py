"""A trace's events, sorted by kind into tables of numbers. A large trace has millions, too many to keep as objects."""

import re
from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.launch import Workload
from ..numbering import Numbering
from .events import Details, Event
from .python_frames import is_worth_keeping

Rows = NDArray[np.void]

STEP_PREFIX = "ProfilerStep#"

_GPU_CATEGORIES: dict[str, Workload] = {
    "kernel": "kernel",
    "gpu_memcpy": "copy",
    "gpu_memset": "memset",
    "Kernel": "kernel",
    "Memcpy": "copy",
    "Memset": "memset",
}
# Other overheads, such as loading a module, would be there without a profiler.
_PROFILERS_OWN = re.compile(r"Buffer (Request|Flush)|Instrumentation|Resource")
# Before 1.12, a `record_function` range is stored as an operator. It has no namespace, and is no autograd node.
_OPERATOR_NAME = re.compile(r"::|Backward|^[A-Z]\w*Function$|^triton_")
_LONGEST_TIME_US = 1e17
_NO_DETAILS = Details()


class Inputs(NamedTuple):
    """What is recorded of an operator's call. The first four are JSON."""

    shapes: bytes
    types: bytes
    strides: bytes
    values: bytes
    stack: str
    kernel_file: str


class Setup(NamedTuple):
    """All that repeated launches of one kernel, copy or memset have in common."""

    kind: Workload
    name: str
    device: int | str
    stream: int | str
    grid: tuple[int, ...] | str
    block: tuple[int, ...]
    registers: int | None
    shared_memory: int | None
    size: int | None


class Table:
    """Rows of numbers that begin with a start and a duration."""

    def __init__(self, *columns: str) -> None:
        self._type = np.dtype([(column, float) for column in ("start", "duration", *columns)])
        self._numbers = array("d")
        self.add = self._numbers.fromlist

    def rows(self) -> Rows:
        """Return the rows, not copied. None can be added afterwards."""
        return np.frombuffer(self._numbers, self._type)


class Tables:
    """The events that have a duration. Columns refer to threads, names, inputs and setups by number."""

    def __init__(self) -> None:
        self.threads = Numbering[tuple[int | str, str]]()
        self.names = Numbering[str]()
        self.inputs = Numbering[tuple[bytes, bytes, bytes, bytes, str, str]]()
        self.setups = Numbering[tuple[object, ...]]()
        self.shapes_by_correlation: dict[int, int] = {}
        """The setup that ROCm gives with the runtime's call, where older versions leave it off the kernel."""
        self.has_stacks = False
        self.damaged_events = 0

        self.operators = Table("thread", "name", "inputs", "sequence", "forward_thread", "external_id")
        self.ranges = Table("thread", "name")
        self.functions = Table("thread", "name")
        self.runtime_calls = Table("thread", "name", "correlation")
        self.overheads = Table()
        self.work = Table("setup", "correlation", "external_id")

        self._adders: dict[str, Callable[[Event, Details], None]] = {
            "cpu_op": self._add_operator,
            "Operator": self._add_operator,
            "user_annotation": self._add_range,
            "python_function": self._add_function,
            "cuda_runtime": self._add_runtime_call,
            "cuda_driver": self._add_runtime_call,
            "hip_runtime": self._add_runtime_call,
            "Runtime": self._add_runtime_call,
            "overhead": self._add_overhead,
            **dict.fromkeys(_GPU_CATEGORIES, self._add_work),
        }

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            adder = self._adders.get(event.category)
            if not adder or event.phase != "X":
                continue
            if not (0 <= event.start < _LONGEST_TIME_US and -1 <= event.duration < _LONGEST_TIME_US):
                self.damaged_events += 1
                continue
            try:
                adder(event, event.details or _NO_DETAILS)
            except OverflowError:
                self.damaged_events += 1

    def _on_thread(self, event: Event) -> list[float]:
        # PyTorch 1.x writes one thread now as a number and now as text.
        thread = self.threads[event.process, str(event.thread)]
        return [event.start, event.duration, thread, self.names[event.name]]

    def _add_operator(self, event: Event, details: Details) -> None:
        is_old = details.external_id and event.category == "Operator"
        if event.name.startswith((STEP_PREFIX, "Optimizer.")) or (is_old and not _OPERATOR_NAME.search(event.name)):
            self._add_range(event, details)
            return
        shapes = details.shapes if details.old_shapes is _NO_DETAILS.old_shapes else details.old_shapes
        inputs = self.inputs[
            bytes(shapes),
            bytes(details.types),
            bytes(details.strides),
            bytes(details.values),
            details.stack,
            details.kernel_file,
        ]
        row = self._on_thread(event)
        row += (inputs, details.sequence, details.forward_thread, details.external_id)
        self.operators.add(row)

    def _add_range(self, event: Event, _details: Details) -> None:
        self.ranges.add(self._on_thread(event))

    def _add_function(self, event: Event, _details: Details) -> None:
        self.has_stacks = True
        if is_worth_keeping(event.name):
            self.functions.add(self._on_thread(event))

    def _add_runtime_call(self, event: Event, details: Details) -> None:
        self.runtime_calls.add([*self._on_thread(event), details.correlation])
        if details.grid:
            setup = ("kernel", "", 0, 0, details.grid, details.block, None, details.shared_memory, None)
            self.shapes_by_correlation[details.correlation] = self.setups[setup]

    def _add_overhead(self, event: Event, _details: Details) -> None:
        if _PROFILERS_OWN.search(event.name):
            self.overheads.add([event.start, event.duration])

    def _add_work(self, event: Event, details: Details) -> None:
        setup = self.setups[
            _GPU_CATEGORIES[event.category],
            event.name,
            event.process if details.device is None else details.device,
            details.stream if isinstance(details.stream, int) else event.thread,
            details.grid,
            details.block,
            details.registers,
            details.shared_memory,
            details.size,
        ]
        external_id = details.external_id or details.old_external_id
        self.work.add([event.start, event.duration, setup, details.correlation, external_id])

    def count_in_ns_from_first_event(self) -> None:
        """Change every table's times, from microseconds since some epoch. Work that was not timed gets NaN."""
        work = self.work.rows()
        is_untimed = (work["duration"] < 0) | ((work["start"] == 0) & (work["duration"] == 0))
        work["start"][is_untimed] = np.nan
        work["duration"][is_untimed] = np.nan

        on_host = (self.operators, self.ranges, self.functions, self.runtime_calls, self.overheads)
        all_rows = [work, *(table.rows() for table in on_host)]
        origin = min(np.nanmin(rows["start"], initial=_LONGEST_TIME_US) for rows in all_rows)
        for rows in all_rows:
            rows["start"] = np.round((rows["start"] - origin) * 1000)
            rows["duration"] = np.round(np.maximum(rows["duration"], 0) * 1000)
