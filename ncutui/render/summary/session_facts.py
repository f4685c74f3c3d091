"""How each report was taken, and on which devices."""

from collections.abc import Iterable

from rich.text import Text

from ...model import Report
from .. import style
from ..numbers import number
from ..page import Heading, Page, Prose, facts_grid


def session_page(reports: Iterable[Report], errors: Iterable[str] = ()) -> Page:
    page: Page = [Prose(Text(f"! {error}", style.BAD)) for error in errors]
    for report in reports:
        session = report.session
        page += [Heading(report.name, 2), *(Prose(Text(f"! {warning}", style.BAD)) for warning in report.warnings)]
        page.append(facts_grid({"Command": session.command, **session.facts}))
        for device in session.devices:
            attributes = {
                name.removeprefix("device__attribute_"): number(value) for name, value in device.attributes.items()
            }
            page += [Heading(device.name), facts_grid(attributes)]
    return page
