"""Turns what a script says into findings and markers."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import Any, Literal

from ....model import Finding, FindingTable, FocusMetric, Marker, Severity
from ....model.text import inert
from ...rule import Subject
from .interface import Interface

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
        """`message([type,] text[, name])`"""
        kind, text, *name = args if isinstance(args[0], int) else (MsgType.NONE, *args)
        title = str(name[0]) if name and name[0] else self._title
        stored_twin = f"{self._subject.rule.name}:{title}"  # Where ncu ran the same script.
        self._findings[len(self._findings)] = self._subject.finding(
            title, str(text), Severity(kind), same_as=(stored_twin,)
        )
        return len(self._findings) - 1

    def speedup(self, message_id: int, type: int, estimated_speedup: float) -> bool:
        scope = "global" if type == self.SpeedupType_GLOBAL else "local"
        return self._amend(message_id, speedup_pct=estimated_speedup, speedup_scope=scope)

    def focus_metric(self, message_id: int, metric_name: str, metric_value: float, severity: int, info: str) -> bool:
        focus = FocusMetric(metric_name, metric_value, _FOCUS_SEVERITIES[severity], info)
        earlier = self._findings[message_id].focus_metrics if message_id in self._findings else ()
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
            column = list(header).index(order["column"]) if isinstance(order["column"], str) else order["column"]
            data = sorted(data, key=itemgetter(column), reverse=order.get("order") == "descending")
        table = FindingTable(config.get("title", ""), tuple(header), tuple(map(tuple, data)))
        self._amend(message_id, tables=(*self._findings[message_id].tables, table))

    def source_marker(self, text: str, address_or_line: int, kind: int, *rest: Any) -> None:
        """`rest` is `[file name,] [type]`."""
        file = next((inert(part) for part in rest if isinstance(part, str)), "")
        severity = Severity(next((part for part in rest if isinstance(part, int)), MsgType.NONE))
        if kind == MarkerKind.SOURCE:
            self._markers.append(Marker(inert(text), severity, file=file, line=int(address_or_line)))
        else:
            self._markers.append(Marker(inert(text), severity, address=int(address_or_line)))

    def load_chart_from_file(self, filename: str) -> None:
        self.message(f"This script's chart, {filename}, is not drawn: ncutui does not support charts in rules.")

    def send_dict_to_children(self, dict: Mapping[str, Any]) -> None:
        self._subject.share(dict)

    def receive_dict_from_parent(self, parent_id: str) -> dict[str, Any]:
        return self._subject.parent(parent_id)

    def finish(self) -> list[Finding]:
        """As in a report, a script's markers belong to all of its messages."""
        self._subject.markers += self._markers
        return [finding._replace(markers=tuple(self._markers)) for finding in self._findings.values()]

    def _amend(self, message_id: int, **fields: Any) -> bool:
        if message_id in self._findings:
            self._findings[message_id] = self._findings[message_id]._replace(**fields)
        return message_id in self._findings
