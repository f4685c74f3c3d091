"""What reports, launches and instructions are called in headings and rows."""

from collections.abc import Sequence

from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary
from ..model import Launch, Report
from .numbers import counted, duration, shape


def file_name(report: Report, among: Sequence[Report] = ()) -> str:
    """Return a report's name without its folders, unless a report in another folder has the same name."""
    name = _base_name(report)
    for other in among:
        if other.name != report.name and _base_name(other) == name:
            return report.name
    return name


def run_name(reports: Sequence[Report], among: Sequence[Report] = ()) -> str:
    """Return `zoo.ncu-rep`, or `3 reports`."""
    if len(reports) == 1:
        return file_name(reports[0], among)
    return counted(len(reports), "report")


def report_title(title: str, report: Report, summary: Summary) -> str:
    """Return the title of one report's part of a page, which names the report if there are several."""
    if len(summary.reports) == 1:
        return title
    return f"{title} of {file_name(report, summary.reports)}"


def headline(summary: Summary) -> str:
    """Return `zoo.ncu-rep · H200 · 10 launches · 1.80 ms`."""
    devices = [report.session.devices[0].name for report in summary.reports if report.session.devices]
    device_names = ", ".join(short_device_name(name) for name in dict.fromkeys(devices))
    launches = counted(summary.launches, "launch")
    name = run_name(summary.reports)
    if summary.joined:
        name += f" + {run_name(summary.joined)}"
    return _dotted(name, device_names, launches, _known_duration(summary.total_ns))


def short_device_name(name: str) -> str:
    return name.removeprefix("NVIDIA ")


def launch_label(summary: Summary, row: LaunchRow) -> str:
    """Return `#3`, after its rank or its report's name if there are several."""
    if summary.is_one_job:
        return f"rank {row.rank} #{row.id}"
    if len(summary.reports) > 1:
        return f"{file_name(row.report, summary.reports)} #{row.id}"
    return f"#{row.id}"


def launch_shape(row: LaunchRow) -> str:
    """Return the grid and the block, as in `(4096, 32×8)`."""
    if not row.grid:
        return ""
    return f"({shape(row.grid)}, {shape(row.block)})"


def launch_title(summary: Summary, row: LaunchRow) -> str:
    """Return `copy_strided #1 · 296 µs · memory-bound (L2 95%)`."""
    name = f"{summary.names[row.full_name]} {launch_label(summary, row)}"
    return _dotted(name, _known_duration(row.duration_ns), row.verdict)


def offset_label(launch: Launch, address: int) -> str:
    """Return an instruction's offset, as in `0x0300`, or in a range of several functions, `fn 2+0x0300`."""
    offset = f"0x{launch.offset(address):04x}"
    if len(launch.function_starts) <= 1:
        return offset
    # The report does not list the names of the functions in the order of their addresses.
    function = sum(start <= address for start in launch.function_starts)
    return f"fn {function}+{offset}"


def _base_name(report: Report) -> str:
    return report.name.rpartition("/")[2]


def _known_duration(nanoseconds: float | None) -> str:
    return "" if nanoseconds is None else duration(nanoseconds)


def _dotted(*parts: str) -> str:
    return " · ".join(part for part in parts if part)
