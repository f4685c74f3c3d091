"""A launch, as a script sees it."""

from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from ....model import Instruction
from ....model.text import inert
from ...rule import MissingMetrics, Subject
from .interface import Interface, Map
from .metric import IMetric, IMutableMetric
from .nvtx import INvtxState

_WORKLOADS = ("kernel", "range", "command list", "graph")
"""In the order of the `WorkloadType` constants."""
_ADDED: WeakKeyDictionary[Subject, dict[str, IMutableMetric]] = WeakKeyDictionary()
"""The metrics that scripts have added to a launch, for those that run after them."""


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
        self._added = _ADDED.setdefault(subject, {})
        self.last_missing = ""
        """The latest metric that was asked for in vain."""

    def __getitem__(self, key: str) -> IMetric:
        if not isinstance(key, str):
            raise TypeError("a metric is looked up by its name")
        if metric := self.find(key):
            return metric
        raise MissingMetrics(inert(key))

    def __contains__(self, name: str) -> bool:
        return name in self._launch.metrics or name in self._added

    def __iter__(self) -> Iterator[str]:
        return iter(self.metric_names())

    def __len__(self) -> int:
        return len(self.metric_names())

    def __str__(self) -> str:
        return self.name()

    def name(self, name_base: int = NameBase_FUNCTION) -> str:
        launch = self._launch
        names = (launch.function_name, launch.full_name, launch.mangled_name)
        return names[name_base] or launch.full_name

    def workload_type(self) -> int:
        return _WORKLOADS.index(self._launch.kind)

    def metric_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._launch.metrics, *self._added]))

    def metric_by_name(self, metric_name: str) -> IMetric | None:
        if metric_name not in self:
            self.last_missing = inert(metric_name)
        return self.find(metric_name)

    def find(self, name: str) -> IMetric | None:
        """Return a metric if it was collected. This is not part of the API, and notes nothing as missing."""
        if name in self._added:
            return self._added[name]
        metrics = self._launch.metrics
        if name not in self._metrics and name in metrics:
            self._metrics[name] = IMetric(metrics[name], lambda: metrics.instances(name))
        return self._metrics.get(name)

    def add_metric(self, value_name: str) -> IMutableMetric:
        """Return a new metric. It hides any of that name, as a report holds those that ncu's own scripts added."""
        self._added[value_name] = IMutableMetric(value_name)
        return self._added[value_name]

    def add_integer_metric(self, value_name: str, value_kind: int, value: int) -> bool:
        return self.add_metric(value_name).set_uint64(value_kind, value)

    def add_double_metric(self, value_name: str, value_kind: int, value: float) -> bool:
        return self.add_metric(value_name).set_double(value_kind, value)

    def add_string_metric(self, value_name: str, value_kind: int, value: str) -> bool:
        return self.add_metric(value_name).set_string(value_kind, value)

    def nvtx_state(self) -> INvtxState | None:
        domains = self._subject.report.nvtx_domains(self._launch)
        return INvtxState(domains) if domains else None

    def source_files(self) -> Map[str]:
        """Return each file's text, which is empty where the report does not embed it."""
        named = {instruction.file: "" for instruction in self._instructions.values() if instruction.file}
        return Map(named | dict(self._subject.code().sources))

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
