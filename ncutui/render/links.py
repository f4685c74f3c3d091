"""The links inside a rule's message."""

import re
from typing import NamedTuple

from rich.text import Text

from . import style
from .page import Target, ToCode, ToLine, ToSection, ToUrl

_LINK = re.compile(
    r"@(?:section:(?P<section>[^:@]+):(?P<section_label>[^@]*)"
    r"|url:(?P<url_label>[^:@]*):(?P<url>[^@\s]+)"
    r"|source:(?P<file>(?:[A-Za-z]:)?[^:@]+):(?P<line>\d{1,9}):(?P<line_label>[^@]*)"
    r"|(?:source|sass):(?P<address>(?:0x)?[0-9a-fA-F]{1,20}):(?P<address_label>[^@]*))@"
)


class LinkedMessage(NamedTuple):
    text: Text
    """The message, with each link as its label."""
    links: dict[Target, str]
    """The label of each link, by where it leads."""


def plain_message(message: str) -> str:
    """Return the message with each link as its label, and a web address after its label."""
    return _LINK.sub(_plain_link, message)


def linked_message(message: str) -> LinkedMessage:
    text = Text()
    links = {}
    end = 0
    for link in _LINK.finditer(message):
        text.append(message[end : link.start()])
        text.append(_label(link), style.LINK)
        links[_target(link)] = _label(link)
        end = link.end()
    text.append(message[end:])
    return LinkedMessage(text, links)


def _plain_link(link: re.Match[str]) -> str:
    if link["url"]:
        return f"{_label(link)} ({link['url']})"
    return _label(link)


def _label(link: re.Match[str]) -> str:
    return link["section_label"] or link["url_label"] or link["line_label"] or link["address_label"] or ""


def _target(link: re.Match[str]) -> Target:
    if link["address"]:
        return ToCode(_address(link["address"], link["address_label"]))
    if link["file"]:
        return ToLine(link["file"], int(link["line"]) + 1)  # Links count lines from 0.
    if link["section"]:
        return ToSection(link["section"])
    return ToUrl(link["url"])


def _address(digits: str, label: str) -> int:
    # Old reports leave the 0x to the label.
    if digits.isdecimal() and label != f"0x{digits}":
        return int(digits)
    return int(digits, 16)
