"""One metric in full: its description, value and instances."""

from rich.text import Text

from ...model import Launch
from .. import style
from ..numbers import number, scaled
from ..page import Grid, Heading, Page, Prose, facts_grid

_MOST_INSTANCES = 500
_LARGEST_CODE = 1 << 32


def metric_page(launch: Launch, name: str, description: str) -> Page:
    """One metric in full."""
    page: Page = [Heading(name), Prose(description or Text("No description is available.", style.MUTED)), Prose("")]
    if name not in launch.metrics:
        return [*page, Prose(f"It was not collected: ncu --metrics {name}")]
    _, value, unit = launch.metrics[name]
    exact = "" if value is None or isinstance(value, str) else f"{value} {unit}"
    page.append(facts_grid({"Value": " ".join(scaled(value, unit)), "Exactly": exact}))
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
