"""What reports and launches are called in headings and rows."""

from collections.abc import Sequence

from ..analysis.summary.rows import LaunchRow
from ..analysis.summary.summary import Summary
from ..model import Report
from .numbers import counted, duration, shape


def file_name(report: Report, among: Sequence[Report] = ()) -> str:
    """Without its folders, unless a report in another folder has the same name."""
    name = report.name.rpartition("/")[2]
    is_ambiguous = any(other.name != report.name and f"/{other.name}".endswith(f"/{name}") for other in among)
    return report.name if is_ambiguous else name


def headline(summary: Summary) -> str:
    """`zoo.ncu-rep · H200 · 10 launches · 1.80 ms`"""
    reports = summary.reports
    devices = dict.fromkeys(device.name for report in reports for device in report.session.devices[:1])
    total = summary.total_ns
    parts = [
        file_name(reports[0]) if len(reports) == 1 else counted(len(reports), "report"),
        ", ".join(name.removeprefix("NVIDIA ") for name in devices),
        counted(summary.launches, "launch"),
        "" if total is None else duration(total),
    ]
    return " · ".join(filter(None, parts))


def launch_label(summary: Summary, row: LaunchRow) -> str:
    return f"{file_name(row.report, summary.reports)} #{row.id}" if len(summary.reports) > 1 else f"#{row.id}"


def launch_shape(row: LaunchRow) -> str:
    return f"({shape(row.grid)}, {shape(row.block)})" if row.grid else ""


def launch_title(summary: Summary, row: LaunchRow) -> str:
    """`copy_strided #1 · 296 µs · memory-bound (L2 95%)`"""
    time = "" if row.duration_ns is None else duration(row.duration_ns)
    return " · ".join(filter(None, [f"{summary.names[row.full_name]} {launch_label(summary, row)}", time, row.verdict]))
