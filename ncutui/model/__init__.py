"""What every kind of profile is read into. Nothing here knows about files or screens."""

from .code import Binary, Build, Code, Instruction, Place, Scoreboards
from .finding import Excess, Finding, FindingTable, FocusMetric, Grade, Kind, Marker, Origin, Scope, Severity
from .launch import DURATION_METRIC, Frame, Launch, Process
from .metric import Instances, Metric, Metrics, MetricTable, Value
from .report import Contents, Device, Report, SessionInfo
from .section import MetricRef, Section
from .timeline import CallNode, Span

__all__ = [
    "DURATION_METRIC",
    "Binary",
    "Build",
    "CallNode",
    "Code",
    "Contents",
    "Device",
    "Excess",
    "Finding",
    "FindingTable",
    "FocusMetric",
    "Frame",
    "Grade",
    "Instances",
    "Instruction",
    "Kind",
    "Launch",
    "Marker",
    "Metric",
    "MetricRef",
    "MetricTable",
    "Metrics",
    "Origin",
    "Place",
    "Process",
    "Report",
    "Scope",
    "Scoreboards",
    "Section",
    "SessionInfo",
    "Severity",
    "Span",
    "Value",
]
