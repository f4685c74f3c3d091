"""Pages of plain facts: the session, the devices, and how a launch was made."""

from collections.abc import Iterable, Mapping

from rich.text import Text

from ..code.sources import base_name
from ..model import Frame, Launch, Report
from . import style
from .numbers import number, scaled, shape
from .page import Grid, Heading, Page, Prose

_MOST_INSTANCES = 500
_LARGEST_CODE = 1 << 32


def session_page(reports: Iterable[Report], errors: Iterable[str] = ()) -> Page:
    page: Page = [Prose(Text(f"! {error}", style.BAD)) for error in errors]
    for report in reports:
        session = report.session
        page += [Heading(report.name, 2), *(Prose(Text(f"! {warning}", style.BAD)) for warning in report.warnings)]
        page.append(_facts({"Command": session.command, **session.facts}))
        for device in session.devices:
            attributes = {
                name.removeprefix("device__attribute_"): number(value) for name, value in device.attributes.items()
            }
            page += [Heading(device.name), _facts(attributes)]
    return page


def launch_facts_page(launch: Launch) -> Page:
    process = launch.process
    facts = {
        "Name": launch.full_name,
        "Mangled": launch.mangled_name if launch.mangled_name != launch.full_name else "",
        "Kind": launch.kind if launch.kind != "kernel" else "",
        "Grid": shape(launch.grid) if launch.grid else "",
        "Block": shape(launch.block) if launch.block else "",
        "Launches": f"{launch.count:,}, added up" if launch.count > 1 else "",
        "Device": launch.device,
        "Stream": "" if launch.stream is None else str(launch.stream),
        "Process": f"{process.name} ({process.pid}) on {process.host}".removesuffix(" on ") if process.pid else "",
        "Ranges": " › ".join(launch.ranges),
    }
    page: Page = [_facts(facts)]
    for language, title in (("python", "Python call stack"), ("native", "Native call stack")):
        if frames := [frame for frame in launch.stack if frame.language == language]:
            page += [Heading(title), Grid((), [[frame.function or "?", _where(frame)] for frame in frames], "ll")]
    return page


def metric_page(launch: Launch, name: str, description: str) -> Page:
    """One metric in full."""
    page: Page = [Heading(name), Prose(description or Text("No description is available.", style.MUTED)), Prose("")]
    if name not in launch.metrics:
        return [*page, Prose(f"It was not collected: ncu --metrics {name}")]
    _, value, unit = launch.metrics[name]
    exact = "" if value is None or isinstance(value, str) else f"{value} {unit}"
    page.append(_facts({"Value": " ".join(scaled(value, unit)), "Exactly": exact}))
    keys, values = launch.metrics.instances(name)
    if len(keys) > 1:
        first_address = min(launch.function_starts, default=float("inf"))
        labels = [
            f"offset {launch.offset(key):#x}"
            if isinstance(key, int) and 0 <= key - first_address < _LARGEST_CODE
            else number(key)
            for key in keys[:_MOST_INSTANCES]
        ]
        title = f"{len(keys):,} instances" + (
            f", of which the first {_MOST_INSTANCES}" if len(keys) > _MOST_INSTANCES else ""
        )
        page += [
            Heading(title),
            Grid((), [[label, number(part)] for label, part in zip(labels, values, strict=False)], "lr"),
        ]
    return page


def _facts(facts: Mapping[str, str]) -> Grid:
    return Grid((), [[Text(label, style.MUTED), fact] for label, fact in facts.items() if fact], "ll")


def _where(frame: Frame) -> Text:
    return Text(f"{base_name(frame.file)}:{frame.line}" if frame.file else base_name(frame.module), style.MUTED)
