"""Pages of plain facts: the session, the devices, and how a launch was made."""

from rich.text import Text

from ...code.sources import base_name
from ...model import Frame, Launch
from .. import style
from ..numbers import shape
from ..page import Grid, Heading, Page, facts_grid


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
    page: Page = [facts_grid(facts)]
    for language, title in (("python", "Python call stack"), ("native", "Native call stack")):
        if frames := [frame for frame in launch.stack if frame.language == language]:
            page += [Heading(title), Grid((), [[frame.function or "?", _where(frame)] for frame in frames], "ll")]
    return page


def _where(frame: Frame) -> Text:
    return Text(f"{base_name(frame.file)}:{frame.line}" if frame.file else base_name(frame.module), style.MUTED)
