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
    default_value: Value = None
    warn_when_missing: bool = True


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
        found = {}
        for request in requests:
            metric = self._action.find(request.name) or self._stand_in(request)
            found[request.name] = metric
            if request.alias:
                found[request.alias] = metric
        return found

    def _stand_in(self, request: MetricRequest) -> IMetric | None:
        """Return the default of an optional metric that is missing, if it has one."""
        if request.warn_when_missing:
            text = f"{request.name} was not collected, so this rule may say less. Add it with --metrics {request.name}"
            self._frontend.message(MsgType.WARNING, text, "Missing metric")
        if request.default_value is None:
            return None
        return IMetric(Metric(request.name, request.default_value, ""))
