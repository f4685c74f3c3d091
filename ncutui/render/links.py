"""The links inside a rule's message."""

import re

from rich.text import Text

from . import style
from .page import Target, ToCode, ToLine, ToSection, ToUrl

_LINK = re.compile(
    r"@(?:section:(?P<section>[^:@]+):(?P<section_label>[^@]*)"
    r"|url:(?P<url_label>[^:@]*):(?P<url>[^@\s]+)"
    r"|source:(?P<file>(?:[A-Za-z]:)?[^:@]+):(?P<line>\d{1,9}):(?P<line_label>[^@]*)"
    r"|(?:source|sass):(?P<address>(?:0x)?[0-9a-fA-F]{1,20}):(?P<address_label>[^@]*))@"
)


def plain_message(message: str) -> str:
    """With each link as its label, and a web address after its label."""
    return _LINK.sub(lambda link: _label(link) + (f" ({link['url']})" if link["url"] else ""), message)


def linked_message(message: str) -> tuple[Text, dict[Target, str]]:
    """With each link as its label, and apart from it, the label of each link."""
    text, links, end = Text(), {}, 0
    for link in _LINK.finditer(message):
        text.append(message[end : link.start()]).append(_label(link), style.LINK)
        links[_target(link)] = _label(link)
        end = link.end()
    return text.append(message[end:]), links


def _label(link: re.Match[str]) -> str:
    return link["section_label"] or link["url_label"] or link["line_label"] or link["address_label"] or ""


def _target(link: re.Match[str]) -> Target:
    if address := link["address"]:
        # Old reports leave the 0x to the label.
        is_decimal = address.isdecimal() and link["address_label"] != f"0x{address}"
        return ToCode(int(address, 10 if is_decimal else 16))
    if link["file"]:
        return ToLine(link["file"], int(link["line"]) + 1)  # Links count lines from 0.
    return ToSection(link["section"]) if link["section"] else ToUrl(link["url"])
