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
    kernel: str = ""
    percent: int | None = None
    passes: int | None = None
    """Of the last launch that ncu finished; it does not tell sooner."""
    launches_done: int = 0

    def after(self, line: str) -> "Progress":
        progress = self
        for match in _PROGRESS.finditer(line):
            if match["kernel"] is not None:
                progress = progress._replace(kernel=match["kernel"], percent=0)
            elif match["replay"]:
                progress = progress._replace(percent=None, passes=int(match["replay"]))
            elif progress.percent is not None and progress.percent < 100:
                percent = int(match["percent"])
                progress = progress._replace(percent=percent, launches_done=progress.launches_done + (percent == 100))
                progress = progress._replace(passes=int(match["passes"])) if match["passes"] else progress
        return progress


class Transcript:
    """One thread feeds it while others read."""

    def __init__(self, on_line: Callable[[str], None] = lambda _line: None) -> None:
        self.progress = Progress()
        self.messages: list[str] = []
        """ncu's first errors and warnings, which stay however much the program prints."""
        self.kernels: list[str] = []
        """Those that ncu offers when the filter matched none."""
        self.report = ""
        self._on_line = on_line
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._lines: deque[str] = deque(maxlen=MAX_LINES)
        self._unfinished = ""
        self._settled = Progress()
        self._listing_kernels = False
        self._lock = threading.Lock()

    def feed(self, chunk: bytes) -> None:
        *finished, unfinished = (self._unfinished + self._decoder.decode(chunk)).split("\n")
        lines = [_shown(line) for line in finished]
        with self._lock:
            self._lines += lines
            self._unfinished = unfinished[-4 * MAX_LINE_LENGTH :]
        for line, whole in zip(lines, finished, strict=True):
            self._note(inert(whole.rstrip("\r")))
            self._on_line(line)
        self.progress = self._settled.after(inert(self._unfinished))

    def end_line(self) -> None:
        if self._unfinished:
            self.feed(b"\n")

    def lines(self) -> list[str]:
        with self._lock:
            return [*self._lines, _shown(self._unfinished)] if self._unfinished else list(self._lines)

    def _note(self, line: str) -> None:
        self._settled = self._settled.after(line)
        if (message := _MESSAGE.search(line)) and len(self.messages) < _MAX_MESSAGES:
            self.messages.append(message[0][:MAX_LINE_LENGTH])
        elif report := _REPORT.search(line):
            self.report = report[1]
        listed = _LISTED_KERNEL.fullmatch(line) if self._listing_kernels else None
        if listed and len(self.kernels) < _MAX_MESSAGES:
            self.kernels.append(listed[1])
        self._listing_kernels = bool(listed) or "Available Kernels:" in line


def _shown(line: str) -> str:
    """What a terminal would be left showing: a progress bar redraws itself after a carriage return."""
    last = _COLOURS_AND_MOVES.sub("", line).rstrip("\r").rpartition("\r")[2]
    return inert(last.expandtabs(4)[:MAX_LINE_LENGTH])
