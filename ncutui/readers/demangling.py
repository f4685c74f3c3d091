"""Demangles C++ symbols in a child process that has a limit on its time.

The grammar is ambiguous, so a symbol of 100 bytes can take a parser years, in native code that nothing interrupts.
"""

import atexit
import subprocess
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

_CHILD = Path(__file__).with_name("demangling_child.py")
_MOST_CHILDREN = 4
"""A file may hold any number of symbols that each use up a child."""


class Demangler:
    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None
        self._children_left = _MOST_CHILDREN
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def name_of(self, symbol: str) -> str:
        """Return the name of a symbol of printable ASCII, or the symbol itself if it is invalid or past a limit."""
        with self._lock:
            name = ""
            try:
                with suppress(OSError):
                    name = self._ask(symbol)
            finally:
                if not name:  # The child has died, or we were interrupted and its answer would be taken for the next.
                    self._stop()
        return name or symbol

    def _ask(self, symbol: str) -> str:
        if self._child is None:
            if not self._children_left:
                return ""
            self._children_left -= 1
            self._child = _start_child()
        assert self._child.stdin and self._child.stdout
        print(symbol, file=self._child.stdin, flush=True)
        answer, _, _ = self._child.stdout.readline().rpartition("\n")  # Half a line is no answer.
        return answer

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()


def _start_child() -> subprocess.Popen[str]:
    package = find_spec("multi_demangle")
    assert package and package.origin
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-X", "utf8", _CHILD, Path(package.origin).parent.parent],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        encoding="utf-8",
        start_new_session=True,  # Ctrl-C in the user's editor is not for it.
    )
