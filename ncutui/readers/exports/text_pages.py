"""The details and raw pages as ncu prints them to a terminal, for each launch or as a summary."""

import re
from collections.abc import Sequence
from functools import cache

from ...metrics.catalogue.device import ATTRIBUTE_PREFIX
from ...metrics.catalogue.timing import DURATION
from ...model import Process
from .headings import join_headings, looks_like_heading, parse_heading
from .labels import is_known
from .lines import Line
from .printed import Caption, Entry, Message, PrintedLaunch, Printout
from .text_launches import TextLaunches
from .text_rows import Columns, Row, columns_under, loose_row, starts_with_label
from .wrapping import mend_numbers

_PROCESS = re.compile(r"\[(?P<pid>[0-9]{1,10})\] (?P<name>[^@\[]{0,999})@(?P<host>\S{1,999})$")
_DEVICE = re.compile(r"Device \d+, CC (?P<capability>[\d.]+)")
_MESSAGE = re.compile(r"(?P<tag>OPT|INF|WRN|ERR|OK |   ) {3}(?P<text>\S.*)")
_SQUEEZED_MESSAGE = re.compile(r"(?P<tag>OPT|INF|WRN|ERR|OK) +(?P<text>\S.*)")
_FOLDED_LENGTHS = (109, 110)
_MAX_MESSAGE_CHARACTERS = 1 << 16
_ESTIMATE = re.compile(r"Est\. (?P<local>Local )?Speedup: (?P<percent>\S+?) ?%")
_NVTX_RANGE = re.compile(r"<\d+,(.*)>")
_NVTX_SUMMARY = "== NVTX State =="


