"""What a script gets from `import RequestedMetrics`: its metrics, fetched at once and by short names."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from ....model import Metric, Value
from ....model.text import inert
from ...rule import MissingMetrics
from .action import IAction
from .api import IContext
from .frontend import MsgType
from .metric import IMetric


class Importance(Enum):
    OPTIONAL = 1
    REQUIRED = 2


class MetricRequest(NamedTuple):
    name: str
    alias: str | None = None
    importance: Importance = Importance.REQUIRED
    default_value: Value = 0.0
    warn_when_missing: bool = True


class _Found(dict[str, IMetric | None]):
    """Metrics by name and by alias. A script that trips over a missing one is then known to have needed it."""

    def __init__(self, action: IAction) -> None:
        self.names: dict[str, str] = {}
        self._action = action

    def __getitem__(self, key: str) -> IMetric | None:
        metric = super().__getitem__(key)
        if metric is None:
            self._action.last_missing = inert(self.names.get(key, key))
        return metric


class RequestedMetricsParser:
    def __init__(self, handle: IContext, action: IAction) -> None:
        self._frontend = handle.frontend()
        self._action = action

    def parse(self, requested_metrics: Iterable[MetricRequest]) -> dict[str, IMetric | None]:
        """Return each metric by its name and its alias. A missing one skips the rule, unless it is optional."""
        requests = list(requested_metrics)
        required = [request.name for request in requests if request.importance is Importance.REQUIRED]
        missing = [inert(name) for name in required if name not in self._action]
        if missing:
            raise MissingMetrics(*missing)
        self._warn_of_the_first_missing(requests)
        found = _Found(self._action)
        for request in requests:
            metric = self._action.find(request.name) or _default(request)
            found[request.name] = metric
            if request.alias:
                found[request.alias] = metric
                found.names[request.alias] = request.name
        return found

    def _warn_of_the_first_missing(self, requests: Iterable[MetricRequest]) -> None:
        for name, *_, should_warn in requests:
            if should_warn and name not in self._action:
                text = f"{name} was not collected, so this rule may say less. Add it with --metrics {name}"
                self._frontend.message(MsgType.WARNING, text, "Missing metric")
                return


def _default(request: MetricRequest) -> IMetric | None:
    """Return what stands in for an optional metric that is missing, unless its default is None."""
    if request.default_value is None:
        return None
    return IMetric(Metric(request.name, request.default_value, ""))
