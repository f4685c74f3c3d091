"""How a launch was made: its names, its shape, and who launched it."""

from rich.text import Text

from ...analysis.kernel.nvtx_calls import call_of
from ...analysis.kernel.topology import numa_rows
from ...code.sources import base_name
from ...model import Argument, Call, Frame, Launch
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
    if call := call_of(launch):
        facts |= _call_facts(call)
    if launch.grid:
        facts["Grid"] = shape(launch.grid)
    if launch.block:
        facts["Block"] = shape(launch.block)
    if launch.count > 1:
        facts["Launches"] = f"{launch.count:,}, added up"
    facts["Device"] = launch.device
    facts["Nearest to it"] = _nearest_cpus(launch)
    if launch.stream is not None:
        facts["Stream"] = str(launch.stream)
    if launch.process.pid:
        name, pid = launch.process.name, launch.process.pid
        facts["Process"] = f"{name} ({pid})" if name else str(pid)
        if launch.process.host:
            facts["Process"] += f" on {launch.process.host}"
    facts["Ranges"] = " › ".join(launch.ranges)
    return facts


def _nearest_cpus(launch: Launch) -> str:
    """Return `CPUs 0-15, node 0` on a machine of one GPU. With several, they have a section."""
    rows = numa_rows(launch)
    if len(rows) != 1:
        return ""
    _, cpus, cpu_node, memory_node = rows[0]
    parts = {"CPUs": cpus, "node": cpu_node, "memory node": None if memory_node == cpu_node else memory_node}
    return ", ".join(f"{label} {value}" for label, value in parts.items() if value not in (None, ""))


def _call_facts(call: Call) -> dict[str, str]:
    outermost_first = reversed([each.operator for each in call.chain()])
    return {
        "Operator": " › ".join(outermost_first),
        "Inputs": ", ".join(filter(None, map(_described, call.inputs))),
        "Module": " › ".join(call.modules),
        "Generated": call.generated_file,
    }


def _described(argument: Argument) -> str:
    """Return `bfloat16[8, 1024]`, a list of such, or a plain value."""
    if argument.tensors:
        return f"[{', '.join(map(_described, argument.tensors))}]"
    if argument.shape or argument.dtype:
        return f"{argument.dtype}{list(argument.shape)}"
    return argument.value


def _frame_row(frame: Frame) -> Cells:
    if frame.file:
        place = f"{base_name(frame.file)}:{frame.line}"
    else:
        place = base_name(frame.module)
    return [frame.function or "?", Text(place, style.MUTED)]