class _Parser:
    """Collects launches from one line after another, and passes over any line that it does not know."""

    def __init__(self, *, has_borders: bool) -> None:
        self.launches = TextLaunches()
        self.lost_lines: list[int] = []
        self._has_borders = has_borders
        self._caption = cache(Caption)
        self._section = ""
        self._section_indent = 0
        self._table = ""
        self._columns: Columns | None = None
        """Those of the open table, if one is open."""
        self._has_rows = False
        self._has_column_titles = False
        self._is_announced = False
        """Whether a line of ncu's has said that a table follows. Any other table may be the program's."""
        self._is_about_device = False
        """Whether the rows are a GPU's attributes, which a summary by GPU puts above its launches."""
        self._message_indent: int | None = None
        """Where the text of the last message starts, for as long as lines may belong to it."""
        self._message_goes_on = False
        # A summary by GPU or by NVTX range gives these once, above the launches that share them.
        self._capability = ""
        self._ranges: tuple[str, ...] = ()
        self._nvtx_indent: int | None = None
        self._ranges_are_used = False

    def feed(self, line: str, number: int, *, is_last: bool) -> None:
        line = line.rstrip()
        text = line.lstrip()
        indent = len(line) - len(text)
        if not text:
            self._message_goes_on = False
            if not self._section and self._has_rows:  # The raw page has no closing border.
                self._close_table()
        elif self._message_indent is not None and indent >= self._message_indent:
            self._continue_message(text)
        elif self._feed_heading(text, indent, number) or self._feed_layout(line, text, number):
            pass
        elif self._message_goes_on and self._message_indent is not None and self._has_lost_indents:
            self._continue_message(text)
        else:
            self._feed_row(line, text, number, is_last)

    @property
    def _has_lost_indents(self) -> bool:
        """Whether a chat or a web page has taken the blanks before each line, or squeezed them into one."""
        return self._section_indent <= 1

    def _feed_heading(self, text: str, indent: int, number: int) -> bool:
        """Take the line if it says whose values follow, and return whether it does."""
        if launch := parse_heading(text, number):
            self._start_launch(launch)
        elif looks_like_heading(text):
            self._start_launch(PrintedLaunch(number))
        elif process := "@" in text and _PROCESS.search(text):
            self.launches.start_process(Process(int(process["pid"]), process["name"], process["host"]))
            self._capability = ""
            self._ranges = ()
            self._nvtx_indent = None
        elif device := _DEVICE.fullmatch(text):
            self._capability = device["capability"]
            self._is_about_device = True
        elif text == _NVTX_SUMMARY:
            self._nvtx_indent = indent
        elif text.startswith("<") and text.endswith(">"):
            self._add_range(text, indent)
        else:
            return False
        return True

    def _start_launch(self, launch: PrintedLaunch) -> None:
        launch.capability = launch.capability or self._capability
        launch.ranges = self._ranges
        self._ranges_are_used = True
        self._is_about_device = False
        self.launches.start_launch(launch)
        self._start_section("")

    def _add_range(self, text: str, indent: int) -> None:
        if self._nvtx_indent is None:
            nvtx_range = _NVTX_RANGE.fullmatch(text)
            if nvtx_range and self.launches.current and not self._section:
                self.launches.current.ranges += (nvtx_range[1],)
            return
        if self._ranges_are_used:
            self._ranges = ()
            self._ranges_are_used = False
        is_domain = indent == self._nvtx_indent
        if not is_domain:
            self._ranges += (text[1:-1],)

    def _feed_layout(self, line: str, text: str, number: int) -> bool:
        """Take the line if it opens or closes a section, a table or a message, and return whether it does."""
        if text.startswith("Section: "):
            self._start_section(text.removeprefix("Section: "))
            self._section_indent = len(line) - len(text)
            self.launches.start_section(self._section, number)
        elif text.startswith("Table Name :"):
            self._table = text.removeprefix("Table Name :").strip()
            self._message_indent = None
            self._is_announced = True
        elif text.startswith("Metric Name "):
            self._has_column_titles = True
            self._is_announced = True
            self._has_rows = False
        elif columns := columns_under(line):
            self._take_border(columns)
        elif text.startswith("----- -"):  # It parts two messages.
            self._message_indent = None
        elif message := self._message_start(line):
            self.launches.add_message(_message(self._section, message["tag"].strip(), message["text"], number))
            self._close_table()
            self._message_goes_on = True
            self._message_indent = message.start("text")
        else:
            return False
        return True

    def _start_section(self, title: str) -> None:
        self._section = title
        self._table = ""
        self._message_indent = None
        self._close_table()
        self._is_announced = True

    def _take_border(self, columns: Columns) -> None:
        self._message_indent = None
        self._section_indent = columns.label_start  # The first line of a paste often loses its own.
        if self._has_rows:
            self._close_table()
        else:
            self._columns = columns

    def _close_table(self) -> None:
        self._columns = None
        self._has_rows = False
        self._is_announced = False

    def _message_start(self, line: str) -> re.Match[str] | None:
        """Return the tag and text of the message that starts on this line. Inside a table, one needs a tag."""
        if not (self._section and self.launches.current):
            return None
        pattern = _SQUEEZED_MESSAGE if self._has_lost_indents else _MESSAGE
        message = pattern.fullmatch(line, self._section_indent)
        if message and self._columns and message["tag"].isspace():
            return None
        return message

    def _feed_row(self, line: str, text: str, number: int, is_last: bool) -> None:
        if self._columns and not (self._is_announced or self._has_rows or starts_with_label(text)):
            self._close_table()
        columns = self._columns
        if columns is None:
            self._feed_stray_row(text, number, is_last)
            return
        row = columns.row(line)
        if is_last and len(line) < columns.value_end:
            if row or starts_with_label(text):
                self.lost_lines.append(number)
            return
        if not (row and row.value and "  " in text):  # A web page squeezes runs of spaces into one.
            row = loose_row(text, is_summary=columns.is_summary) or row
        if row and row.value:
            self._add_row(row, number)
        elif row is None or row.label in (DURATION.name, DURATION.label):
            if starts_with_label(text):
                self.lost_lines.append(number)
        elif row.unit:
            self._add_row(row, number)
        else:
            self._continue_label(row.label, columns)

    def _feed_stray_row(self, text: str, number: int, is_last: bool) -> None:
        """Take a row outside any table, as grep leaves it, if it cannot be the program's own output."""
        if not text[-1].isdigit():
            return
        row = loose_row(text, is_summary=False) or loose_row(text, is_summary=True)
        if not (row and is_known(row.label)):
            return
        is_padded = "   " in text
        if self._has_borders:
            is_ncus = bool(row.unit) and is_padded
        else:
            is_ncus = bool(row.unit) or (is_padded and self.launches.current is not None)
        if is_ncus and is_last and self._has_borders:
            self.lost_lines.append(number)
        elif is_ncus:
            self._add_row(row, number)

    def _add_row(self, row: Row, number: int) -> None:
        if self._is_about_device and row.label.startswith(ATTRIBUTE_PREFIX):
            return
        caption = self._caption(self._section, self._table, row.label, row.unit)
        self.launches.add_entry(Entry(caption, row.value, number))
        self._has_rows = True

    def _continue_label(self, text: str, columns: Columns) -> None:
        """Add the rest of a label to the row above. Old versions, which print no column titles, wrap long ones."""
        launch = self.launches.current
        if self._has_column_titles or not (launch and launch.entries):
            return
        above = launch.entries[-1]
        fills_column = len(above.caption.label) == columns.label_end - columns.label_start
        if fills_column and self._has_rows:
            caption = above.caption._replace(label=above.caption.label + text)
            launch.entries[-1] = above._replace(caption=caption)

    def _continue_message(self, text: str) -> None:
        launch = self.launches.current
        if not (self._message_goes_on and launch and launch.messages):
            return
        so_far = launch.messages[-1].text
        if len(so_far) >= _MAX_MESSAGE_CHARACTERS:
            return
        # A web address that is longer than a line is folded, where all else wraps between words.
        _, _, last_word = so_far.rpartition(" ")
        joint = "" if len(last_word) in _FOLDED_LENGTHS else " "
        launch.messages[-1] = launch.messages[-1]._replace(text=f"{so_far}{joint}{text}".lstrip())


def parse_text(lines: Sequence[Line]) -> Printout:
    """Return the launches that are printed among the lines."""
    lines = join_headings(mend_numbers(_as_laid_out(lines)))
    parser = _Parser(has_borders=any("--- ---" in text for _, text in lines))
    for index, (number, text) in enumerate(lines, 1):
        parser.feed(text, number, is_last=index == len(lines))
    printout = parser.launches.printout()
    printout.lost_lines += parser.lost_lines
    return printout


def _as_laid_out(lines: Sequence[Line]) -> list[Line]:
    """Return the lines without the tabs that an editor put for blanks, or the empty lines of a double-spaced paste."""
    is_double_spaced = not any(text.strip() for _, text in lines[1::2])
    if is_double_spaced:
        lines = [*lines[:-1:2], *lines[-1:]]  # The last one tells whether the file is cut short.
    return [(number, text.expandtabs()) for number, text in lines]


def _message(section: str, tag: str, text: str, line: int) -> Message:
    """Return a message from its first line, which may hold only its estimate."""
    estimate = _ESTIMATE.fullmatch(text)
    if not estimate:
        return Message(line, section, tag, text)
    scope = "local" if estimate["local"] else "global"
    return Message(line, section, tag, text="", estimate=estimate["percent"], scope=scope)
