"""What ncu printed: its details or raw page, as CSV or as text, anywhere among other output."""

import re
from typing import BinaryIO

from ...errors import InputError
from ...model import Device, Launch, Report, Session
from ...model.text import inert
from ..decoding import read_text
from .csv_pages import parse_csv
from .launches import LaunchMaker
from .numbers import DecimalMark, settle_decimal_mark
from .others import describe_binary, describe_text, first_error
from .text_pages import parse_text

_LINE_END = re.compile(r"\r*\n|\r")
# What a terminal recording or a CI service adds: colours, and the time at the start of each line.
_DECORATION = re.compile(r"\x1b\[[0-9;]{0,20}[mK]|^\d{4}-\d\d-\d\dT[\d:.]{8,20}Z ")


def read(file: BinaryIO, name: str, decimal: DecimalMark | None = None) -> Report:
    """The last resort among readers, so it also says what a file is that none of them can open."""
    with file:
        if kind := describe_binary(file.read(64)):
            raise InputError(kind)
        file.seek(0)
        lines = [
            _DECORATION.sub("", line) if _is_decorated(line) else line for line in _LINE_END.split(read_text(file))
        ]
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


def _is_decorated(line: str) -> bool:
    return line[10:11] == "T" or "\x1b" in line


def _session(launches: list[Launch]) -> Session:
    process = launches[0].process
    facts = {"Host": process.host, "Program": process.name}
    devices = {}
    for launch in launches:
        major, minor = (launch.metrics.value(f"device__attribute_compute_capability_{x}") for x in ("major", "minor"))
        name = launch.device or ("" if major is None else f"sm_{major}{minor}")
        if name and name not in devices:
            attributes = {key: launch.metrics.value(key) for key in launch.metrics if key.startswith("device__")}
            devices[name] = Device(name, attributes)
    return Session({label: fact for label, fact in facts.items() if fact}, tuple(devices.values()))
