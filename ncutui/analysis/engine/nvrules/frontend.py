"""Turns what a script says into findings and markers."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, Literal

from ....model import Finding, FindingTable, FocusMetric, Marker, Severity
from ....model.text import inert
from ...rule import Subject
from .interface import Interface, Map

_FOCUS_SEVERITIES: tuple[Literal["default", "low", "high"], ...] = ("default", "low", "high")


class MsgType(IntEnum):
    NONE = Severity.INFO
    OK = Severity.OK
    OPTIMIZATION = Severity.OPTIMIZATION
    WARNING = Severity.WARNING
    ERROR = Severity.ERROR


class MarkerKind(IntEnum):
    SASS = 0
    SOURCE = 1
    NONE = 2


class IFrontend(Interface):
    MsgType_MSG_NONE, MsgType_MSG_OK, MsgType_MSG_OPTIMIZATION, MsgType_MSG_WARNING, MsgType_MSG_ERROR = MsgType
    MarkerKind_SASS, MarkerKind_SOURCE, MarkerKind_NONE = MarkerKind
    Severity_SEVERITY_DEFAULT, Severity_SEVERITY_LOW, Severity_SEVERITY_HIGH = range(3)
    SpeedupType_LOCAL, SpeedupType_GLOBAL = 1, 2

    def __init__(self, subject: Subject, title: str) -> None:
        self._subject = subject
        self._title = title
        self._findings: dict[int, Finding] = {}
        self._markers: list[Marker] = []

    def message(self, *args: Any) -> int:
        """Add a finding, and return its ID. The arguments are `[type,] text[, name]`."""
        if not isinstance(args[0], int):
            args = (MsgType.NONE, *args)
        severity, text, *names = args
        title = self._title
        if names and names[0]:
            title = str(names[0])
        stored_twin = f"{self._subject.rule.name}:{title}"  # Where ncu ran the same script.
        message_id = len(self._findings)
        self._findings[message_id] = self._subject.finding(title, str(text), Severity(severity), same_as=(stored_twin,))
        return message_id

    def speedup(self, message_id: int, type: int, estimated_speedup: float) -> bool:
        scope = "global" if type == self.SpeedupType_GLOBAL else "local"
        percent = min(estimated_speedup, 100)  # Errors between passes can take a sound script's estimate past it.
        return self._amend(message_id, speedup_pct=percent, speedup_scope=scope)

    def focus_metric(self, message_id: int, metric_name: str, metric_value: float, severity: int, info: str) -> bool:
        focus = FocusMetric(metric_name, metric_value, _FOCUS_SEVERITIES[severity], info)
        if message_id not in self._findings:
            return False
        earlier = self._findings[message_id].focus_metrics
        return self._amend(message_id, focus_metrics=(*earlier, focus))

    def generate_table(
        self,
        message_id: int,
        header: Sequence[str],
        data: Sequence[Sequence[Any]],
        config: Mapping[str, Any] | None = None,
    ) -> None:
        if any(len(row) != len(header) for row in data):
            raise ValueError("each row of a table needs one cell for each column of its header")
        config = config or {}
        if order := config.get("sort_by"):
            data = _sorted_rows(data, header, order)
        table = FindingTable(config.get("title", ""), tuple(header), tuple(map(tuple, data)))
        earlier = self._findings[message_id].tables
        self._amend(message_id, tables=(*earlier, table))

    def source_marker(self, text: str, address_or_line: int, kind: int, *rest: Any) -> None:
        """Mark an instruction or a source line. The `rest` of the arguments are `[file name,] [type]`."""
        file = next((part for part in rest if isinstance(part, str)), "")
        message_type = next((part for part in rest if isinstance(part, int)), MsgType.NONE)
        marker = Marker(inert(text), Severity(message_type))
        if kind == MarkerKind.SOURCE:
            self._markers.append(marker._replace(file=inert(file), line=int(address_or_line)))
        else:
            self._markers.append(marker._replace(address=int(address_or_line)))

    def load_chart_from_file(self, filename: str) -> None:
        text = f"This script's chart, {filename}, is not drawn: ncutui does not support charts in rules."
        self.message(text, "Chart not drawn")

    def send_dict_to_children(self, dict: Mapping[str, Any]) -> None:
        self._subject.share(dict)

    def receive_dict_from_parent(self, parent_id: str) -> Map[Any]:
        return Map(self._subject.parent(parent_id))

    def finish(self) -> list[Finding]:
        """Return the findings. As in a report, a script's markers belong to all of its messages."""
        self._subject.markers += self._markers
        return [finding._replace(markers=tuple(self._markers)) for finding in self._findings.values()]

    def _amend(self, message_id: int, **fields: Any) -> bool:
        """Change a finding, and return whether there is one with this ID."""
        if message_id not in self._findings:
            return False
        self._findings[message_id] = self._findings[message_id]._replace(**fields)
        return True


def _sorted_rows(
    rows: Sequence[Sequence[Any]], header: Sequence[str], order: Mapping[str, Any]
) -> Sequence[Sequence[Any]]:
    """Return a table's rows in the order of a column, which is given by its title or its index."""
    column = order["column"]
    if isinstance(column, str):
        column = list(header).index(column)
    return sorted(rows, key=itemgetter(column), reverse=order.get("order") == "descending")
