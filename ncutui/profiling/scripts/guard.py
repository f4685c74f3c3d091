"""Runs a command, and ends it with all that it started once ncutui lets go of the lifeline.

    guard.py LIFELINE GRACE_SECONDS sweep|keep COMMAND...

The lifeline is a named pipe that ncutui holds open. It closes on a stop, and equally when ncutui is killed, which
is why this is a process of its own. What outlives a command that ended by itself is swept away too, or kept.
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

CANNOT_RUN = 127
_POLL_SECONDS = 0.03
_FIRM_SECONDS = 2.0
_PR_SET_CHILD_SUBREAPER = 36


class Family:
    """A child, in a process group of its own, and its descendants."""

    def __init__(self, command: list[str]) -> None:
        if sys.platform == "linux":  # Orphans then become our children, so that not even a daemon slips away.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._child = subprocess.Popen(command, preexec_fn=os.setpgrp)
        self.status: int | None = None
        """The child's own, once it has ended."""

    def lives(self) -> bool:
        """Collect those that have ended, and return whether any is left."""
        try:
            while True:
                pid, wait_status = os.waitpid(-1, os.WNOHANG)
                if not pid:
                    return True
                if pid == self._child.pid:
                    self.status = os.waitstatus_to_exitcode(wait_status)
                    self._child.returncode = self.status
        except ChildProcessError:
            return False

    def is_in_group(self) -> bool:
        """Return whether any that an interrupt reaches is left."""
        try:
            os.killpg(self._child.pid, 0)
        except OSError as error:
            return isinstance(error, PermissionError)
        return True

    def interrupt(self) -> None:
        """Interrupt the whole group, as Ctrl-C would. The `ncu` on PATH is a script that passes no signal on."""
        with suppress(OSError):
            os.killpg(self._child.pid, signal.SIGINT)

    def send(self, number: int) -> None:
        """Send a signal to every descendant, even a suspended one. Without /proc, only the group is known."""
        group = -self._child.pid
        for pid in _descendants(os.getpid()) or [group]:
            with suppress(OSError):
                os.kill(pid, number)
                os.kill(pid, signal.SIGCONT)


def _descendants(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            # It reads `pid (name) state parent ...`, and the name may hold anything.
            _, _, after_name = (process / "stat").read_bytes().rpartition(b")")
            parent = int(after_name.split()[1])
            children.setdefault(parent, []).append(int(process.name))
    found = [ancestor]
    for pid in found:
        found += children.pop(pid, [])
    return found[1:]


def _is_held(lifeline: int) -> bool:
    """Return whether ncutui still has the lifeline open."""
    try:
        return bool(os.read(lifeline, 1))
    except BlockingIOError:
        return True


def _end(family: Family, grace: float) -> None:
    """End the family: by an interrupt, then by SIGTERM, then by SIGKILL. Name any that survive."""
    if family.status is None:
        family.interrupt()
        deadline = time.monotonic() + grace
        while family.lives() and family.is_in_group() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    for number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + _FIRM_SECONDS
        family.send(number)
        while family.lives() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            if number == signal.SIGKILL:  # Again, for any that was forked meanwhile.
                family.send(number)
        if not family.lives():
            return
    left = " ".join(map(str, _descendants(os.getpid())))
    with suppress(OSError):
        os.write(2, f"\nncutui: these processes could not be ended: {left}\n".encode())


def main(path: str, grace: str, leftovers: str, *command: str) -> int:
    with suppress(OSError):
        os.setpgrp()  # Out of reach of the terminal's signals, where we do not lead a session already.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _frame: signals.append(number))
    try:
        lifeline = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        if not _is_held(lifeline):
            return 1
        family = Family(list(command))
    except OSError as error:
        print(f"ncutui: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    while family.lives() and family.status is None and not signals and _is_held(lifeline):
        time.sleep(_POLL_SECONDS)
    if family.lives():
        is_unfinished = family.status is None
        if is_unfinished or leftovers == "sweep":
            _end(family, float(grace))
    if not _is_held(lifeline):
        with suppress(OSError):  # ncutui may not be there to do it.
            Path(path).unlink()
    return _exit_status(family.status)


def _exit_status(status: int | None) -> int:
    """Return the child's status as a shell would give it."""
    if status is None:
        return 1
    if status < 0:  # It was ended by a signal.
        return 128 - status
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
