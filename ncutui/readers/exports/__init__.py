"""What ncu printed: its details or raw page, as CSV or as text, anywhere among other output."""

import re
from typing import BinaryIO

from ...errors import InputError
from ...model import Device, Launch, Report, SessionInfo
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
    """The last resort among readers, so it also says what a file is that none of them can open."""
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
    maker = LaunchMaker(settle_decimal_mark(printout.entries(), decimal))
    launches = [maker.launch(printed) for printed in printout.launches]
    warnings = maker.warnings
    if printout.lost_lines:
        count, first = len(printout.lost_lines), printout.lost_lines[0]
        more = f", as are {count - 1:,} more" if count > 1 else ""
        warnings.append(f"line {first} is cut short or damaged and is left out{more}")
    if error := first_error(lines):
        warnings.append(f"ncu reported an error, so launches may be missing or unmeasured: {inert(error)}")
    return Report(name, launches, session=_session(launches), warnings=warnings, incomplete=bool(printout.lost_lines))


def _plain_lines(text: str) -> list[str]:
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    # Few lines are decorated, and testing for that is much quicker than the pattern.
    return [_DECORATION.sub("", line) if line[10:11] == "T" or "\x1b" in line else line for line in text.split("\n")]


def _session(launches: list[Launch]) -> SessionInfo:
    """Only the raw page names the device."""
    first = launches[0]
    facts = {
        "Host": first.process.host,
        "Program": first.process.name,
        "Compute capability": ".".join(map(str, capability(first.metrics) or ())),
    }
    metrics_by_device = {launch.device: launch.metrics for launch in launches if launch.device}
    devices = [
        Device(name, {key: metrics.value(key) for key in metrics if key.startswith("device__attribute_")})
        for name, metrics in metrics_by_device.items()
    ]
    return SessionInfo({label: fact for label, fact in facts.items() if fact}, tuple(devices))
