"""The details and raw pages as ncu prints them to a terminal."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ...model import Process
from .printed import Caption, Entry, Message, PrintedLaunch, Printout, shape

_PROCESS = re.compile(r"\[(?P<pid>[0-9]{1,10})\] (?P<name>[^@]*)@(?P<host>\S+)")
# What follows the kernel's name on the line that opens a launch.
_HEADING_END = re.compile(
    r"(?: (?P<grid>\([\d, ]+\))x(?P<block>\([\d, ]+\))|, \d{4}-\w+-\d\d [\d:]+)?"
    r", (?:Green )?Context \d+(?:, Green Context \d+)?(?:, Stream (?P<stream>[0-9]{1,18}))?"
    r"(?:, Device \d+)?(?:, CC (?P<capability>[\d.]+))?$"
)
_LONGEST_HEADING_END = 200
_TABLE_BORDER = re.compile(r" *(?P<label>-{3,}) (?P<unit>-{3,}) (?P<value>-{3,})")
_MESSAGE = re.compile(r"(?P<tag>OPT|INF|WRN|ERR|OK |   ) {3}(?P<text>\S.*)")
_FOLDED_LENGTHS = (109, 110)
_MAX_MESSAGE_CHARACTERS = 1 << 16
_ESTIMATE = re.compile(r"Est\. (?P<local>Local )?Speedup: (?P<percent>\S+?) ?%")
_NVTX_RANGE = re.compile(r"<\d+,(.*)>")


class _Columns(NamedTuple):
    """Where the three columns of a table lie in its lines. One space parts each from the next."""

    label_start: int
    label_end: int
    unit_end: int
    value_end: int

    def cells(self, line: str) -> tuple[str, str, str] | None:
        """Return the label, unit and value of a row, or None if the line does not keep to the columns."""
        start, label_end, unit_end, _ = self
        gaps = line[:start] + line[label_end : label_end + 1] + line[unit_end : unit_end + 1]
        if gaps.strip() or line[start].isspace():
            return None
        return line[start:label_end].strip(), line[label_end:unit_end].strip(), line[unit_end:].strip()


class _Parser:
    """Collects launches from one line after another, and passes over any line that it does not know."""

    def __init__(self) -> None:
        self.printout = Printout([], [])
        self._caption = cache(Caption)
        self._process = Process()
        self._section = ""
        self._section_indent = 0
        self._table = ""
        self._columns: _Columns | None = None
        """Those of the open table, if one is open."""
        self._has_column_titles = False
        self._message_indent: int | None = None
        """Where the text of the last message starts, for as long as lines may belong to it."""
        self._message_goes_on = False

    def feed(self, line: str, number: int, *, is_last: bool) -> None:
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if not text:
            self._columns = None
            self._message_goes_on = False
        elif self._message_indent is not None and indent >= self._message_indent:
            self._continue_message(text)
        elif process := _PROCESS.fullmatch(text):
            self._process = Process(int(process["pid"]), process["name"], process["host"])
        elif heading_end := _heading_end(text):
            self._start_launch(text[: heading_end.start()], heading_end)
        elif self.printout.launches:
            self._feed_launch(self.printout.launches[-1], line.rstrip(), text, number, is_last)

    def _start_launch(self, name: str, heading_end: re.Match[str]) -> None:
        fields = heading_end.groupdict(default="")
        launch = PrintedLaunch(
            id=len(self.printout.launches),
            name=name,
            process=self._process,
            stream=int(fields["stream"]) if fields["stream"] else None,
            grid=shape(fields["grid"]),
            block=shape(fields["block"]),
            capability=fields["capability"],
        )
        self.printout.launches.append(launch)
        self._start_section("")

    def _start_section(self, title: str) -> None:
        self._section = title
        self._table = ""
        self._columns = None
        self._message_indent = None

    def _feed_launch(self, launch: PrintedLaunch, line: str, text: str, number: int, is_last: bool) -> None:
        """Take a line below a launch's heading. `text` is the line without its indent."""
        if text.startswith("Section: "):
            self._start_section(text.removeprefix("Section: "))
            self._section_indent = len(line) - len(text)
        elif text.startswith("Table Name :"):
            self._table = text.removeprefix("Table Name :").strip()
            self._message_indent = None
        elif text.startswith("Metric Name "):
            self._has_column_titles = True
        elif border := _TABLE_BORDER.fullmatch(line):
            self._columns = _Columns(*border.span("label"), border.end("unit"), border.end("value"))
            self._message_indent = None
        elif text.startswith("----- -"):  # It parts two messages.
            self._message_indent = None
        elif message := self._message_start(line):
            launch.messages.append(_message(self._section, message["tag"].strip(), message["text"], number))
            self._columns = None
            self._message_goes_on = True
            self._message_indent = message.start("text")
        elif self._columns:
            if is_last and len(line) < self._columns.value_end:
                self.printout.lost_lines.append(number)
            else:
                self._add_row(launch.entries, self._columns, line, number)
        elif not self._section:
            nvtx_range = _NVTX_RANGE.fullmatch(text)
            if nvtx_range:
                launch.ranges += (nvtx_range[1],)

    def _message_start(self, line: str) -> re.Match[str] | None:
        """Return the tag and text of the message that starts on this line. Inside a table, one needs a tag."""
        if not self._section:
            return None
        message = _MESSAGE.fullmatch(line, self._section_indent)
        if message and self._columns and message["tag"].isspace():
            return None
        return message

    def _add_row(self, entries: list[Entry], columns: _Columns, line: str, number: int) -> None:
        cells = columns.cells(line)
        if cells is None:
            return
        label, unit, value = cells
        if value or unit:
            caption = self._caption(self._section, self._table, label, unit)
            entries.append(Entry(caption, value, number))
        elif entries and not self._has_column_titles:
            # Old versions print no column titles, and wrap a label that fills its column.
            above = entries[-1]
            fills_column = len(above.caption.label) == columns.label_end - columns.label_start
            if fills_column and above.line == number - 1:
                caption = above.caption._replace(label=above.caption.label + label)
                entries[-1] = above._replace(caption=caption)

    def _continue_message(self, text: str) -> None:
        if not self._message_goes_on:
            return
        messages = self.printout.launches[-1].messages
        so_far = messages[-1].text
        if len(so_far) >= _MAX_MESSAGE_CHARACTERS:
            return
        # A web address that is longer than a line is folded, where all else wraps between words.
        _, _, last_word = so_far.rpartition(" ")
        joint = "" if len(last_word) in _FOLDED_LENGTHS else " "
        messages[-1] = messages[-1]._replace(text=f"{so_far}{joint}{text}".lstrip())


def parse_text(lines: Sequence[str]) -> Printout:
    """Return the launches that are printed among the lines."""
    parser = _Parser()
    for number, line in enumerate(lines, 1):
        parser.feed(line, number, is_last=number == len(lines))
    return parser.printout


def _heading_end(text: str) -> re.Match[str] | None:
    """Return what follows the kernel's name, if this line opens a launch."""
    if "Context " not in text:
        return None
    return _HEADING_END.search(text, max(0, len(text) - _LONGEST_HEADING_END))


def _message(section: str, tag: str, text: str, line: int) -> Message:
    """Return a message from its first line, which may hold only its estimate."""
    estimate = _ESTIMATE.fullmatch(text)
    if not estimate:
        return Message(line, section, tag, text)
    scope = "local" if estimate["local"] else "global"
    return Message(line, section, tag, text="", estimate=estimate["percent"], scope=scope)
