"""What a script gets from `import NvRules`. The handle that it is given is the context itself."""

from collections.abc import Iterable
from typing import Any, NoReturn

from ...rule import Subject
from .action import IAction, ISourceInfo
from .frontend import IFrontend, MarkerKind, MsgType
from .interface import Container, Interface, Map, Unsupported
from .metric import IMetric, IMutableMetric
from .nvtx import INvtxDomainInfo, INvtxRange, INvtxState

__all__ = [
    "IAction",
    "IBackend",
    "IContext",
    "IController",
    "IEvaluator",
    "IFrontend",
    "IMetric",
    "IMutableMetric",
    "INvtxDomainInfo",
    "INvtxRange",
    "INvtxState",
    "IRange",
    "ISourceInfo",
    "MarkerKind",
    "MsgType",
    "get_context",
    "get_evaluator",
    "get_version",
    "map_string_double",
    "map_string_string",
    "raise_exception",
    "require_metrics",
    "require_rules",
]

MANUAL_VERSION = "2026.1.0"
"""The version of Nsight Compute whose manual this follows."""

map_string_string = Map[str]
map_string_double = Map[float]


class IRange(Container[IAction]):
    def num_actions(self) -> int:
        return len(self)

    def action_by_idx(self, idx: int) -> IAction | None:
        return self._at(idx)


class IEvaluator(Interface):
    def __init__(self) -> None:
        self.metrics: list[str] = []

    def require_metric(self, metric: str) -> None:
        self.metrics.append(metric)

    def require_rule(self, rule: str) -> None:
        """Do nothing: this only allows a rule to be proposed."""


class IController(Interface):
    def propose_rule(self, rule: str) -> None:
        """Do nothing: every rule runs anyway."""


class IBackend(Interface):
    def get_opcodes(self, action: IAction, pipeline: str) -> tuple[str, ...]:
        """Return none: which opcodes a pipeline runs is known only inside Nsight Compute."""
        return ()


class IContext(Container[IRange]):
    def __init__(self, subject: Subject, title: str) -> None:
        self.action = IAction(subject)
        self.evaluator = IEvaluator()
        self._frontend = IFrontend(subject, title)
        super().__init__([IRange([self.action])])

    def num_ranges(self) -> int:
        return len(self)

    def range_by_idx(self, idx: int) -> IRange | None:
        return self._at(idx)

    def frontend(self) -> IFrontend:
        return self._frontend

    def controller(self) -> IController:
        return IController()

    def backend(self) -> IBackend:
        return IBackend()


def get_context(handle: IContext) -> IContext:
    return handle


def get_evaluator(handle: IContext) -> IEvaluator:
    return handle.evaluator


def get_version(handle: IContext | None = None) -> str:
    return MANUAL_VERSION


def raise_exception(handle: IContext, message: str) -> NoReturn:
    raise SystemError(message)


def require_metrics(handle: IContext, metrics: Iterable[str]) -> None:
    handle.evaluator.metrics += metrics


def require_rules(handle: IContext, rules: Iterable[str]) -> None:
    """Do nothing: this only allows rules to be proposed."""


def __getattr__(name: str) -> Any:
    raise Unsupported(f"NvRules.{name}")
