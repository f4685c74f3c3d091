"""How each report was taken, and on which devices."""

from collections.abc import Iterable

from rich.text import Text

from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...model import Device, Report
from .. import style
from ..numbers import number
from ..page import Grid, Heading, Page, Prose, facts_grid


def session_page(reports: Iterable[Report], errors: Iterable[str] = ()) -> Page:
    """Return why any file could not be opened, then each report's warnings, facts and devices."""
    page: Page = [_warning(error) for error in errors]
    for report in reports:
        page.append(Heading(report.name, 2))
        page += [_warning(warning) for warning in report.warnings]
        rank = {} if report.rank is None else {"Rank": str(report.rank)}
        page.append(facts_grid({"Command": report.session.command, **rank, **report.session.facts}))
        for device in report.session.devices:
            page += [Heading(device.name), _attributes(device)]
    return page


def _warning(text: str) -> Prose:
    return Prose(Text(f"! {text}", style.BAD))


def _attributes(device: Device) -> Grid:
    return facts_grid({name.removeprefix(ATTRIBUTE_PREFIX): number(value) for name, value in device.attributes.items()})
