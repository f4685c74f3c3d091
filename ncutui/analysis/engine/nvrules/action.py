"""A launch, as a script sees it."""

from collections.abc import Iterator
from functools import cached_property

from ....model import Instruction
from ....model.text import inert
from ...rule import MissingMetrics, Subject
from .interface import Interface
from .metric import IMetric

_WORKLOADS = ("kernel", "range", "command list", "graph")
"""In the order of the `WorkloadType` constants."""


class ISourceInfo(Interface):
    def __init__(self, file: str, line: int) -> None:
        self._file = file
        self._line = line

    def file_name(self) -> str:
        return self._file

    def line(self) -> int:
        return self._line


class IAction(Interface):
    NameBase_FUNCTION, NameBase_DEMANGLED, NameBase_MANGLED = range(3)
    WorkloadType_KERNEL, WorkloadType_RANGE, WorkloadType_CMDLIST, WorkloadType_GRAPH = range(4)

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._launch = subject.launch
        self._metrics: dict[str, IMetric] = {}
        self.last_missing = ""
        """The latest metric that was asked for in vain."""

    def __getitem__(self, key: str) -> IMetric:
        if not isinstance(key, str):
            raise TypeError("a metric is looked up by its name")
        if metric := self.find(key):
            return metric
        raise MissingMetrics(inert(key))

    def __contains__(self, name: str) -> bool:
        return name in self._launch.metrics

    def __iter__(self) -> Iterator[str]:
        return iter(self._launch.metrics)

    def __len__(self) -> int:
        return len(self._launch.metrics)

    def __str__(self) -> str:
        return self.name()

    def name(self, name_base: int = NameBase_FUNCTION) -> str:
        launch = self._launch
        names = (launch.function_name, launch.full_name, launch.mangled_name)
        return names[name_base] or launch.full_name

    def workload_type(self) -> int:
        return _WORKLOADS.index(self._launch.kind)

    def metric_names(self) -> tuple[str, ...]:
        return tuple(self)

    def metric_by_name(self, metric_name: str) -> IMetric | None:
        if metric_name not in self:
            self.last_missing = inert(metric_name)
        return self.find(metric_name)

    def find(self, name: str) -> IMetric | None:
        """Return a metric if it was collected. This is not part of the API, and notes nothing as missing."""
        metrics = self._launch.metrics
        if name not in self._metrics and name in metrics:
            self._metrics[name] = IMetric(metrics[name], lambda: metrics.instances(name))
        return self._metrics.get(name)

    def source_files(self) -> dict[str, str]:
        """Return each file's text, which is empty where the report does not embed it."""
        named = {instruction.file: "" for instruction in self._instructions.values() if instruction.file}
        return named | dict(self._subject.code().sources)

    def source_info(self, address: int) -> ISourceInfo | None:
        instruction = self._instruction(address)
        if instruction.line is None:
            return None
        return ISourceInfo(instruction.file, instruction.line)

    def sass_by_pc(self, address: int) -> str:
        return self._instruction(address).sass

    def ptx_by_pc(self, address: int) -> str:
        return self._instruction(address).ptx

    def _instruction(self, address: int) -> Instruction:
        return self._instructions.get(address) or Instruction(address)

    @cached_property
    def _instructions(self) -> dict[int, Instruction]:
        return {instruction.address: instruction for instruction in self._subject.disassembly().instructions}
