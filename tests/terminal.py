"""Drives the real program in a pseudo-terminal, and reads its screen as a user would."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import time
from contextlib import suppress

import pyte

PATIENCE_SECONDS = float(os.environ.get("NCUTUI_PATIENCE", "60"))
END_OF_FRAME = re.compile(rb"\x1b\[\d+;\d+H\Z")
"""Textual puts the cursor back after each repaint."""
KEYS = {
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "pagedown": "\x1b[6~",
    "backspace": "\x7f",
    "ctrl+c": "\x03",
    "ctrl+t": "\x14",
    "ctrl+u": "\x15",
}


class _Screen(pyte.Screen):
    def report_device_status(self, *_arguments, **_options):
        pass


class Terminal:
    def __init__(self, *arguments, size=(80, 24), env=None, cwd=None, program=(sys.executable, "-m", "ncutui")):
        self.screen = _Screen(*size)
        self.received = bytearray()
        self.status = None
        self._parsed = 0
        self._stream = pyte.ByteStream(self.screen)
        inherited = {name: value for name, value in os.environ.items() if name not in ("TMUX", "COLUMNS", "LINES")}
        environment = {**inherited, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(env or {})}
        self.pid, self.fd = pty.fork()
        if not self.pid:
            self._set_size(0, *size)
            os.chdir(cwd or ".")
            os.execvpe(program[0], [*program, *map(str, arguments)], environment)

    @property
    def text(self):
        self._stream.feed(bytes(self.received[self._parsed :]))
        self._parsed = len(self.received)
        return "\n".join(self.screen.display)

    @property
    def cursor_rows(self):
        """The rows that a list's cursor is on, one for each pane."""
        return [row for row in self.text.splitlines() if "›" in row]

    def type(self, text):
        os.write(self.fd, text.encode())

    def press(self, *keys):
        for key in keys:
            self.type(KEYS.get(key, key))
            if key == "escape":  # Or the next key would be read as part of an escape sequence.
                self.read_for(0.25)

    def wait_for(self, *texts, gone=(), timeout=PATIENCE_SECONDS):
        self.wait_until(
            lambda: all(text in self.text for text in texts) and not any(text in self.text for text in gone), timeout
        )

    def wait_until(self, condition, timeout=PATIENCE_SECONDS):
        deadline = time.monotonic() + timeout
        while not condition():
            arrived = self.read(0.05)
            is_open = arrived is not None
            if arrived:
                self._read_to_end_of_frame()
            assert (is_open and time.monotonic() < deadline) or condition(), f"The screen stayed at:\n{self.text}"
        while self.read(0.05) and time.monotonic() < deadline:  # It may have held in the middle of a repaint.
            pass

    def _read_to_end_of_frame(self):
        """A read may end within a repaint, where the new screen's top stands over the old one's rest."""
        deadline = time.monotonic() + 1  # Another program's output has no frames.
        while not END_OF_FRAME.search(self.received[-16:]) and time.monotonic() < deadline and self.read(0.1):
            pass

    def read(self, timeout):
        """What has arrived, or None once the program has closed the terminal."""
        if not select.select([self.fd], [], [], timeout)[0]:
            return b""
        try:
            data = os.read(self.fd, 1 << 16)
        except OSError:
            return None
        self.received += data
        return data or None

    def read_for(self, seconds):
        before, deadline = len(self.received), time.monotonic() + seconds
        while time.monotonic() < deadline and self.read(max(0, deadline - time.monotonic())) is not None:
            pass
        return len(self.received) - before

    def resize(self, columns, lines):
        self.screen.resize(lines, columns)
        self._set_size(self.fd, columns, lines)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def exit_status(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.read(PATIENCE_SECONDS):
            assert time.monotonic() < deadline, f"The program goes on drawing:\n{self.text}"
        return self._wait_for_exit()

    def hang_up(self):
        """As when an SSH connection drops."""
        master, self.fd = self.fd, -1
        os.close(master)
        return self._wait_for_exit()

    def _wait_for_exit(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            assert time.monotonic() < deadline, "the program did not end"
            time.sleep(0.01)
        self.status = os.waitstatus_to_exitcode(ended[1])
        return self.status

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        with suppress(OSError):
            os.close(self.fd)

    @staticmethod
    def _set_size(fd, columns, lines):
        fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
