"""Keeps one child process in which NVIDIA's ncu-report decodes SASS, so that a crash there costs one pane.

The child's first answer takes about a second, as ncu-report loads its tables. Later ones take a tenth of that.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress

from . import child, nsight
from .scratch import scratch_file

TIMEOUT_SECONDS = 120


class NotInstalledError(Exception):
    """There is no ncu-report."""


class Decoder:
    """Only `stop` may be called while another thread is in `decode`."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None
        self._parent = os.getpid()

    def decode(self, report: bytes, starts: Sequence[int]) -> child.Answer:
        """Return what ncu-report knows of a report of one launch. Raises NotInstalledError, or OSError if it fails."""
        with scratch_file(report, ".ncu-rep") as path:
            process = self._running_child()
            answer = _exchange(process, json.dumps([str(path), starts]))
        decoded: child.Answer = json.loads(answer)
        return decoded

    def stop(self) -> None:
        """End the child, if there is one. The next `decode` starts another."""
        if running := self._child:
            running.kill()
            running.wait()

    def _running_child(self) -> subprocess.Popen[str]:
        is_inherited = self._parent != os.getpid()  # After a fork, the pipes are still the parent's.
        if self._child is None or is_inherited or self._child.poll() is not None:
            self._parent = os.getpid()
            self._child = subprocess.Popen(
                [sys.executable, child.__file__],
                env=nsight.environment_with_ncu_report(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="ascii",
                start_new_session=True,  # Ctrl-C in the user's editor is not for it.
            )
            weakref.finalize(self, _end, self._child)
        return self._child


def _exchange(process: subprocess.Popen[str], request: str) -> str:
    """Return the child's answer, which is one line. A child that gives none is ended."""
    assert process.stdin and process.stdout
    deadline = time.monotonic() + TIMEOUT_SECONDS
    watchdog = threading.Timer(TIMEOUT_SECONDS, process.kill)
    watchdog.daemon = True
    watchdog.start()
    try:
        with suppress(BrokenPipeError):
            print(request, file=process.stdin, flush=True)
        answer: str = process.stdout.readline()
        if answer.endswith("\n"):
            return answer
        status = process.wait()
    except BaseException:  # Its answer would be taken for that of the next request.
        _end(process)
        raise
    finally:
        watchdog.cancel()

    _end(process)
    if status == child.NO_NCU_REPORT:
        raise NotInstalledError
    if time.monotonic() >= deadline:
        raise ChildProcessError(f"no answer in {TIMEOUT_SECONDS} s")
    if status < 0:
        raise ChildProcessError(f"it died ({signal.strsignal(-status)})")
    raise ChildProcessError("it cannot read this launch")


def _end(process: subprocess.Popen[str]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
