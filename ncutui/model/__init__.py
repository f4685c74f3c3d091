"""What every kind of profile is read into. Nothing here knows about files or screens."""

from .call import Argument, Call, Frame
from .code import Binary, Build, Code, Instruction, Place, Provenance, Scoreboards
from .finding import Excess, Finding, FindingTable, FocusMetric, Grade, Kind, Marker, Origin, Scope, Severity
from .launch import DURATION_METRIC, Launch, NvtxDomain, Process
from .metric import Instances, Metric, Metrics, MetricTable, Value
from .report import Contents, Device, Report, SessionInfo
from .section import MetricRef, Section
from .timeline import CallNode, Gap, Replay, Span, Sync

__all__ = [
    "DURATION_METRIC",
    "Argument",
    "Binary",
    "Build",
    "Call",
    "CallNode",
    "Code",
    "Contents",
    "Device",
    "Excess",
    "Finding",
    "FindingTable",
    "FocusMetric",
    "Frame",
    "Gap",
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
    "NvtxDomain",
    "Origin",
    "Place",
    "Process",
    "Provenance",
    "Replay",
    "Report",
    "Scope",
    "Scoreboards",
    "Section",
    "SessionInfo",
    "Severity",
    "Span",
    "Sync",
    "Value",
]
