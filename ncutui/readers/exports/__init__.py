"""What ncu printed: its details or raw page, as CSV or as text, anywhere among other output."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import BinaryIO

from ...errors import InputError
from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import Device, Launch, Metrics, Report, SessionInfo
from ...model.launch import capability
from ..decimal_mark import DecimalMark
from ..decoding import read_text
from .csv_pages import parse_csv
from .launches import LaunchMaker
from .lines import Line, plain_lines, ranks_by_line, split_streams
from .notebook import is_notebook, printed_by_cells
from .numbers import settle_decimal_mark
from .omissions import losses, remarks, unread_launches
from .others import NO_OUTPUT_IN_NOTEBOOK, NOT_A_REPORT, describe_binary, describe_text
from .printed import Printout
from .text_pages import parse_text
from .wrapping import unwrap

MAX_SUMMARISED_LAUNCHES = 200_000


def read(file: BinaryIO, name: str, decimal: DecimalMark | None = None) -> Report:
    """Return the launches that ncu printed. As the last reader to be tried, it also says what any other file is."""
    with file:
        if kind := describe_binary(file.read(64)):
            raise InputError(kind)
        file.seek(0)
        text = read_text(file)
    in_notebook = is_notebook(text)
    if in_notebook:
        text = printed_by_cells(text)

    prefixed = plain_lines(text)
    streams = split_streams(prefixed)
    ranks = ranks_by_line(prefixed, streams)
    streams = list(map(unwrap, streams))
    printout = Printout()
    for stream in streams:
        printout.extend(_parse(stream))
    lines = [text for stream in streams for _, text in stream]
    if not printout.launches:
        reason = "; ".join(unread_launches(printout)) or describe_text(lines)
        raise InputError(NO_OUTPUT_IN_NOTEBOOK if in_notebook and reason == NOT_A_REPORT else reason)

    maker = LaunchMaker(settle_decimal_mark(printout.entries(), decimal))
    launches = list(_launches(printout, maker, ranks))
    lost = losses(printout, lines)
    warnings = [*maker.warnings, *lost, *remarks(printout, launches, lines)]
    if in_notebook:
        warnings = [_in_cells(warning) for warning in warnings]
    return Report(name, launches, session=_session(launches), warnings=warnings, incomplete=bool(lost))


def _parse(stream: list[Line]) -> Printout:
    """Return the launches of one stream in the order printed, whether as CSV or as text."""
    printout, other_lines = parse_csv(stream)
    printout.extend(parse_text(other_lines))
    printout.launches.sort(key=lambda launch: launch.line)
    return printout


def _launches(printout: Printout, maker: LaunchMaker, ranks: Mapping[int, int | None]) -> Iterator[Launch]:
    """Yield the launches. They keep ncu's IDs, except that those of a later run follow on."""
    if sum(printed.count - 1 for printed in printout.launches) > MAX_SUMMARISED_LAUNCHES:
        raise InputError(f"this summary stands for more than the limit of {MAX_SUMMARISED_LAUNCHES:,} launches")
    next_id = 0
    for printed in printout.launches:
        launch = maker.launch(printed, max(printed.id, next_id), ranks.get(printed.line))
        yield launch
        # Rules and floors hold for one launch, so an average is repeated rather than multiplied.
        next_id = launch.id + printed.count
        yield from (replace(launch, id=launch_id) for launch_id in range(launch.id + 1, next_id))


def _in_cells(warning: str) -> str:
    return f"{warning} (lines are counted in the cells' output)" if "line " in warning else warning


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
