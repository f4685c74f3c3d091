"""Runs ncu or Proton, and explains their failures."""

from .derive import request_from, zoom
from .failures import Failure
from .logging_in import log_in
from .modes import Instrumentation, Mode, PcSampling, parse_mode
from .request import PRESETS, NcuRequest, ProtonRequest, Request, parse_environment, split_words
from .run import Run, Status
from .sudo import ask_for_password, needs_password

__all__ = [
    "PRESETS",
    "Failure",
    "Instrumentation",
    "Mode",
    "NcuRequest",
    "PcSampling",
    "ProtonRequest",
    "Request",
    "Run",
    "Status",
    "ask_for_password",
    "log_in",
    "needs_password",
    "parse_environment",
    "parse_mode",
    "request_from",
    "split_words",
    "zoom",
]
