"""The page behind `?`."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from rich.text import Text

from ncutui.render import style
from ncutui.render.page import Grid, Heading, Page, Prose

from ..widgets.keys import Action

_KEYS_WIDTH = len("tab shift+tab")
"""The longest, so that the groups' tables line up."""
_FILTERS = {
    "speedup>20  likely>10": "either number, in percent",
    "time>=1ms  compute<30  memory>80": "a launch's time, or throughput in percent",
    "gemm  -copy  nvtx:forward": "a name that has or lacks a word; an NVTX range",
    "launch__registers_per_thread>64": "any metric, in base units",
}
_TERMS = {
    "Est.": "ncu's best global estimate of the time that a fix removes; 50% is twice as fast. It ignores other limits.",
    "Likely": "Our prediction, which asks what becomes the bottleneck after the fix. A range, where it is unsure.",
    "Floor": "The least time that a launch's necessary bytes and arithmetic need. No gain passes it.",
    "Compute, Memory": "ncu's throughputs, in percent of the peak. A verdict gives one unit's, which may be higher.",
    "▲ ! ✗": "An optimization, a warning and an error. A kernel gets ▲ from a likely gain of 10%.",
}


def help_page(actions: Iterable[Action], keyless: Sequence[str]) -> Page:
    """Return the keys by task, the commands that have only a name, and what the filters and figures mean."""
    page: Page = []
    for task, of_task in groupby(actions, key=lambda action: action.task):
        keys = {action.keys.ljust(_KEYS_WIDTH): action.binding.description for action in of_task}
        page += [Heading(task.value), _definitions(keys)]
    if keyless:
        page += [Heading("By name, after :"), *map(Prose, keyless)]
    return [
        *page,
        Heading("Filters"),
        _definitions(_FILTERS),
        Heading("Figures and marks"),
        _definitions(_TERMS),
        Prose(""),
        Prose(Text("ncutui is unofficial: it is not made or endorsed by NVIDIA.", style.MUTED)),
    ]


def _definitions(entries: dict[str, str]) -> Grid:
    rows: list[list[str | Text]] = [[Text(term, style.ACCENT), meaning] for term, meaning in entries.items()]
    return Grid((), rows, "ll")
