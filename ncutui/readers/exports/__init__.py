"""What ncu printed: its details or raw page, as CSV or as text, anywhere among other output."""

import re
from typing import BinaryIO

from ...errors import InputError
from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import Device, Launch, Metrics, Report, SessionInfo
from ...model.launch import capability
from ...model.text import inert
from ..decimal_mark import DecimalMark
from ..decoding import read_text
from .csv_pages import parse_csv
from .launches import LaunchMaker
from .numbers import settle_decimal_mark
from .others import describe_binary, describe_text, first_error
from .text_pages import parse_text

# What a terminal recording or a CI service adds: colours, and the time at the start of each line.
_DECORATION = re.compile(r"\x1b\[[0-9;]{0,20}[mK]|^\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ")


def read(file: BinaryIO, name: str, decimal: DecimalMark | None = None) -> Report:
    """Return the launches that ncu printed. As the last reader to be tried, it also says what any other file is."""
    with file:
        if kind := describe_binary(file.read(64)):
            raise InputError(kind)
        file.seek(0)
        lines = _plain_lines(read_text(file))
    printout = parse_csv(lines)
    if not printout.launches:
        printout = parse_text(lines)
    if not printout.launches:
        raise InputError(describe_text(lines))

    mark = settle_decimal_mark(printout.entries(), decimal)
    maker = LaunchMaker(mark)
    launches = [maker.launch(printed) for printed in printout.launches]
    warnings = maker.warnings
    if printout.lost_lines:
        warnings.append(_lost_lines_warning(printout.lost_lines))
    error = first_error(lines)
    if error:
        warnings.append(f"ncu reported an error, so launches may be missing or unmeasured: {inert(error)}")
    incomplete = bool(printout.lost_lines or error)
    return Report(name, launches, session=_session(launches), warnings=warnings, incomplete=incomplete)


def _lost_lines_warning(numbers: list[int]) -> str:
    first, *others = numbers
    warning = f"line {first} is cut short or damaged and is left out"
    if others:
        warning += f", as are {len(others):,} more"
    return warning


def _plain_lines(text: str) -> list[str]:
    """Return the lines as ncu printed them, whatever ends them and whatever a log has added."""
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    lines = []
    for line in text.split("\n"):
        # Few lines are decorated, and testing for that is much quicker than the pattern.
        may_have_a_time = line[10:11] == "T"
        if may_have_a_time or "\x1b" in line:
            line = _DECORATION.sub("", line)
        lines.append(line)
    return lines


def _session(launches: list[Launch]) -> SessionInfo:
    """Return what the launches tell of the session. Only the raw page names the device."""
    first = launches[0]
    facts = {"Host": first.process.host, "Program": first.process.name}
    if version := capability(first.metrics):
        major, minor = version
        facts["Compute capability"] = f"{major}.{minor}"
    known_facts = {label: fact for label, fact in facts.items() if fact}
    metrics_by_device = {launch.device: launch.metrics for launch in launches if launch.device}
    devices = tuple(_device(name, metrics) for name, metrics in metrics_by_device.items())
    return SessionInfo(known_facts, devices)


def _device(name: str, metrics: Metrics) -> Device:
    attributes = {key: metrics.value(key) for key in metrics if key.startswith(ATTRIBUTE_PREFIX)}
    return Device(name, attributes)
