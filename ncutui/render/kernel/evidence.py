"""What backs a finding: the metrics to watch, its tables and its links."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from ...model import Finding, FindingTable, FocusMetric, Launch, Value
from ...model.units import unit_of
from .. import style
from ..labels import offset_label
from ..links import linked_message
from ..numbers import UNKNOWN, number, scaled
from ..page import Cells, Grid, Page, Prose, Target, ToCode, ToMetric, ToUrl

if TYPE_CHECKING:
    from ...code.listing import Listing

INDENT = 5
"""Of everything under a finding's title, so that it starts after the severity's tag."""


def evidence(launch: Launch, finding: Finding, listing: "Listing | None") -> Page:
    page: Page = [_focus_metric(metric) for metric in finding.focus_metrics]
    for table in finding.tables:
        if table.columns:
            page.append(Prose(Text(table.title, style.HEADING), INDENT))
            page.append(_table(launch, table, listing))
    for target, label in linked_message(finding.message).links.items():
        page.append(_link(target, label))
    return page


def _focus_metric(metric: FocusMetric) -> Prose:
    digits, unit = scaled(metric.value, unit_of(metric.name))
    value = f"{digits} {unit}".rstrip()
    if metric.severity != "default":
        value += f" ({metric.severity} priority)"
    text = Text.assemble("• ", (metric.name, style.ACCENT), f" = {value}  ", (metric.hint, style.MUTED))
    return Prose(text, INDENT, ToMetric(metric.name))


def _link(target: Target, label: str) -> Prose:
    text = Text.assemble("→ ", (label, style.LINK))
    if isinstance(target, ToUrl):
        text.append(f" {target.address}", style.MUTED)
    return Prose(text, INDENT, target)


def _table(launch: Launch, table: FindingTable, listing: "Listing | None") -> Grid:
    align = "".join(_alignment(table, column) for column in range(len(table.columns)))
    rows: list[Cells] = [[_cell(value) for value in row] for row in table.rows]
    if not table.addresses:
        return Grid(table.columns, rows, align, [_first_link(row) for row in table.rows], INDENT)
    places = _place_columns(launch, table.addresses, listing)
    rows = [[*place, *row] for *place, row in zip(*places.values(), rows, strict=False)]
    targets = [ToCode(address) for address in table.addresses]
    return Grid((*places, *table.columns), rows, "l" * len(places) + align, targets, INDENT)


def _alignment(table: FindingTable, column: int) -> str:
    has_words = any(isinstance(row[column], str) for row in table.rows)
    return "l" if has_words else "r"


def _cell(value: Value) -> str | Text:
    if isinstance(value, str):
        return linked_message(value).text
    return number(value)


def _first_link(row: tuple[Value, ...]) -> Target | None:
    links = linked_message(" ".join(map(str, row))).links
    return next(iter(links), None)


def _place_columns(launch: Launch, addresses: Sequence[int], listing: "Listing | None") -> dict[str, list[str]]:
    """Return each instruction's line and offset by header, or only its offset where none has a line."""
    offsets = [offset_label(launch, address) for address in addresses]
    lines = [_line(address, listing) for address in addresses]
    if not any(lines):
        return {"Offset": offsets}
    return {"Where": [line or UNKNOWN for line in lines], "Offset": offsets}


def _line(address: int, listing: "Listing | None") -> str:
    if listing is None or address not in listing.flow.index_of:
        return ""
    line = listing.line_of(listing.flow.index_of[address])
    if line is None:
        return ""
    return listing.lines[line].place
