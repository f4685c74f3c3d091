"""What every kind of profile is read into. Nothing here knows about files or screens."""

from .code import Code, Instruction
from .finding import Excess, Finding, FindingTable, FocusMetric, Grade, Marker, Origin, Scope, Severity
from .launch import DURATION, Frame, Launch, Process
from .metric import Instances, Metric, Metrics, MetricTable, Value
from .report import Device, Report, SessionInfo
from .section import MetricRef, Section
from .timeline import CallNode, Span

__all__ = [
    "DURATION",
    "CallNode",
    "Code",
    "Device",
    "Excess",
    "Finding",
    "FindingTable",
    "FocusMetric",
    "Frame",
    "Grade",
    "Instances",
    "Instruction",
    "Launch",
    "Marker",
    "Metric",
    "MetricRef",
    "MetricTable",
    "Metrics",
    "Origin",
    "Process",
    "Report",
    "Scope",
    "Section",
    "SessionInfo",
    "Severity",
    "Span",
    "Value",
]
