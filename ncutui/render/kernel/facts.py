"""How a launch was made: its names, its shape, and who launched it."""

from rich.text import Text

from ...code.sources import base_name
from ...model import Frame, Launch
from .. import style
from ..numbers import shape
from ..page import Cells, Grid, Heading, Page, facts_grid

_STACK_TITLES = {"python": "Python call stack", "native": "Native call stack"}


def launch_facts_page(launch: Launch) -> Page:
    """Return a table of what is known of the launch, and its call stacks."""
    page: Page = [facts_grid(_facts(launch))]
    for language, title in _STACK_TITLES.items():
        rows = [_frame_row(frame) for frame in launch.stack if frame.language == language]
        if rows:
            page += [Heading(title), Grid((), rows, "ll")]
    return page


def _facts(launch: Launch) -> dict[str, str]:
    facts = {"Name": launch.full_name}
    if launch.mangled_name != launch.full_name:
        facts["Mangled"] = launch.mangled_name
    if launch.kind != "kernel":
        facts["Kind"] = launch.kind
    if launch.grid:
        facts["Grid"] = shape(launch.grid)
    if launch.block:
        facts["Block"] = shape(launch.block)
    if launch.count > 1:
        facts["Launches"] = f"{launch.count:,}, added up"
    facts["Device"] = launch.device
    if launch.stream is not None:
        facts["Stream"] = str(launch.stream)
    if launch.process.pid:
        facts["Process"] = f"{launch.process.name} ({launch.process.pid})"
        if launch.process.host:
            facts["Process"] += f" on {launch.process.host}"
    facts["Ranges"] = " › ".join(launch.ranges)
    return facts


def _frame_row(frame: Frame) -> Cells:
    if frame.file:
        place = f"{base_name(frame.file)}:{frame.line}"
    else:
        place = base_name(frame.module)
    return [frame.function or "?", Text(place, style.MUTED)]
