"""A stand-in for an ssh that never answers, and ways to see that it has gone."""

import os
import shlex
import subprocess
import sys
import time

from terminal import PATIENCE_SECONDS

_HANG = """
import pathlib, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
pathlib.Path(sys.argv[1]).touch()
time.sleep(600)
"""


class HangingSsh:
    """It ignores SIGTERM. `with_child`, it hangs in a child process, as ssh does behind a jump host or a wrapper."""

    def __init__(self, folder, *, with_child):
        folder.mkdir()
        self.env = {"PATH": f"{folder}:{os.environ['PATH']}", "XDG_CACHE_HOME": str(folder / "cache")}
        self._marker = folder / "hanging"
        hang = shlex.join([sys.executable, "-I", "-S", "-c", _HANG, str(self._marker)])
        body = f"{hang}\nexit 255" if with_child else f"exec {hang}"
        (folder / "ssh").write_text(f"#!/bin/sh\n{body}\n")
        (folder / "ssh").chmod(0o755)

    def has_started(self):
        return self._marker.exists()

    def has_gone(self):
        return not running(f"{self._marker.parent}/")


def running(word):
    """The command lines that hold this word."""
    listing = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True, errors="replace", check=True)
    return [line for line in listing.stdout.splitlines() if str(word) in line]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
