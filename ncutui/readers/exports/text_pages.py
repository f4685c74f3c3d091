"""The details and raw pages as ncu prints them to a terminal."""

import re
from collections.abc import Sequence
from functools import cache

from ...model import Process
from .printed import Caption, Entry, Message, PrintedLaunch, Printout, shape

_PROCESS = re.compile(r"\[(?P<pid>[0-9]{1,10})\] (?P<name>[^@]*)@(?P<host>\S+)")
_HEADING_END = re.compile(
    r"(?: (?P<grid>\([\d, ]+\))x(?P<block>\([\d, ]+\))|, \d{4}-\w+-\d\d [\d:]+)?"
    r", (?:Green )?Context \d+(?:, Green Context \d+)?(?:, Stream (?P<stream>[0-9]{1,18}))?"
    r"(?:, Device \d+)?(?:, CC (?P<capability>[\d.]+))?$"
)
_LONGEST_HEADING_END = 200
_RULE = re.compile(r"( *)(-{3,}) (-{3,}) (-{3,})")
_MESSAGE = re.compile(r"(OPT|INF|WRN|ERR|OK |   ) {3}(\S.*)")
_FOLDED_LENGTHS = (109, 110)
_MAX_MESSAGE_CHARACTERS = 1 << 16
_ESTIMATE = re.compile(r"Est\. (?P<local>Local )?Speedup: (?P<percent>\S+?) ?%")
_NVTX_RANGE = re.compile(r"<\d+,(.*)>")


class _Parser:
    """Is fed a line at a time, and passes over any that it does not know."""

    def __init__(self) -> None:
        self.printout = Printout([], [])
        self._caption = cache(Caption)
        self._process = Process()
        self._section = self._table = ""
        self._columns: list[tuple[int, int]] = []
        """Where each of the open table's three columns starts and ends."""
        self._has_titles = False
        self._section_indent = 0
        self._message_indent: int | None = None
        self._message_goes_on = False

    def feed(self, line: str, number: int, *, is_last: bool) -> None:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if not text:
            self._columns, self._message_goes_on = [], False
        elif self._message_indent is not None and indent >= self._message_indent:
            self._continue_message(text)
        elif process := _PROCESS.fullmatch(text):
            self._process = Process(int(process["pid"]), process["name"], process["host"])
        elif "Context " in text and (end := _HEADING_END.search(text, max(0, len(text) - _LONGEST_HEADING_END))):
            self._start_launch(text[: end.start()], end)
        elif self.printout.launches:
            self._feed_launch(self.printout.launches[-1], line.rstrip(), text, number, is_last)

    def _start_launch(self, name: str, end: re.Match[str]) -> None:
        launches = self.printout.launches
        launches.append(
            PrintedLaunch(
                id=len(launches),
                name=name,
                process=self._process,
                stream=int(end["stream"]) if end["stream"] else None,
                grid=shape(end["grid"] or ""),
                block=shape(end["block"] or ""),
                capability=end["capability"] or "",
            )
        )
        self._start_section("")

    def _start_section(self, title: str) -> None:
        self._section, self._table, self._columns, self._message_indent = title, "", [], None

    def _feed_launch(self, launch: PrintedLaunch, line: str, text: str, number: int, is_last: bool) -> None:
        if text.startswith("Section: "):
            self._start_section(text.removeprefix("Section: "))
            self._section_indent = len(line) - len(text)
        elif text.startswith("Table Name :"):
            self._table, self._message_indent = text.removeprefix("Table Name :").strip(), None
        elif text.startswith("Metric Name "):
            self._has_titles = True
        elif rule := _RULE.fullmatch(line):
            self._columns, self._message_indent = [rule.span(column) for column in (2, 3, 4)], None
        elif text.startswith("----- -"):  # It parts two messages.
            self._message_indent = None
        elif (
            self._section
            and (message := _MESSAGE.fullmatch(line, self._section_indent))
            and not (self._columns and message[1].isspace())
        ):
            launch.messages.append(_message(self._section, message[1].strip(), message[2], number))
            self._columns, self._message_goes_on = [], True
            self._message_indent = message.start(2)
        elif self._columns and is_last and len(line) < self._columns[-1][1]:
            self.printout.lost_lines.append(number)
        elif self._columns:
            self._add_row(launch.entries, line, number)
        elif not self._section and (nvtx := _NVTX_RANGE.fullmatch(text)):
            launch.ranges += (nvtx[1],)

    def _add_row(self, entries: list[Entry], line: str, number: int) -> None:
        (start, label_end), (_, unit_end), _ = self._columns
        gaps = line[:start] + line[label_end : label_end + 1] + line[unit_end : unit_end + 1]
        if gaps.strip() or line[start].isspace():
            return
        label, unit, value = line[start:label_end].strip(), line[label_end:unit_end].strip(), line[unit_end:].strip()
        if value or unit:
            entries.append(Entry(self._caption(self._section, self._table, label, unit), value, number))
        elif not self._has_titles and entries and entries[-1].line == number - 1:
            # Old versions print no column titles, and wrap a label that fills its column.
            caption = entries[-1].caption
            if len(caption.label) == label_end - start:
                entries[-1] = entries[-1]._replace(caption=caption._replace(label=caption.label + label))

    def _continue_message(self, text: str) -> None:
        messages = self.printout.launches[-1].messages
        if self._message_goes_on and len(so_far := messages[-1].text) < _MAX_MESSAGE_CHARACTERS:
            # A web address that is longer than a line is folded, where all else wraps between words.
            is_folded = len(so_far) - so_far.rfind(" ") - 1 in _FOLDED_LENGTHS
            messages[-1] = messages[-1]._replace(text=f"{so_far}{'' if is_folded else ' '}{text}".lstrip())


def parse_text(lines: Sequence[str]) -> Printout:
    parser = _Parser()
    for number, line in enumerate(lines, 1):
        parser.feed(line, number, is_last=number == len(lines))
    return parser.printout


def _message(section: str, tag: str, text: str, line: int) -> Message:
    if estimate := _ESTIMATE.fullmatch(text):
        return Message(line, section, tag, "", "", estimate["percent"], "local" if estimate["local"] else "global")
    return Message(line, section, tag, text)
