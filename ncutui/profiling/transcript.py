"""What a run has printed: its last lines, ncu's own messages, and how far ncu has come."""

import codecs
import re
import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from ..model.text import inert

MAX_LINES = 2000
MAX_LINE_LENGTH = 4000
_MAX_UNFINISHED_LENGTH = 4 * MAX_LINE_LENGTH
_MAX_MESSAGES = 500
_COLOURS_AND_MOVES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_MESSAGE = re.compile(r"==(?:ERROR|WARNING)==.*")
_REPORT = re.compile(r"==PROF== Report: (.*)")
_LISTED_KERNEL = re.compile(r"\s*\d+\. (.+)")
# The program's own output can land between any two of these.
_PROGRESS = re.compile(
    r'==PROF== Profiling "(?P<kernel>[^"]*)"[^:]*:(?: 0%)?'
    r"|(?:\.\.\.\.|(?=100% - \d))(?P<percent>\d{1,3})%(?: - (?P<passes>\d{1,6}) pass)?"
    r"|Application replay pass (?P<replay>\d{1,6})"
)


class Progress(NamedTuple):
    """How far ncu has come."""

    kernel: str = ""
    percent: int | None = None
    passes: int | None = None
    """Of the last launch that ncu finished; it does not tell sooner."""
    launches_done: int = 0

    def after(self, line: str) -> "Progress":
        """Return the progress once this line of output has been seen."""
        progress = self
        for match in _PROGRESS.finditer(line):
            if match["kernel"] is not None:
                progress = progress._replace(kernel=match["kernel"], percent=0)
            elif match["replay"]:
                progress = progress._replace(percent=None, passes=int(match["replay"]))
            else:
                progress = progress._at(int(match["percent"]), match["passes"])
        return progress

    def _at(self, percent: int, passes: str | None) -> "Progress":
        """Return the progress with its launch at this percentage. With no launch under way, the program printed it."""
        is_under_way = self.percent is not None and self.percent < 100
        ends_another_ranks = self.percent is not None and passes  # Ranks print into each other's lines.
        if not (is_under_way or ends_another_ranks):
            return self
        progress = self._replace(percent=percent)
        if percent == 100:
            progress = progress._replace(launches_done=self.launches_done + 1)
        if passes:
            progress = progress._replace(passes=int(passes))
        return progress


class Transcript:
    """The output of a run. One thread feeds it while others read."""

    def __init__(self, on_line: Callable[[str], None] = lambda _line: None) -> None:
        self.progress = Progress()
        self.messages: list[str] = []
        """ncu's first errors and warnings, which stay however much the program prints."""
        self.kernels: list[str] = []
        """Those that ncu offers when the filter matched none."""
        self.report = ""
        """The path that ncu says it wrote."""
        self._on_line = on_line
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lines: deque[str] = deque(maxlen=MAX_LINES)
        self._unfinished = ""
        self._settled = Progress()
        """The progress as of the last whole line."""
        self._listing_kernels = False
        self._lock = threading.Lock()

    def feed(self, chunk: bytes) -> None:
        """Take more output, which may end in the middle of a line or a character."""
        text = self._unfinished + self._decoder.decode(chunk)
        *finished, unfinished = text.split("\n")
        shown_lines = [_shown(line) for line in finished]
        with self._lock:
            self._lines += shown_lines
            self._unfinished = unfinished[-_MAX_UNFINISHED_LENGTH:]
        for shown, whole in zip(shown_lines, finished, strict=True):
            self._note(inert(whole.rstrip("\r")))
            self._on_line(shown)
        self.progress = self._settled.after(inert(self._unfinished))

    def end_line(self) -> None:
        if self._unfinished:
            self.feed(b"\n")

    def lines(self) -> list[str]:
        """Return the last lines, with the one still being written."""
        with self._lock:
            lines = list(self._lines)
            if self._unfinished:
                lines.append(_shown(self._unfinished))
        return lines

    def _note(self, line: str) -> None:
        """Keep whatever ncu says in a whole line."""
        self._settled = self._settled.after(line)
        message = _MESSAGE.search(line)
        if message and len(self.messages) < _MAX_MESSAGES:
            self.messages.append(message[0][:MAX_LINE_LENGTH])
        elif report := _REPORT.search(line):
            self.report = report[1]
        self._note_kernel(line)

    def _note_kernel(self, line: str) -> None:
        listed = _LISTED_KERNEL.fullmatch(line)
        if not (self._listing_kernels and listed):
            self._listing_kernels = "Available Kernels:" in line
        elif len(self.kernels) < _MAX_MESSAGES:
            self.kernels.append(listed[1])


def _shown(line: str) -> str:
    """Return what a terminal would be left showing: a progress bar redraws itself after a carriage return."""
    plain = _COLOURS_AND_MOVES.sub("", line).rstrip("\r")
    _, _, last_drawn = plain.rpartition("\r")
    return inert(last_drawn.expandtabs(4)[:MAX_LINE_LENGTH])
