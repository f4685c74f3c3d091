"""A launch and its metrics, as a script sees them."""

from collections.abc import Callable, Iterator
from functools import cached_property

from ....model import Instances, Instruction, Metric, Value
from ....model.metric import as_number
from ....model.text import inert
from ...rule import MissingMetrics, Subject
from .interface import Interface

_ROLLUPS = ("", "avg", "max", "min", "sum")
_WORKLOADS = ("kernel", "range", "command list", "graph")


class IMetric(Interface):
    ValueKind_UNKNOWN, ValueKind_ANY, ValueKind_STRING, ValueKind_FLOAT = range(4)
    ValueKind_DOUBLE, ValueKind_UINT32, ValueKind_UINT64 = range(4, 7)
    RollupOperation_NONE, RollupOperation_AVG, RollupOperation_MAX, RollupOperation_MIN, RollupOperation_SUM = range(5)

    def __init__(self, metric: Metric, load_instances: Callable[[], Instances] = Instances) -> None:
        self._metric = metric
        self._load_instances = load_instances

    @cached_property
    def _instances(self) -> Instances:
        return self._load_instances()

    def __str__(self) -> str:
        return self._metric.name

    def name(self) -> str:
        return self._metric.name

    def unit(self) -> str:
        return self._metric.unit

    def description(self) -> str:
        """Reports do not store descriptions."""
        return ""

    def rollup_operation(self) -> int:
        return next((_ROLLUPS.index(part) for part in self.name().split(".")[1:] if part in _ROLLUPS), 0)

    def value(self, idx: int | None = None) -> Value:
        if idx is None:
            return self._metric.value
        return self._instances.values[idx] if 0 <= idx < self.num_instances() else None

    def has_value(self, instance: int | None = None) -> bool:
        return self.value(instance) is not None

    def kind(self, instance: int | None = None) -> int:
        kinds = {str: self.ValueKind_STRING, float: self.ValueKind_DOUBLE, int: self.ValueKind_UINT64}
        return kinds.get(type(self.value(instance)), self.ValueKind_UNKNOWN)

    def as_double(self, instance: int | None = None) -> float:
        value = self.value(instance)
        return float(value) if isinstance(value, int | float) else 0.0

    def as_uint64(self, instance: int | None = None) -> int:
        return int(as_number(self.value(instance)) or 0)

    def as_string(self, instance: int | None = None) -> str | None:
        value = self.value(instance)
        return value if isinstance(value, str) else None

    def num_instances(self) -> int:
        return len(self._instances.values)

    def has_correlation_ids(self) -> bool:
        return any(key is not None for key in self._instances.keys)

    def correlation_ids(self) -> "IMetric | None":
        keys = Instances(values=self._instances.keys)
        return IMetric(Metric(self.name(), None, ""), lambda: keys) if self.has_correlation_ids() else None


class ISourceInfo(Interface):
    def __init__(self, file: str, line: int) -> None:
        self._file, self._line = file, line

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
        return (launch.function_name, launch.full_name, launch.mangled_name)[name_base] or launch.full_name

    def workload_type(self) -> int:
        return _WORKLOADS.index(self._launch.kind)

    def metric_names(self) -> tuple[str, ...]:
        return tuple(self)

    def metric_by_name(self, metric_name: str) -> IMetric | None:
        if metric_name not in self:
            self.last_missing = inert(metric_name)
        return self.find(metric_name)

    def find(self, name: str) -> IMetric | None:
        metrics = self._launch.metrics
        if name not in self._metrics and name in metrics:
            self._metrics[name] = IMetric(metrics[name], lambda: metrics.instances(name))
        return self._metrics.get(name)

    def source_files(self) -> dict[str, str]:
        named = {instruction.file: "" for instruction in self._instructions.values() if instruction.file}
        return named | dict(self._subject.code().sources)

    def source_info(self, address: int) -> ISourceInfo | None:
        instruction = self._instruction(address)
        return None if instruction.line is None else ISourceInfo(instruction.file, instruction.line)

    def sass_by_pc(self, address: int) -> str:
        return self._instruction(address).sass

    def ptx_by_pc(self, address: int) -> str:
        return self._instruction(address).ptx

    def _instruction(self, address: int) -> Instruction:
        return self._instructions.get(address) or Instruction(address)

    @cached_property
    def _instructions(self) -> dict[int, Instruction]:
        return {instruction.address: instruction for instruction in self._subject.disassembly().instructions}
